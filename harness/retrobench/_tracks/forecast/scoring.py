"""What a forecast row says, and the metrics and baselines made of the rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from retrobench._analysis.scoring import (
    SECONDS,
    Columns,
    Fields,
    Gate,
    Layout,
    Limit,
    Metric,
    Scoring,
)
from retrobench._results.results import Results
from retrobench._tracks.forecast.records import ForecastProblem, Scale

_FURTHER = "metrics."
"""Sets the name of a plugin's metric apart from the fields of a score."""


def _squared(key: str) -> Callable[[Columns], NDArray[np.float64]]:
    def squares(column: Columns) -> NDArray[np.float64]:
        return np.where(column.is_method & np.isnan(column(key)), np.inf, column(key) ** 2)

    return squares


def _reached_the_end(column: Columns) -> NDArray[np.bool_]:
    return column("horizon") == column.fact("steps")


def _is_periodic(column: Columns) -> NDArray[np.bool_]:
    return column.fact("periodic") > 0


def _baselines(results: Results[ForecastProblem]) -> dict[str, Fields]:
    chance = 1 / results.fact("symbols")
    return {
        "reference": {"horizon": results.fact("reference")},
        "chance": {"correct": chance, "train_correct": chance},
    }


def _extremes(results: Results[ForecastProblem]) -> tuple[Fields, Fields]:
    best, worst = {"horizon": results.fact("steps")}, {"horizon": 0 * results.fact("steps")}
    for name, scale in _scales(results).items():
        least, greatest = _bounds(results, name).T
        ends = (greatest, least) if scale.higher_is_better else (least, greatest)
        best[_FURTHER + name], worst[_FURTHER + name] = ends
    return best, worst


def _gains_on_controls(column: Columns) -> list[NDArray[np.float64]]:
    """What a fair bet on each next symbol pays."""
    return [
        np.where(column.fact("control"), column("correct") * column.fact("symbols") - 1, np.nan)
    ]


def _scales(results: Results[ForecastProblem]) -> dict[str, Scale]:
    return {name: scale for problem in results.problems for name, scale in problem.scales.items()}


def _bounds(results: Results[ForecastProblem], name: str) -> NDArray[np.float64]:
    """For each problem, the least and the greatest value of a further metric, or NaN."""
    scales = (problem.scales.get(name) for problem in results.problems)
    return np.array([(s.least, s.greatest) if s else (None, None) for s in scales], dtype=float)


def _further_metrics(results: Results[ForecastProblem]) -> list[Metric]:
    return [_further_metric(name, scale) for name, scale in _scales(results).items()]


def _further_metric(name: str, scale: Scale) -> Metric:
    """A plugin's metric, from what the rows say of it."""

    def values(column: Columns) -> NDArray[np.float64]:
        worst = -np.inf if scale.higher_is_better else np.inf
        stored = ((row.metrics or {}).get(name, np.nan) for row in column.results.scores)
        own = np.array([worst if value is None else value for value in stored], dtype=float)
        bounds = _bounds(column.results, name)
        least, greatest = np.where(np.isnan(bounds), [-np.inf, np.inf], bounds).T[:, :, None]
        own = own.reshape(len(bounds), -1).clip(least, greatest)
        return column.with_baselines(own, _FURTHER + name)

    def cap(column: Columns) -> NDArray[np.float64]:
        return _bounds(column.results, name)[:, 1:]

    meaning = "A metric that a plugin measured on each forecast."
    metric = Metric(name, name, values, scale.higher_is_better, "small", meaning=meaning)
    if not scale.is_duration:
        return metric
    return replace(
        metric,
        style="plain",
        at_least=lambda column: values(column) >= cap(column),
        endless=_is_periodic,
        step=lambda column: cap(column) / column.fact("steps"),
    )


def _share(name: str, title: str, key: str, meaning: str) -> Metric:
    return Metric(
        name, title, lambda column: column(key), True, "share", meaning=meaning, bounds=(0, 1)
    )


def _rmse(name: str, title: str, key: str, meaning: str) -> Metric:
    return Metric(
        name, title, _squared(key), style="small", root=True, meaning=meaning, bounds=(0, None)
    )


_MEAN_HORIZON = Metric(
    "mean_horizon",
    "plain mean\nhorizon",
    lambda column: column("horizon"),
    higher_is_better=True,
    at_least=_reached_the_end,
    endless=_is_periodic,
    meaning="The horizon with the plain mean over cells, which the slowest series decide.",
)
_METRICS = (
    replace(
        _MEAN_HORIZON,
        name="horizon",
        title="horizon",
        step=lambda column: np.ones_like(column.fact("steps")),
        meaning="The number of steps before a forecast's first error above the tolerance.",
    ),
    _MEAN_HORIZON,
    Metric(
        "lyapunov_times",
        "Lyap.\ntimes",
        lambda column: column("horizon") * column.fact("lyapunov"),
        higher_is_better=True,
        at_least=lambda column: _reached_the_end(column) & (column.fact("lyapunov") > 0),
        step=lambda column: column.fact("lyapunov"),
        meaning="The horizon in units of the time in which a small error grows by a factor of e.",
    ),
    Metric(
        "capped",
        "capped",
        lambda column: np.where(np.isnan(column("horizon")), np.nan, _reached_the_end(column)),
        higher_is_better=True,
        style="share",
        meaning="The share of forecasts that were still right at their last step.",
    ),
    _share("tracked", "steps\nright", "tracked", "The share of all steps within the tolerance."),
    _rmse("rmse", "1-step\nRMSE", "error", "The error of one step, in training ranges."),
    _rmse("train_rmse", "training\nRMSE", "train_error", "The 1-step RMSE on the training part."),
    _share("accuracy", "symbols\nright", "correct", "The share of next symbols that were right."),
    _share(
        "train_accuracy",
        "training\naccuracy",
        "train_correct",
        "The share of next symbols that were right on the training part.",
    ),
    SECONDS,
)


def _layout(results: Results[ForecastProblem]) -> Layout:
    usual = [
        "horizon",
        "capped",
        "lyapunov_times",
        *_scales(results),
        "seconds",
        "rmse",
        "accuracy",
    ]
    return Layout(usual, "horizon", mean_ranks=True)


SCORING = Scoring(
    cell_keys=("series", "noise", "protocol"),
    defaults={"noise": 0, "protocol": "closed-loop"},
    metrics=_METRICS,
    baselines=_baselines,
    layout=_layout,
    gate=Gate(
        "horizon",
        tolerance=0.02,
        relative=True,
        unit="fit",
        luck=0.5,
        unit_is_fit=True,
        advice="`repeats = {needed}`",
    ),
    extremes=_extremes,
    # Each next symbol is a new throw, but every cell and repeat with that origin sees the same.
    limits=[Limit("chance on a control", _gains_on_controls, unit="origin")],
    controls=lambda column: column.fact("control") > 0,
    within_draw="origin",
    further_metrics=_further_metrics,
)
