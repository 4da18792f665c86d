"""Ranks under ties, broken at random in expectation. All of it holds for any size of m."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import gmpy2
import numpy as np
from numpy.typing import NDArray

LONGEST_CODE = 1074.0
"""The bits charged for probability 0: those of the smallest float."""
_SCANS = 64
_SUMMED = 2048
"""Ranks of a tie that the prefix code sums one by one; it integrates the rest."""
_CODE_OFFSET = 2
"""The paper's constant a."""


class Placing(NamedTuple):
    """Where a method put one true start."""

    low: int
    high: int
    """With `low`, the first and the last rank of the start's tie."""
    code_bits: float | None = None
    """−log₂ of the probability that a ranker gave it, if it gives probabilities."""
    hit: bool | None = None
    """Whether one of a searcher's guesses found it. None if the method scored."""


def tie_span(scores: NDArray[Any], index: int) -> tuple[int, int]:
    """The first and the last rank of the candidates that score the same as this one."""
    own = scores[index]
    return int(np.count_nonzero(scores < own)) + 1, int(np.count_nonzero(scores <= own))


def tie_spans(scores: NDArray[Any], indices: Sequence[int]) -> list[tuple[int, int]]:
    """The span of each of these candidates. Many of them are cheaper to find by sorting."""
    if len(indices) <= _SCANS:
        return [tie_span(scores, index) for index in indices]
    ascending, own = np.sort(scores), scores[list(indices)]
    lows, highs = ascending.searchsorted(own) + 1, ascending.searchsorted(own, "right")
    return list(zip(lows.tolist(), highs.tolist(), strict=True))


def mean_rank(low: int, high: int) -> float:
    """An int, rounded down, where a float would overflow."""
    return (low + high) / 2 if high < 2**1020 else (low + high) // 2


@lru_cache(maxsize=2**16)
def mean_log2_rank(low: int, high: int) -> float:
    if (count := high - low + 1) == 1:
        return math.log2(low)
    with gmpy2.context(precision=high.bit_length() + 96):
        total = gmpy2.lngamma(gmpy2.mpfr(high + 1)) - gmpy2.lngamma(gmpy2.mpfr(low))
        return float(total / count / gmpy2.const_log2())


@lru_cache(maxsize=2**16)
def mean_prefix_code(low: int, high: int, m: int) -> float:
    """The paper's CL(r), whose survival function is linear in 1/ln(r + a), over a tie."""
    last = min(high, low + _SUMMED - 1)
    logs = np.array([math.log(rank) for rank in range(low, last + 1)])
    count = high - low + 1
    mean = _beyond_log2(logs).sum() * (1 / count)
    if last < high:
        top = math.log(2 * high + 1) - math.log(2)
        bottom = max(math.log(2 * last + 1) - math.log(2), top - 40)
        nodes, weights = np.polynomial.legendre.leggauss(48)
        logs = bottom + (top - bottom) * (nodes + 1) / 2
        rest = np.average(_beyond_log2(logs), weights=weights * np.exp(logs - top))
        mean += rest * ((high - last) / count)
    whole = 1 / math.log(_CODE_OFFSET) - 1 / math.log(m + _CODE_OFFSET)
    return mean_log2_rank(low, high) + float(mean) + math.log2(whole)


def _beyond_log2(logs: NDArray[np.float64]) -> NDArray[np.float64]:
    """−log₂(1/ln(r + a − 1) − 1/ln(r + a)) − log₂ r, from ln r."""
    inverse = np.exp(-np.minimum(logs, 100))
    lower, upper = (logs + np.log1p(a * inverse) for a in (_CODE_OFFSET - 1, _CODE_OFFSET))
    gap_times_r = np.log1p(inverse / (1 + (_CODE_OFFSET - 1) * inverse)) / inverse
    return np.log2(lower * upper / gap_times_r)
