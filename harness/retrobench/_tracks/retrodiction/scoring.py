"""What a retrodiction row says, and the metrics and baselines made of the rows."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench import _limits
from retrobench._analysis.scoring import SECONDS, Columns, Gate, Layout, Metric, Scoring
from retrobench._results.results import Results, numbers
from retrobench._suite.plan import FAILURES
from retrobench._tracks.retrodiction.cases import DEFAULT_DIGITS
from retrobench._tracks.retrodiction.ranks import mean_log2_rank, mean_prefix_code, mean_rank
from retrobench._tracks.retrodiction.records import RetrodictionProblem
from retrobench._tracks.retrodiction.session import LONGEST_CODE


def _each(function: Callable[..., float], *arrays: NDArray[Any]) -> NDArray[np.float64]:
    """A function of whole numbers, applied where all of them are given."""
    given = np.logical_and.reduce([array == array for array in arrays])
    values = np.full(given.shape, np.nan)
    arguments = list(zip(*(array[given].tolist() for array in arrays), strict=True))
    computed = {each: function(*map(int, each)) for each in set(arguments)}
    values[given] = [computed[each] for each in arguments]
    return values


def _bits_over_chance(column: Columns) -> NDArray[np.float64]:
    chance = _each(lambda m: mean_log2_rank(1, m), column.fact("m"))
    return np.where(column("rank_lo") == column("rank_lo"), chance - column("log2_rank"), np.nan)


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


def _code_bits(column: Columns) -> NDArray[np.float64]:
    bits, status = column("code_bits"), column("status")
    gives_probabilities = (bits == bits).any(axis=0)
    uniform = _each(math.log2, column.fact("m"))
    unanswered = np.where(status == "skipped", uniform, LONGEST_CODE)
    return np.where(gives_probabilities & (status != "ok"), unanswered, bits)


def _prefix_code(column: Columns) -> NDArray[np.float64]:
    low, high = column("rank_lo"), column("rank_hi")
    return _each(mean_prefix_code, low, high, np.broadcast_to(column.fact("m"), low.shape))


def _baselines(results: Results[RetrodictionProblem]) -> dict[str, dict[str, NDArray[Any]]]:
    def tie_from_first(highs: list[Any]) -> dict[str, NDArray[Any]]:
        return {
            "rank_lo": numbers([high and 1 for high in highs]),
            "rank_hi": numbers(highs),
            "rank": numbers([high and mean_rank(1, high) for high in highs]),
            "log2_rank": numbers([high and mean_log2_rank(1, high) for high in highs]),
        }

    def size(counts: list[int]) -> dict[str, NDArray[Any]]:
        return {"rank": numbers(counts), "log2_rank": numbers(list(map(math.log2, counts)))}

    problems = results.problems
    widths = {row.branches for row in problems}
    counts = [row.m for row in problems]
    return {
        "floor": tie_from_first([row.floor and int(2 * row.floor - 1) for row in problems]),
        "chance": tie_from_first(counts) | {"code_bits": size(counts)["log2_rank"]},
        "m": size(counts),
        f"{min(widths) if len(widths) == 1 else 'branches'}^n": size(
            [row.branches**row.n for row in problems]
        ),
    }


def _logarithmic(baseline: str) -> str:
    return baseline if baseline in ("floor", "chance") else f"log2 {baseline}"


def _layout(results: Results[RetrodictionProblem]) -> Layout:
    if all(row.m > _limits.CANDIDATES for row in results.problems):
        return Layout(["hit_rate", "above_floor", "log2_rank", "seconds"], "log2_rank")
    return Layout(["bits", "rank", "log2_rank", "above_floor", "seconds"], "rank")


SCORING = Scoring(
    cell_keys=("map", "n", "noise", "observation_noise", "digits", "family"),
    defaults={"noise": 0, "observation_noise": 0, "digits": DEFAULT_DIGITS},
    metrics=(
        Metric("bits", "bits over\nchance", _bits_over_chance, higher_is_better=True),
        Metric("rank", "mean\nrank", lambda column: column("rank")),
        Metric(
            "log2_rank",
            "log2\nrank",
            lambda column: column("log2_rank"),
            baseline_name=_logarithmic,
        ),
        Metric("above_floor", "bits\nabove\nfloor", _above_floor),
        *(
            Metric(f"top{places}", f"top {places}", _within(places), True, "share")
            for places in (1, 5, 10, 100)
        ),
        Metric("hit_rate", "hit rate", _within(_limits.GUESSES), True, "share"),
        Metric("prefix_code", "prefix code\n(bits)", _prefix_code),
        Metric("code_bits", "-log2 p", _code_bits),
        SECONDS,
    ),
    baselines=_baselines,
    layout=_layout,
    gate=Gate("log2_rank", tolerance=0.05, relative=False, unit="question", luck=1, luck_weight=2),
)
