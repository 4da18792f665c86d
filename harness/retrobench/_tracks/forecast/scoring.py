"""What a forecast row says, and the metrics and baselines made of the rows."""

from collections.abc import Callable
from typing import Any, NotRequired

import numpy as np
from numpy.typing import NDArray

from retrobench._analysis.scoring import SECONDS, Columns, Gate, Layout, Metric, Scoring
from retrobench._results.results import Results, numbers
from retrobench._results.rows import CommonRow
from retrobench._suite.plan import Outcome, Row

_FIELDS = ("horizon", "tracked", "error", "correct", "train_error", "train_correct")


class ForecastRow(CommonRow):
    series: str
    noise: float
    protocol: str
    repeat: int
    origin: int
    steps: int
    symbols: int | None
    lyapunov: float | None
    reference: int | None
    horizon: int
    tracked: float
    error: float | None
    correct: int | None
    train_error: float | None
    train_correct: int | None
    sample: NotRequired[dict[str, list[float | None]]]


def score_fields(problem: Row, outcome: Outcome, position: int) -> Row:
    """A failure or a skip is worst in every metric. An error of None is infinite."""
    if outcome.status != "ok":
        wrong = 0 if problem["symbols"] else None
        return dict(zip(_FIELDS, (0, 0.0, None, wrong, None, wrong), strict=True))
    fields = {key: outcome.scores[key][position] for key in _FIELDS}
    return fields if position else fields | {"sample": outcome.scores["sample"]}


def _squared(key: str) -> Callable[[Columns], NDArray[np.float64]]:
    def squares(column: Columns) -> NDArray[np.float64]:
        is_method = column("seconds") == column("seconds")
        return np.where(is_method & np.isnan(column(key)), np.inf, column(key) ** 2)

    return squares


def _reached_the_end(column: Columns) -> NDArray[np.bool_]:
    return column("horizon") == column("steps")[:, :1]


def _baselines(results: Results) -> dict[str, dict[str, NDArray[Any]]]:
    chance = 1 / numbers([row["symbols"] for row in results.problems])
    return {
        "reference": {"horizon": numbers([row["reference"] for row in results.problems])},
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
            lambda column: column("horizon") * column("lyapunov")[:, :1],
            higher_is_better=True,
            at_least=lambda column: _reached_the_end(column) & (column("lyapunov")[:, :1] > 0),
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
