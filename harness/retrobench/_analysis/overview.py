"""The figures that both tracks have: the summary, each cell, and the cost."""

from retrobench._analysis.charts import (
    Chart,
    Panel,
    Trace,
    averaged_over,
    axis_label,
    bars,
    sentences,
    some_of,
    strips,
    titled,
)
from retrobench._analysis.readings import readings
from retrobench._analysis.standings import Group, Standings

_ROWS = 24
"""The most groups or cells in one panel."""
_CELL_PANELS = 12
_COLOURED = 5


def summary_chart(standings: Standings) -> Chart:
    """The one figure for a paper: who is best overall, and where."""
    metric, overall = standings.metrics[0], standings.overall
    cells = len(standings.cells_with(metric, overall))
    panels = [bars(standings, metric, overall, f"Over {cells} cells" if cells > 1 else "")]
    keys = averaged_over(standings, [overall])
    notes = [f"The bars {'average geometrically' if metric.step else 'average'} over {keys}."]
    notes = notes if keys else []
    caption = "Bars are means, and whiskers are 95% intervals."
    counted = set(standings.cells_with(metric, overall))
    groups = [group for group in _coarse_groups(standings) if counted.intersection(group.cells)]
    if len(groups) > _ROWS:
        panels.append(_profile(standings))
        caption += " Each curve gives the share of cells in which a method does at least that well."
    elif len(groups) > 1:
        panels.append(strips(standings, metric, groups, f"By {' and '.join(_by(standings))}"))
        keys = averaged_over(standings, groups)
        notes.append(f"Each row of marks averages over {keys}." if keys else "")
        caption += " Each mark is one method's mean in one group of cells."
    title = f"{standings.results.name}: {metric.label}"
    return Chart("summary", title, caption, panels, sentences(*notes), _COLOURED)


def cells_chart(standings: Standings) -> Chart:
    """The summary's groups opened into their cells, if the groups are not cells already."""
    metric, scoring = standings.metrics[0], standings.scoring
    groups = _coarse_groups(standings)
    if len(groups) == len(standings.results.cells) <= _ROWS:
        groups = []
    elif len(groups) == len(standings.results.cells):
        groups = [standings.overall]
    parts = [
        (title, cells[start : start + _ROWS])
        for title, group in titled(standings, groups)
        for cells in [standings.groups(["cell"], group)]
        for start in range(0, len(cells), _ROWS)
    ]
    parts, note = some_of(parts, "panels", _CELL_PANELS)
    panels = []
    for title, cells in parts:
        is_defined = any(standings.cells_with(metric, cell) for cell in cells)
        shown = metric if is_defined else scoring.metric(scoring.gate.metric)
        panels.append(strips(standings, shown, cells, title))
    caption = "Each mark is one method's mean in one cell."
    return Chart("cells", "Every cell", caption, panels, note, _COLOURED)


def cost_chart(standings: Standings) -> Chart:
    metric, overall = standings.metrics[0], standings.overall
    scores = readings(standings, metric, overall)
    seconds = standings.estimates(standings.scoring.metric("seconds"), overall, intervals=False)
    traces = [
        Trace.through("marked", standings.entrants[i], [max(seconds[i].value or 0, 1e-6)], [score])
        for i in standings.order[: len(standings.results.methods)]
        if (score := scores[i]).value is not None
    ]
    panel = Panel("", "seconds a call", axis_label(metric), traces, log_x=True)
    caption = "Time is the method's own, without the work that the harness does for it."
    keys = averaged_over(standings, [overall])
    note = f"Both axes average over {keys}." if keys else ""
    return Chart("score-against-seconds", "Score against seconds", caption, [panel], note)


def _profile(standings: Standings) -> Panel:
    """All the cells in one panel. A skipped or failed cell adds nothing to a curve."""
    metric = standings.metrics[0]
    counted = set(standings.cells_with(metric, standings.overall))
    cells = [cell for cell in standings.groups(["cell"]) if cell.cells[0] in counted]
    found = [readings(standings, metric, cell, intervals=False) for cell in cells]
    traces = []
    for column in standings.order[: len(standings.results.methods)]:
        own = [row[column] for row in found if row[column].value is not None]
        own.sort(key=lambda reading: reading.value or 0, reverse=metric.higher_is_better)
        shares = [100 * (place + 1) / len(cells) for place in range(len(own))]
        values, hollow = [each.value for each in own], [each.is_qualified for each in own]
        traces.append(Trace("line", standings.entrants[column], values, shares, hollow=hollow))
    return Panel("The spread over cells", axis_label(metric), "% of cells at least as good", traces)


def _by(standings: Standings) -> list[str]:
    return standings.by or ["cell"]


def _coarse_groups(standings: Standings) -> list[Group]:
    return standings.groups(_by(standings))
