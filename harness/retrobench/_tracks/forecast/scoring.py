"""What a forecast row says, and the metrics and baselines made of the rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._analysis.scoring import SECONDS, Columns, Gate, Layout, Metric, Scoring
from retrobench._results.results import Results, numbers
from retrobench._tracks.forecast.records import ForecastProblem


def _squared(key: str) -> Callable[[Columns], NDArray[np.float64]]:
    def squares(column: Columns) -> NDArray[np.float64]:
        return np.where(column.is_method & np.isnan(column(key)), np.inf, column(key) ** 2)

    return squares


def _reached_the_end(column: Columns) -> NDArray[np.bool_]:
    return column("horizon") == column.fact("steps")


def _baselines(results: Results[ForecastProblem]) -> dict[str, dict[str, NDArray[Any]]]:
    chance = 1 / numbers([row.symbols for row in results.problems])
    return {
        "reference": {"horizon": numbers([row.reference for row in results.problems])},
        "chance": {"correct": chance, "train_correct": chance},
    }


SCORING = Scoring(
    cell_keys=("series", "noise", "protocol"),
    defaults={"noise": 0, "protocol": "closed-loop"},
    metrics=(
        Metric(
            "horizon", "horizon", lambda column: column("horizon"), True, at_least=_reached_the_end
        ),
        Metric(
            "lyapunov_times",
            "Lyap.\ntimes",
            lambda column: column("horizon") * column.fact("lyapunov"),
            higher_is_better=True,
            at_least=lambda column: _reached_the_end(column) & (column.fact("lyapunov") > 0),
        ),
        Metric("tracked", "steps\nright", lambda column: column("tracked"), True, "share"),
        Metric("rmse", "1-step\nRMSE", _squared("error"), style="small", root=True),
        Metric("train_rmse", "training\nRMSE", _squared("train_error"), style="small", root=True),
        Metric("accuracy", "symbols\nright", lambda column: column("correct"), True, "share"),
        Metric("train_accuracy", "training\naccuracy", lambda c: c("train_correct"), True, "share"),
        SECONDS,
    ),
    baselines=_baselines,
    layout=lambda _: Layout(
        ["horizon", "lyapunov_times", "rmse", "accuracy", "seconds"], "horizon"
    ),
    gate=Gate("horizon", tolerance=0.02, relative=True, unit="repeat", luck=0.1, luck_weight=8),
)
