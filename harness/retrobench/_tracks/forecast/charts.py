"""The forecast figures, with a panel for each cell."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrobench._analysis.charts import (
    LIMITS,
    Chart,
    Panel,
    Trace,
    axis_label,
    some_of,
    titled,
)
from retrobench._analysis.readings import readings
from retrobench._analysis.standings import Group, Standings

_CELLS = 12
_SAMPLED = 3
_PAST_HORIZON = 3
"""Steps drawn of a forecast once it has gone wrong. More would be a tangle."""


class _Sample(NamedTuple):
    """What a score keeps of a method's forecasts in one cell."""

    horizon: int
    lead_error: NDArray[np.float64]
    past: NDArray[np.float64]
    truth: NDArray[np.float64]
    forecast: NDArray[np.float64]


def charts(standings: Standings) -> list[Chart]:
    every = titled(standings, standings.groups(["cell"]))
    cells, note = some_of(every, "cells", _CELLS)
    multistep, multistep_note = some_of(
        [each for each in every if _steps(standings, each[1]) > 1], "cells", _CELLS
    )
    found = [
        Chart(
            "horizons",
            "The spread of horizons",
            "Boxes span the middle half of the origins, and whiskers all of them. The dot is the "
            "median, and the number is the mean.",
            [_horizons(standings, *each) for each in cells],
            note,
        ),
        Chart(
            "error-against-lead",
            "Error against lead time",
            "The median over origins, as a share of the training range.",
            [_errors(standings, *each) for each in multistep],
            multistep_note,
        ),
        Chart(
            "sample-forecasts",
            "Sample forecasts",
            "The cell's best methods at its first origin, until just past their horizons.",
            [_forecasts(standings, *each) for each in multistep],
            multistep_note,
        ),
    ]
    return [chart for chart in found if chart.panels]


def _steps(standings: Standings, cell: Group) -> int:
    return standings.results.problems[cell.problems[0]].steps


def _horizons(standings: Standings, title: str, cell: Group) -> Panel:
    metric, results = standings.scoring.metric("horizon"), standings.results
    horizons = standings.values(metric)[cell.problems]
    answered = results.column("status")[cell.problems] == "ok"
    means, traces = readings(standings, metric, cell, intervals=False), []
    for column in standings.order:
        name, mean = standings.entrants[column], means[column]
        is_method = column < len(results.methods)
        if is_method or (name in LIMITS and mean.value is not None):
            own = horizons[answered[:, column], column] if is_method else horizons[:, column]
            text = mean.text(metric.style)
            traces.append(Trace("box", name, own, hollow=[mean.is_qualified], text=text))
    if any(mean.at_least for mean in means):
        traces.append(Trace("level", "last step asked for", [_steps(standings, cell)]))
    return Panel(title, f"steps of {axis_label(metric)}", "", traces)


def _samples(standings: Standings, cell: Group) -> dict[str, _Sample]:
    """Of the methods that answered, longest horizon first."""
    results = standings.results
    means = results.column("horizon")[cell.problems].mean(axis=0)
    scores = (results.score(cell.problems[0], i) for i in np.argsort(-means, kind="stable"))
    arrays = _Sample._fields[1:]
    return {
        score.method: _Sample(score.horizon, *(np.array(score.sample[k], float) for k in arrays))
        for score in scores
        if score.sample and all(key in score.sample for key in arrays)
    }


def _errors(standings: Standings, title: str, cell: Group) -> Panel:
    traces = []
    for method, sample in _samples(standings, cell).items():
        errors = sample.lead_error.clip(1e-17, 1e3)
        traces.append(Trace("line", method, np.arange(1, len(errors) + 1), errors))
    return Panel(title, "steps ahead", "median error (lower is better)", traces, log_y=True)


def _forecasts(standings: Standings, title: str, cell: Group) -> Panel:
    best = list(_samples(standings, cell).items())[:_SAMPLED]
    if not best:
        return Panel(title, "steps ahead", "value", [])
    _, first = best[0]
    steps = max(sample.horizon for _, sample in best) + _PAST_HORIZON
    truth = np.concatenate([first.past, first.truth[:steps]])
    traces = [Trace("line", "truth", np.arange(len(truth)) - len(first.past) + 1, truth)]
    for method, sample in best if len(truth) else ():
        forecast = sample.forecast[: sample.horizon + _PAST_HORIZON]
        off_the_chart = abs(forecast - truth.mean()) > 1.5 * (np.ptp(truth) or 1)
        forecast[off_the_chart] = np.nan
        traces.append(Trace("line", method, np.arange(1, len(forecast) + 1), forecast))
    return Panel(title, "steps ahead", "value", traces)
