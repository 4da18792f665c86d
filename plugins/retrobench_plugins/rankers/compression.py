"""The paper's first approach: the candidate that compresses best is the likeliest."""

import zlib
from collections.abc import Iterable, Iterator

import gmpy2
import numpy as np
from numpy.typing import NDArray

from retrobench import Candidates, Problem
from retrobench_plugins.rankers.common import bit_blocks


class ZlibDecimal:
    """Shortest zlib-compressed decimal text first (the paper's AITDEC)."""

    cacheable = True

    def score(self, problem: Problem, candidates: Candidates) -> NDArray[np.int32]:
        return compressed_lengths(map(str.encode, candidates.decimal()))


class ZlibBinary:
    """Shortest zlib-compressed text of 96 binary places first (the paper's AITBIT)."""

    cacheable = True

    def score(self, problem: Problem, candidates: Candidates) -> NDArray[np.int32]:
        def texts() -> Iterator[bytes]:
            for bits in bit_blocks(candidates):
                yield from (bits + ord("0")).view(f"S{bits.shape[1]}").ravel().tolist()

        return compressed_lengths(texts())


class ZlibGivenY:
    """Shortest decimal text first, when zlib may copy from the digits of y: a bound on K(x | y)."""

    cacheable = True

    def score(self, problem: Problem, candidates: Candidates) -> NDArray[np.int32]:
        with gmpy2.context(precision=4 * problem.digits + 64):
            parts = [format(gmpy2.mpfr(y), f".{problem.digits}g") for y in problem.y_coordinates]
        return lengths_given(map(str.encode, candidates.decimal()), ",".join(parts).encode())


def lengths_given(texts: Iterable[bytes], known: bytes) -> NDArray[np.int32]:
    """The bytes that deflate needs for each text, with `known` as its dictionary and no header."""
    # Setting up a compressor costs more than a short text does, unless its tables are small.
    window = min(max((4 * len(known) + 262).bit_length(), 10), zlib.MAX_WBITS)

    def length(text: bytes) -> int:
        compressor = zlib.compressobj(wbits=-window, memLevel=3, zdict=known)
        return len(compressor.compress(text)) + len(compressor.flush())

    return np.fromiter(map(length, texts), dtype=np.int32)


def compressed_lengths(texts: Iterable[bytes]) -> NDArray[np.int32]:
    """The bytes that `zlib.compress` needs for each text."""
    return np.fromiter(map(len, map(zlib.compress, texts)), dtype=np.int32)
