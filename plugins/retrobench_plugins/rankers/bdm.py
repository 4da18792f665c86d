"""The Block Decomposition Method, on pybdm's table of algorithmic probabilities."""

import gzip
import importlib.util
import pickle
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retrobench import Candidates, Problem
from retrobench_plugins.rankers.common import Floats, bit_blocks

_BLOCK_BITS = 12
_UNIT = 2.0**-40
"""Terms are summed as whole numbers of these, so that the order of blocks cannot break a tie."""


class BlockDecomposition:
    """Least BDM complexity of 96 binary places first (the paper's AITBDM), as pybdm gives it."""

    cacheable = True

    def __init__(self) -> None:
        _complexities()

    def score(self, problem: Problem, candidates: Candidates) -> Floats:
        return np.concatenate([bdm(bits) for bits in bit_blocks(candidates)])


def bdm(bits: NDArray[np.uint8]) -> Floats:
    """For each row: the sum, over its distinct 12-bit blocks, of complexity + log₂(count)."""
    triples = np.packbits(bits.ravel()).reshape(-1, 3).astype(np.int16)
    first, second = (
        triples[:, 0] << 4 | triples[:, 1] >> 4,
        (triples[:, 1] & 15) << 8 | triples[:, 2],
    )
    codes = np.stack([first, second], axis=1).reshape(len(bits), -1).T.copy()
    table, total = _complexities(), np.zeros(len(bits), dtype=np.int64)
    logs = np.rint(np.log2(np.arange(1, len(codes) + 1)) / _UNIT).astype(np.int64)
    for position, code in enumerate(codes):
        terms = table[code]
        earlier = (codes[:position] == code).sum(axis=0, dtype=np.uint8)
        repeats = np.flatnonzero(earlier)
        terms[repeats] = logs[earlier[repeats]] - logs[earlier[repeats] - 1]
        total += terms
    return total.astype(np.float64) * _UNIT


@cache
def _complexities() -> NDArray[np.int64]:
    """Read from pybdm's data, as pybdm itself does not import without `pkg_resources`."""
    package = importlib.util.find_spec("pybdm")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pybdm'", name="pybdm")
    packed = (Path(package.origin).parent / "ctmdata" / "ctm-b2-d12.pkl.gz").read_bytes()
    known = pickle.loads(gzip.decompress(packed))[(_BLOCK_BITS,)]
    # The table has a block and its complement under the one that begins with 0.
    missing = max(known.values()) + 1
    half = [known.get(f"{code:0{_BLOCK_BITS}b}", missing) for code in range(2 ** (_BLOCK_BITS - 1))]
    return np.rint(np.array(half + half[::-1]) / _UNIT).astype(np.int64)
