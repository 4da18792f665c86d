"""Figures as data. Tracks say what to show; only the renderer knows how to draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeVar

import numpy as np

from retrobench._analysis.readings import Reading, readings
from retrobench._analysis.scoring import Metric
from retrobench._analysis.standings import Group, Standings

Kind = Literal["line", "points", "marked", "bar", "box", "level"]
T = TypeVar("T")

PANELS = 30
"""The most panels in a figure."""
LIMITS = ("floor", "chance", "reference")
"""The baselines that figures set beside the methods."""


@dataclass(frozen=True)
class Trace:
    """One thing drawn. A trace named after a method has that method's colour.

    A `bar` or a `box` takes a row of its own, with its values in `x`. A `level` is a vertical
    line at `x[0]` or, if `x` is empty, a horizontal one at `y[0]`. In a panel with `rows`, each
    trace has one value in `x` for each row. A value of None is not drawn.
    """

    kind: Kind
    name: str
    x: Any = ()
    y: Any = ()
    low: Any = None
    high: Any = None
    shade: Any = None
    """A value for each point, shown as its colour."""
    hollow: Sequence[bool] = ()
    """For each point, whether it is less than a plain measurement."""
    text: str = ""
    """What is printed at the end of a bar's or a box's row."""

    @classmethod
    def through(cls, kind: Kind, name: str, x: Sequence[float], points: Sequence[Reading]) -> Self:
        """Readings up the y axis, with their intervals."""
        return cls(
            kind,
            name,
            x,
            [point.value for point in points],
            [point.low for point in points],
            [point.high for point in points],
            hollow=[point.is_qualified for point in points],
        )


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
    rows: Sequence[str] = ()
    """Names down the y axis, in place of numbers."""
    x_names: Sequence[str] = ()
    """Names for x = 0, 1, 2 and so on, in place of numbers."""


@dataclass(frozen=True)
class Chart:
    name: str
    """For its file."""
    title: str
    caption: str
    """What is drawn. It is printed beside the figure, so that an author can write their own."""
    panels: Sequence[Panel]
    note: str = ""
    """What was averaged over or left out. It is drawn into the figure, and so stays with it."""
    coloured: int | None = None
    """How many of the best methods have a colour, if not as many as there are colours."""


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def axis_label(metric: Metric) -> str:
    return f"{metric.label} ({'higher' if metric.higher_is_better else 'lower'} is better)"


def titled(standings: Standings, groups: Sequence[Group]) -> list[tuple[str, Group]]:
    return [(" ".join(standings.scoring.describe(group.key)), group) for group in groups]


def some_of(every: Sequence[T], noun: str, limit: int = PANELS) -> tuple[list[T], str]:
    """As many as fit, spread evenly, and a sentence on those that did not."""
    if len(every) <= limit:
        return list(every), ""
    kept = np.linspace(0, len(every) - 1, limit).round().astype(int)
    note = f"Only {limit} of the {len(every)} {noun} are drawn; --where chooses others."
    return [every[index] for index in kept], note


def averaged_over(standings: Standings, groups: Sequence[Group]) -> str:
    """The keys that vary within some group, in words. Empty if each group is one cell."""
    keys = [
        key.replace("_", " ")
        for key in standings.scoring.cell_keys
        if any(len(standings.groups([key], group)) > 1 for group in groups)
    ]
    return " and ".join(filter(None, [", ".join(keys[:-1]), *keys[-1:]]))


def bars(standings: Standings, metric: Metric, group: Group, title: str) -> Panel:
    """A bar for each method, in the leaderboard's order, and a line for each baseline."""
    found, traces = readings(standings, metric, group), []
    for column in standings.order:
        name, each = standings.entrants[column], found[column]
        if column < len(standings.results.methods):
            values = [each.value], (), [each.low], [each.high]
            text = each.text(metric.style)
            traces.append(Trace("bar", name, *values, hollow=[each.is_qualified], text=text))
        elif name in LIMITS and each.value is not None:
            traces.append(Trace("level", name, [each.value]))
    return Panel(title, axis_label(metric), "", traces)


def strips(standings: Standings, metric: Metric, groups: Sequence[Group], title: str) -> Panel:
    """A row for each group, with a mark for each method and a tick for each baseline."""
    found = [readings(standings, metric, group, intervals=False) for group in groups]
    traces = []
    for column in standings.order:
        name, own = standings.entrants[column], [row[column] for row in found]
        values = [each.value for each in own]
        if column < len(standings.results.methods):
            traces.append(Trace("marked", name, values, hollow=[e.is_qualified for e in own]))
        elif name in LIMITS and any(value is not None for value in values):
            traces.append(Trace("level", name, values))
    shared, names = standings.names(groups)
    setting = sentences(*(word for word in shared if word != title and word not in title.split()))
    title = ": ".join(filter(None, [title, setting]))
    return Panel(title, axis_label(metric), "", traces, rows=[" ".join(each) for each in names])
