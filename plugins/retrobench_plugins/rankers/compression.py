"""The paper's first approach: the candidate that compresses best is the likeliest."""

import zlib
from collections.abc import Iterable, Iterator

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


def compressed_lengths(texts: Iterable[bytes]) -> NDArray[np.int32]:
    return np.fromiter(map(len, map(zlib.compress, texts)), dtype=np.int32)
