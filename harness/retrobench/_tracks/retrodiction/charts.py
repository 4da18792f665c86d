"""The retrodiction figures. Which ones there are follows from what varies in the results."""

from collections.abc import Iterator

import numpy as np

from retrobench import _limits
from retrobench._analysis.charts import (
    Chart,
    Panel,
    Trace,
    axis_label,
    bars,
    some_of,
    titled,
)
from retrobench._analysis.readings import readings
from retrobench._analysis.standings import Group, Standings
from retrobench._results.results import Results
from retrobench._tracks.retrodiction.records import RetrodictionProblem

_BAR_PANELS = 18
_MANY_STARTS = 20
_START_PANELS = 6
_SCATTERED = 3


def charts(standings: Standings) -> list[Chart]:
    found = [
        _against(standings, "n", "log2_rank", "Log2 rank against depth", "log2-rank-against-n"),
        _mean_ranks(standings),
        _against(standings, "noise", "rank", "Mean rank against noise", "rank-against-noise"),
        _against(
            standings,
            "observation_noise",
            "rank",
            "Mean rank against observation noise",
            "rank-against-observation-noise",
        ),
        _by_start(standings),
    ]
    return [chart for chart in found if chart.panels]


def _against(standings: Standings, key: str, metric_name: str, title: str, name: str) -> Chart:
    """A panel for each set of cells that differ in `key` alone, so every point is one cell."""
    metric, is_noise = standings.scoring.metric(metric_name), key != "n"
    sweeps = standings.groups([other for other in standings.scoring.cell_keys if other != key])
    sweeps, note = some_of([sweep for sweep in sweeps if len(sweep.cells) > 1], "panels")
    panels = []
    for heading, sweep in titled(standings, sweeps):
        cells = sorted(standings.groups([key], within=sweep), key=lambda cell: cell.key[key])
        found = [readings(standings, metric, cell) for cell in cells]
        x = [cell.key[key] for cell in cells]
        traces = []
        for column in standings.order:
            entrant, points = standings.entrants[column], [each[column] for each in found]
            values = [point.value for point in points]
            if all(value is None for value in values):
                continue
            if column < len(standings.results.methods):
                traces.append(Trace.through("line", entrant, x, points))
            elif entrant in ("floor", "chance" if is_noise else "m"):
                traces.append(Trace("line", metric.baseline_name(entrant), x, values))
        labels = key.replace("_", " "), axis_label(metric)
        panels.append(Panel(heading, *labels, traces, log_x=is_noise, log_y=is_noise))
    caption = (
        "Each point is the mean in one cell, with its 95% interval. "
        "A method has no point in a cell where it skipped or failed every problem."
    )
    return Chart(name, title, caption, panels, note)


def _mean_ranks(standings: Standings) -> Chart:
    """Bars for each cell, if the cells are few and the lines against n do not say it all."""
    metric, results = standings.scoring.metric("rank"), _results(standings)
    cells = [
        cell
        for cell in standings.groups(["cell"])
        if max(results.problems[index].m for index in cell.problems) <= _limits.CANDIDATES
    ]
    if len(cells) > _BAR_PANELS or (len(results.methods) == 1 and len(standings.groups(["n"])) > 2):
        cells = []
    panels = [bars(standings, metric, cell, title) for title, cell in titled(standings, cells)]
    has_all = len(cells) == len(results.cells)
    note = "" if has_all else "Cells with too many candidates to list are left out."
    return Chart("mean-rank", "Mean rank", "Whiskers are 95% intervals.", panels, note)


def _by_start(standings: Standings) -> Chart:
    problems = _results(standings).problems
    deepest: dict[tuple[object, ...], Group] = {}
    for cell in sorted(standings.groups(["cell"]), key=lambda cell: cell.key["n"]):
        starts = {problems[index].start for index in cell.problems}
        if len(starts) >= _MANY_STARTS and not cell.key["noise"]:
            deepest[cell.key["map"], cell.key["family"]] = cell
    chosen, note = some_of(list(deepest.values()), "deepest cells without noise", _START_PANELS)
    panels = [
        panel for each in titled(standings, chosen) for panel in _start_panel(standings, *each)
    ]
    caption = (
        "The bits that it takes to name the true start, for the leading methods. "
        "Problems that a method skipped or failed have no point."
    )
    title = "Code length against the start"
    return Chart("code-length-against-start", title, caption, panels, note)


def _start_panel(standings: Standings, heading: str, cell: Group) -> Iterator[Panel]:
    results = _results(standings)
    rows = [results.problems[index] for index in cell.problems]
    starts = np.array([row.start_values for row in rows], dtype=float)
    answered = results.column("status")[cell.problems] == "ok"
    ranked = [i for i in standings.placed if answered[:, i].any()]
    best = ranked[: _SCATTERED if starts.shape[1] == 1 else 1]
    if not best:
        return
    metric = standings.scoring.metric("code_bits")
    if np.isnan(standings.values(metric)[cell.problems][:, best]).any():
        metric = standings.scoring.metric("log2_rank")
    bits = standings.values(metric)[cell.problems]
    if starts.shape[1] == 1:
        traces = [
            Trace("points", standings.entrants[i], starts[ok, 0], bits[ok, i])
            for i, ok in zip(best, answered.T[best], strict=True)
        ]
        sizes = standings.values(standings.scoring.metric("log2_rank"))[cell.problems]
        size = Trace("level", "log2 m", y=[sizes[:, standings.entrants.index("m")].mean()])
        yield Panel(heading, "start", axis_label(metric), [*traces, size])
    elif starts.shape[1] == 2:
        ok, name = answered[:, best[0]], standings.entrants[best[0]]
        trace = Trace("points", "", starts[ok, 0], starts[ok, 1], shade=bits[ok, best[0]])
        labels = "first coordinate", "second coordinate"
        yield Panel(heading, *labels, [trace], shade_label=f"{metric.label} of {name}", square=True)


def _results(standings: Standings) -> Results[RetrodictionProblem]:
    return standings.results
