"""The retrodiction figures. Which ones there are follows from what varies in the results."""

from collections.abc import Iterator

import numpy as np

from retrobench import _limits
from retrobench._analysis.charts import Chart, Panel, Trace, facets, titled
from retrobench._analysis.standings import Group, Standings

_AXES = ("map", "family", "noise", "observation_noise", "digits", "n")
_MANY_STARTS = 20
_START_PANELS = 6
_SCATTERED = 3


def charts(standings: Standings) -> list[Chart]:
    found = [
        _against(standings, "n", "log2_rank", "Log2 rank against depth", "log2-rank-against-n"),
        _bars(standings),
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
    metric, is_noise = standings.scoring.metric(metric_name), key != "n"
    groups, note = facets(standings, [axis for axis in _AXES if axis != key], varying_in=key)
    panels = []
    for heading, group in titled(standings, groups):
        points = sorted(standings.groups([key], within=group), key=lambda point: point.key[key])
        columns = [standings.estimates(metric, point) for point in points]
        x = [point.key[key] for point in points]
        traces = []
        for i in standings.order:
            values, lows, highs = (
                [getattr(c[i], field) for c in columns] for field in ("value", "low", "high")
            )
            entrant, is_method = standings.entrants[i], i < len(standings.results.methods)
            if is_method:
                traces.append(Trace("line", entrant, x, values, lows, highs))
            elif entrant in ("floor", "chance" if is_noise else "m") and None not in values:
                traces.append(Trace("line", metric.baseline_name(entrant), x, values))
        label = key.replace("_", " ")
        panels.append(Panel(heading, label, metric.label, traces, log_x=is_noise, log_y=is_noise))
    return Chart(name, title, f"Means, with 95% intervals.{note}", panels)


def _bars(standings: Standings) -> Chart:
    metric, methods = standings.scoring.metric("rank"), len(standings.results.methods)
    groups, note = facets(standings, ["n", *_AXES[:-1]])
    if methods == 1 and len(standings.groups(["n"])) > 2:
        groups = []  # the lines against n say it all
    panels = []
    for heading, group in titled(standings, groups):
        estimates = standings.estimates(metric, group)
        if (estimates[-1].value or 0) <= _limits.CANDIDATES:
            traces = [
                Trace("bar", standings.entrants[i], [each.value], (), [each.low], [each.high])
                if i < methods
                else Trace("level", standings.entrants[i], [each.value])
                for i in standings.order
                if (each := estimates[i]).value is not None and standings.entrants[i] != "m"
            ]
            panels.append(Panel(heading, "mean rank", "", traces))
    return Chart(
        "mean-rank", "Mean rank", f"Shorter is better. Whiskers are 95% intervals.{note}", panels
    )


def _by_start(standings: Standings) -> Chart:
    deepest: dict[tuple[object, ...], Group] = {}
    for cell in sorted(standings.groups(["cell"]), key=lambda cell: cell.key["n"]):
        starts = {standings.results.problems[index].start for index in cell.problems}
        if len(starts) >= _MANY_STARTS and not cell.key["noise"]:
            deepest[cell.key["map"], cell.key["family"]] = cell
    chosen = sorted(deepest.values(), key=lambda cell: -len(cell.problems))[:_START_PANELS]
    panels = [
        panel for each in titled(standings, chosen) for panel in _start_panel(standings, *each)
    ]
    caption = "The bits that it takes to name the true start, for the leading methods."
    return Chart("code-length-against-start", "Code length against the start", caption, panels)


def _start_panel(standings: Standings, heading: str, cell: Group) -> Iterator[Panel]:
    rows = [standings.results.problems[index] for index in cell.problems]
    starts = np.array([row.start_values for row in rows], dtype=float)
    best = standings.order[
        : min(_SCATTERED if starts.shape[1] == 1 else 1, len(standings.results.methods))
    ]
    metric = standings.scoring.metric("code_bits")
    if np.isnan(standings.values(metric)[cell.problems][:, best]).any():
        metric = standings.scoring.metric("log2_rank")
    bits = standings.values(metric)[cell.problems]
    if starts.shape[1] == 1:
        traces = [Trace("points", standings.entrants[i], starts[:, 0], bits[:, i]) for i in best]
        size = standings.values(standings.scoring.metric("log2_rank"))[
            cell.problems, standings.entrants.index("m")
        ]
        yield Panel(
            heading, "start", metric.label, [*traces, Trace("level", "log2 m", y=[size.mean()])]
        )
    elif starts.shape[1] == 2:
        trace = Trace("points", "", starts[:, 0], starts[:, 1], shade=bits[:, best[0]])
        shade = f"{metric.label} of {standings.entrants[best[0]]}"
        yield Panel(
            heading,
            "first coordinate",
            "second coordinate",
            [trace],
            shade_label=shade,
            square=True,
        )
