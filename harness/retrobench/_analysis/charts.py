"""Figures as data. Tracks say what to show; only the renderer knows how to draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from retrobench._analysis.standings import Group, Standings

PANELS = 18
"""The most panels in a figure."""


@dataclass(frozen=True)
class Trace:
    """One thing drawn. A trace named after a method has that method's colour.

    A `bar` or a `box` takes a row of its own, with its values in `x`. A `level` is a vertical
    line at `x[0]` or, if `x` is empty, a horizontal one at `y[0]`.
    """

    kind: Literal["line", "points", "marked", "bar", "box", "level"]
    name: str
    x: Any = ()
    y: Any = ()
    low: Any = None
    high: Any = None
    shade: Any = None
    """A value for each point, shown as its colour."""


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    traces: Sequence[Trace]
    log_x: bool = False
    log_y: bool = False
    shade_label: str = ""
    square: bool = False


@dataclass(frozen=True)
class Chart:
    name: str
    """For its file."""
    title: str
    caption: str
    panels: Sequence[Panel]


def facets(
    standings: Standings, keys: Sequence[str], varying_in: str | None = None
) -> tuple[list[Group], str]:
    """A group for each panel, by as many of the keys as fit, and a sentence on what did not.

    With `varying_in`, only cells that differ from another in that key alone take part.
    """
    finest = standings.groups(keys)
    if varying_in:
        finest = [group for group in finest if len(standings.groups([varying_in], group)) > 1]
    if not finest:
        return [], ""
    scope = replace(
        standings.overall, cells=tuple(cell for group in finest for cell in group.cells)
    )
    varying = [key for key in keys if len(standings.groups([key], scope)) > 1]
    kept = list(varying)
    while len(kept) > 1 and len(standings.groups(kept, scope)) > PANELS:
        kept.pop()
    groups = standings.groups([key for key in keys if key in kept or key not in varying], scope)
    note = f" Averaged over {' and '.join(varying[len(kept) :])}." * (kept != varying)
    note += f" The first {PANELS} of {len(groups)} panels." * (len(groups) > PANELS)
    return groups[:PANELS], note


def titled(standings: Standings, groups: Sequence[Group]) -> list[tuple[str, Group]]:
    return [(" ".join(standings.scoring.describe(group.key)), group) for group in groups]


def cost_chart(standings: Standings) -> Chart:
    metric, overall = standings.metrics[0], standings.overall
    scores = standings.estimates(metric, overall)
    seconds = standings.estimates(standings.scoring.metric("seconds"), overall, intervals=False)
    traces = [
        Trace(
            "marked",
            standings.entrants[i],
            [max(seconds[i].value or 0, 1e-6)],
            [score.value],
            [score.low],
            [score.high],
        )
        for i in standings.order[: len(standings.results.methods)]
        if (score := scores[i]).value is not None
    ]
    panel = Panel("", "seconds a call", metric.label, traces, log_x=True)
    caption = "Time is the method's own, without the work that the harness does for it."
    return Chart("score-against-seconds", "Score against seconds", caption, [panel])
