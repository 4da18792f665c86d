"""The forecast figures, with a panel for each cell."""

from typing import Any

import numpy as np

from retrobench._analysis.charts import PANELS, Chart, Panel, Trace, titled
from retrobench._analysis.standings import Group, Standings

_SAMPLED = 3
_PAST_HORIZON = 3
"""Steps drawn of a forecast once it has gone wrong. More would be a tangle."""


def charts(standings: Standings) -> list[Chart]:
    every = standings.groups(["cell"])
    cells = titled(standings, every[:PANELS])
    note = f" The first {PANELS} of {len(every)} cells." * (len(every) > PANELS)
    multistep = [
        each for each in cells if standings.results.problems[each[1].problems[0]].steps > 1
    ]
    found = [
        Chart(
            "horizons",
            "The spread of horizons",
            f"Boxes span the middle half of the origins, and whiskers all of them.{note}",
            [_horizons(standings, *each) for each in cells],
        ),
        Chart(
            "error-against-lead",
            "Error against lead time",
            f"The median over origins, as a share of the training range.{note}",
            [_errors(standings, *each) for each in multistep],
        ),
        Chart(
            "sample-forecasts",
            "Sample forecasts",
            f"The cell's best methods at its first origin, until just past their horizons.{note}",
            [_sample(standings, *each) for each in multistep],
        ),
    ]
    return [chart for chart in found if chart.panels]


def _horizons(standings: Standings, title: str, cell: Group) -> Panel:
    horizons = standings.values(standings.scoring.metric("horizon"))[cell.problems]
    defined = [i for i in standings.order if not np.isnan(horizons[:, i]).any()]
    traces = [Trace("box", standings.entrants[i], horizons[:, i]) for i in defined]
    return Panel(title, "horizon (steps)", "", traces)


def _samples(standings: Standings, cell: Group) -> dict[str, dict[str, Any]]:
    """Of the methods that answered, longest horizon first."""
    results, count = standings.results, len(standings.results.methods)
    rows = results.scores[cell.problems[0] * count :][:count]
    means = results.column("horizon")[cell.problems].mean(axis=0)
    ordered = (rows[i] for i in np.argsort(-means, kind="stable"))
    return {row.method: row.sample | {"horizon": row.horizon} for row in ordered if row.sample}


def _errors(standings: Standings, title: str, cell: Group) -> Panel:
    traces = []
    for method, sample in _samples(standings, cell).items():
        errors = np.array(sample["lead_error"], dtype=float).clip(1e-17, 1e3)
        traces.append(Trace("line", method, np.arange(1, len(errors) + 1), errors))
    return Panel(title, "steps ahead", "median error", traces, log_y=True)


def _sample(standings: Standings, title: str, cell: Group) -> Panel:
    best = list(_samples(standings, cell).items())[:_SAMPLED]
    if not best:
        return Panel(title, "steps ahead", "value", [])
    _, first = best[0]
    steps = max(sample["horizon"] for _, sample in best) + _PAST_HORIZON
    truth = np.array([*first["past"], *first["truth"][:steps]])
    traces = [Trace("line", "truth", np.arange(len(truth)) - len(first["past"]) + 1, truth)]
    for method, sample in best:
        forecast = np.array(sample["forecast"][: sample["horizon"] + _PAST_HORIZON], dtype=float)
        off_the_chart = abs(forecast - truth.mean()) > 1.5 * (np.ptp(truth) or 1)
        forecast[off_the_chart] = np.nan
        traces.append(Trace("line", method, np.arange(1, len(forecast) + 1), forecast))
    return Panel(title, "steps ahead", "value", traces)
