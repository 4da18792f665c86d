"""How the analysis reads retrodiction results: their cells, baselines, layout and gate."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from retrobench import _limits
from retrobench._analysis.scoring import (
    Fields,
    Gate,
    Layout,
    Scoring,
)
from retrobench._results.results import Results, numbers
from retrobench._tracks.retrodiction.cases import DEFAULT_DIGITS
from retrobench._tracks.retrodiction.metrics import LIMITS, METRICS
from retrobench._tracks.retrodiction.ranks import (
    mean_log2_rank,
    mean_rank,
)
from retrobench._tracks.retrodiction.records import RetrodictionProblem


def _tied(results: Results[RetrodictionProblem], spans: Sequence[tuple[int, int] | None]) -> Fields:
    """The scores of an entrant that ties each start over these ranks."""
    listed = (row.m <= _limits.CANDIDATES for row in results.problems)
    searched = [None if tree else span for span, tree in zip(spans, listed, strict=True)]
    return {
        "rank_lo": numbers([span and span[0] for span in spans]),
        "rank_hi": numbers([span and span[1] for span in spans]),
        "rank": numbers([span and mean_rank(*span) for span in spans]),
        "log2_rank": numbers([span and mean_log2_rank(*span) for span in spans]),
        "hit": numbers([span and _share_guessed(*span) for span in searched]),
    }


def _share_guessed(low: int, high: int) -> float:
    """The chance that a start in this tie comes within a searcher's budget."""
    return max(min(high, _limits.GUESSES) - low + 1, 0) / (high - low + 1)


def _baselines(results: Results[RetrodictionProblem]) -> dict[str, Fields]:
    def size(counts: list[int]) -> dict[str, NDArray[Any]]:
        return {"rank": numbers(counts), "log2_rank": numbers(list(map(math.log2, counts)))}

    problems = results.problems
    widths = {row.branches for row in problems}
    counts = [row.m for row in problems]
    return {
        "floor": _tied(results, [row.floor_span for row in problems]),
        "chance": {
            **_tied(results, [(1, m) for m in counts]),
            "code_bits": size(counts)["log2_rank"],
        },
        "m": size(counts),
        f"{min(widths) if len(widths) == 1 else 'branches'}^n": size(
            [row.branches**row.n for row in problems]
        ),
    }


def _extremes(results: Results[RetrodictionProblem]) -> tuple[Fields, Fields]:
    last = [(row.m, row.m) for row in results.problems]
    return _tied(results, [(1, 1)] * len(last)), _tied(results, last)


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
    metrics=METRICS,
    baselines=_baselines,
    layout=_layout,
    gate=Gate("log2_rank", tolerance=0.05, relative=False, unit="question", luck=0.5),
    extremes=_extremes,
    limits=LIMITS,
    controls=lambda column: column.fact("control") == 1,
)
