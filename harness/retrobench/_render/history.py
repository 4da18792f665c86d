"""The history of methods as tables, records and a figure."""

from collections.abc import Sequence
from typing import Any

from retrobench._analysis.charts import Chart
from retrobench._analysis.history import Step, Timeline
from retrobench._render.printable import Plottable
from retrobench._render.sheets import direction
from retrobench._table import Styled, Table, number_text


class History(Plottable):
    """What `history` returns: print it, `render` it, `plot` it, or take its `records`.

    Attributes:
        steps: Each method at each version, oldest first for each method.
        failures: The steps at which the gate would have failed.
    """

    def __init__(self, timelines: Sequence[Timeline]) -> None:
        self._timelines = timelines
        self.steps: list[Step] = [step for each in timelines for step in each.steps]
        self.failures: list[Step] = [step for step in self.steps if step.gate == "fail"]

    @property
    def has_changes(self) -> bool:
        """Whether any method has more than one version."""
        return any(step.gate != "first" for step in self.steps)

    def tables(self) -> list[Table]:
        """A table for each suite."""
        return list(map(_table, self._timelines))

    def records(self) -> list[dict[str, Any]]:
        """One for each method at each version."""
        return [
            {"suite": each.suite, "method": step.method, "commit": step.version}
            | {"date": step.date or None, "file": step.source, "metric": each.metric.name}
            | {"value": step.reading.value, "low": step.reading.low, "high": step.reading.high}
            | {"at_least": step.reading.at_least, "change": step.change}
            | {"gate": step.gate, "reason": step.reason}
            for each in self._timelines
            for step in each.steps
        ]

    def chart(self) -> Chart:
        """The figure as data, with a panel for each suite."""
        caption = "Whiskers are 95% intervals. A line is broken where the problems changed."
        note = "Each point is a mean over the cells, as on the leaderboard."
        panels = [each.panel() for each in self._timelines]
        return Chart("history", "Each method over commits", caption, panels, note)


def _table(timeline: Timeline) -> Table:
    style, rows, notes = timeline.metric.style, [], []
    for step in timeline.steps:
        mean = step.reading.text(style)
        if step.reading.low is not None:
            low, high = (number_text(end, style) for end in (step.reading.low, step.reading.high))
            mean += f" [{low}, {high}]"
        change = "" if step.change is None else number_text(step.change, style)
        change = f"+{change}" if change.strip("0.%") and (step.change or 0) > 0 else change
        gate: str = Styled("FAIL", kind="doubted") if step.gate == "fail" else step.gate
        gate = "" if step.gate == "first" else gate
        rows.append([step.method, step.version, mean, gate, change, step.date])
        if step.reason:
            notes.append(f"{step.method} at {step.version}: {step.reason}.")
    if any(version.endswith("+") for version in timeline.versions):
        notes.append("A commit with + had uncommitted changes.")
    title = f"{timeline.suite}: {timeline.metric.label} over commits ({direction(timeline.metric)})"
    headers = ["method", "commit", timeline.metric.title, "gate", "change", "date"]
    return Table(title, headers, rows, notes=notes, prose=True)
