"""The metrics of retrodiction, and the limits that an honest method beats only by luck."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench import _limits
from retrobench._analysis.scoring import (
    SECONDS,
    Columns,
    Limit,
    Metric,
)
from retrobench._suite.plan import FAILURES
from retrobench._tracks.retrodiction.ranks import (
    LONGEST_CODE,
    mean_log2_rank,
    mean_prefix_code,
)

_FLOOR_SLACK = 0.1
"""The bits by which a floor under noise may be too high."""


def _each(function: Callable[..., float], *arrays: NDArray[Any]) -> NDArray[np.float64]:
    """A function of whole numbers, applied where all of them are given."""
    given = np.logical_and.reduce([array == array for array in arrays])
    values = np.full(given.shape, np.nan)
    arguments = list(zip(*(array[given].tolist() for array in arrays), strict=True))
    computed = {each: function(*map(int, each)) for each in set(arguments)}
    values[given] = [computed[each] for each in arguments]
    return values


def _bits_over_chance(column: Columns) -> NDArray[np.float64]:
    bits = _chance(column) - column("log2_rank")
    return np.where(column("rank_lo") == column("rank_lo"), bits, np.nan)


def _above_floor(column: Columns) -> NDArray[np.float64]:
    above = column("log2_rank") - column.fact("floor_log2_rank")
    return np.where(column("rank_lo") == column("rank_lo"), above, np.nan)


def _within(places: int) -> Callable[[Columns], NDArray[np.float64]]:
    def chance_of_a_hit(column: Columns) -> NDArray[np.float64]:
        ends = (column(key) for key in ("rank_lo", "rank_hi"))
        low, high = (np.where(end > 1e300, 1e300, end).astype(float) for end in ends)
        share = np.clip(places - low + 1, 0, high - low + 1) / (high - low + 1)
        return np.where(np.isin(column("status"), FAILURES), 0, share)

    return chance_of_a_hit


def _hit_rate(column: Columns) -> NDArray[np.float64]:
    """Only a guess can hit. A method that is to search, and fails or declines, has missed."""
    hit, unanswered = column("hit"), np.isin(column("status"), (*FAILURES, "skipped"))
    searches = (hit == hit).any(axis=0) | (column.fact("m") > _limits.CANDIDATES)
    return np.where(unanswered & searches, 0, hit)


def _code_bits(column: Columns) -> NDArray[np.float64]:
    bits, status = column("code_bits"), column("status")
    gives_probabilities = (bits == bits).any(axis=0)
    uniform = _each(math.log2, column.fact("m"))
    unanswered = np.where(status == "skipped", uniform, LONGEST_CODE)
    return np.where(gives_probabilities & (status != "ok"), unanswered, bits)


def _prefix_code(column: Columns) -> NDArray[np.float64]:
    low, high = column("rank_lo"), column("rank_hi")
    return _each(mean_prefix_code, low, high, np.broadcast_to(column.fact("m"), low.shape))


def _chance(column: Columns) -> NDArray[np.float64]:
    return _each(lambda m: mean_log2_rank(1, m), column.fact("m"))


def _floor_over_chance(column: Columns) -> NDArray[np.float64]:
    return _chance(column) - column.fact("floor_log2_rank")


def _percent_bits(column: Columns) -> NDArray[np.float64]:
    return np.where(np.isnan(_floor_over_chance(column)), np.nan, 100 * _bits_over_chance(column))


def _logarithmic(baseline: str) -> str:
    return baseline if baseline in ("floor", "chance") else f"log2 {baseline}"


def _gains_on_controls(column: Columns) -> list[NDArray[np.float64]]:
    """Bits over chance wherever the oracle can do no better, as a share of the most to lose."""
    m = column.fact("m")
    hopeless = (column.fact("floor_lo") == 1) & (column.fact("floor_hi") == m) & (m > 1)
    most_to_lose = np.where(hopeless, _each(math.log2, m) - _chance(column), np.nan)
    return [_bits_over_chance(column) / most_to_lose]


def _gains_on_the_floor(column: Columns) -> list[NDArray[np.float64]]:
    """How much more often than the oracle a method has the start near the top, and by what bits."""
    floor = [column.is_method.sum()]  # the first baseline
    slack = _FLOOR_SLACK * (column.fact("noise") + column.fact("observation_noise") > 0)
    shares = [_within(places)(column) for places in (1, 4, 32)]
    gains = [(share - share[:, floor] - slack / 2) / (1 + slack / 2) for share in shares]
    most_to_lose = _each(math.log2, column.fact("m")) + slack + 1e-9
    return [*gains, (-_above_floor(column) - slack) / most_to_lose]


LIMITS = (Limit("chance on a control", _gains_on_controls), Limit("the floor", _gains_on_the_floor))

METRICS = (
    Metric(
        "bits",
        "bits over\nchance",
        _bits_over_chance,
        higher_is_better=True,
        meaning="The log2 rank of the true start under random guessing, less the method's.",
    ),
    Metric(
        "score",
        "score",
        _percent_bits,
        higher_is_better=True,
        per=_floor_over_chance,
        least_per=0.1,
        meaning="Each cell's log2 rank on a scale from 0 at chance to 100 at the floor.",
    ),
    Metric(
        "rank",
        "mean\nrank",
        lambda column: column("rank"),
        meaning="The place of the true start in the method's order, with ties broken at random.",
    ),
    Metric(
        "log2_rank",
        "log2\nrank",
        lambda column: column("log2_rank"),
        baseline_name=_logarithmic,
        meaning="The mean of log2 of the true start's place in the method's order.",
    ),
    Metric(
        "above_floor",
        "bits\nabove\nfloor",
        _above_floor,
        meaning="The log2 rank, less that of an oracle that knows how the starts were drawn.",
    ),
    *(
        Metric(
            f"top{places}",
            f"top {places}",
            _within(places),
            True,
            "share",
            meaning=f"The chance that the true start has rank {places} or better.",
        )
        for places in (1, 5, 10, 100)
    ),
    Metric(
        "hit_rate",
        "hit rate",
        _hit_rate,
        True,
        "share",
        bounds=(0, 1),
        meaning="The share of problems on which one of a searcher's guesses found the start.",
    ),
    Metric(
        "prefix_code",
        "prefix code\n(bits)",
        _prefix_code,
        meaning="The bits that name the true start by its rank, in a code that favours the top.",
    ),
    Metric(
        "code_bits",
        "-log2 p",
        _code_bits,
        bounds=(0, None),
        meaning="Minus log2 of the probability that the method gave to the true start.",
    ),
    SECONDS,
)
