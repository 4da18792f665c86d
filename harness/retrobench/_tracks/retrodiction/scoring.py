"""What a retrodiction row says, and the metrics and baselines made of the rows."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench import _limits
from retrobench._analysis.scoring import SECONDS, Columns, Gate, Layout, Metric, Scoring
from retrobench._results.results import Results, numbers
from retrobench._suite.plan import FAILURES
from retrobench._tracks.retrodiction.cases import DEFAULT_DIGITS
from retrobench._tracks.retrodiction.ranks import (
    LONGEST_CODE,
    mean_log2_rank,
    mean_prefix_code,
    mean_rank,
)
from retrobench._tracks.retrodiction.records import RetrodictionProblem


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


def _baselines(results: Results[RetrodictionProblem]) -> dict[str, dict[str, NDArray[Any]]]:
    def tied(spans: Sequence[tuple[int, int] | None]) -> dict[str, NDArray[Any]]:
        listed = (row.m <= _limits.CANDIDATES for row in results.problems)
        searched = [None if tree else span for span, tree in zip(spans, listed, strict=True)]
        return {
            "rank_lo": numbers([span and span[0] for span in spans]),
            "rank_hi": numbers([span and span[1] for span in spans]),
            "rank": numbers([span and mean_rank(*span) for span in spans]),
            "log2_rank": numbers([span and mean_log2_rank(*span) for span in spans]),
            "hit": numbers([span and _share_guessed(*span) for span in searched]),
        }

    def size(counts: list[int]) -> dict[str, NDArray[Any]]:
        return {"rank": numbers(counts), "log2_rank": numbers(list(map(math.log2, counts)))}

    problems = results.problems
    widths = {row.branches for row in problems}
    counts = [row.m for row in problems]
    return {
        "floor": tied([row.floor_span for row in problems]),
        "chance": tied([(1, m) for m in counts]) | {"code_bits": size(counts)["log2_rank"]},
        "m": size(counts),
        f"{min(widths) if len(widths) == 1 else 'branches'}^n": size(
            [row.branches**row.n for row in problems]
        ),
    }


def _share_guessed(low: int, high: int) -> float:
    """The chance that a start in this tie comes within a searcher's budget."""
    return max(min(high, _limits.GUESSES) - low + 1, 0) / (high - low + 1)


def _logarithmic(baseline: str) -> str:
    return baseline if baseline in ("floor", "chance") else f"log2 {baseline}"


def _layout(results: Results[RetrodictionProblem]) -> Layout:
    if all(row.m > _limits.CANDIDATES for row in results.problems):
        return Layout(["hit_rate", "above_floor", "log2_rank", "seconds"], "log2_rank")
    return Layout(["bits", "rank", "log2_rank", "above_floor", "seconds"], "rank")


SCORING = Scoring(
    cell_keys=(
        "ladder",
        "map",
        "n",
        "noise",
        "observation_noise",
        "arithmetic",
        "digits",
        "family",
    ),
    defaults={
        "ladder": "",
        "noise": 0,
        "observation_noise": 0,
        "arithmetic": "exact",
        "digits": DEFAULT_DIGITS,
    },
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
        Metric("hit_rate", "hit rate", _hit_rate, True, "share"),
        Metric("prefix_code", "prefix code\n(bits)", _prefix_code),
        Metric("code_bits", "-log2 p", _code_bits),
        SECONDS,
    ),
    baselines=_baselines,
    layout=_layout,
    gate=Gate("log2_rank", tolerance=0.05, relative=False, unit="question", luck=1, luck_weight=2),
)
