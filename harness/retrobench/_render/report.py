"""The HTML report: one page that needs nothing but itself."""

import base64
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jinja2
import numpy as np

from retrobench._analysis.charts import Chart
from retrobench._analysis.scoring import Metric
from retrobench._analysis.standings import Standings
from retrobench._errors import one_line
from retrobench._plugins.call_syntax import format_call
from retrobench._render import figures
from retrobench._render.comparison import Verdict
from retrobench._render.leaderboard import Leaderboard
from retrobench._render.palette import Palette
from retrobench._table import Table, number_text

_LISTED_FAILURES = 200
_HEAT_CELLS = 400


@dataclass(frozen=True)
class Shaded:
    """A table cell with a background: `tone` runs from −1, bad, to 1, good."""

    text: str
    tone: float = 0


@dataclass(frozen=True)
class Section:
    """All that the report says of one track."""

    standings: Standings
    charts: Sequence[Chart]
    changes: Verdict | None

    @cached_property
    def palette(self) -> Palette:
        return Palette(self.ranked_names)

    @property
    def ranked(self) -> list[int]:
        return self.standings.order[: len(self.standings.results.methods)]

    @property
    def ranked_names(self) -> list[str]:
        return [self.standings.entrants[i] for i in self.ranked]

    def headline(self) -> tuple[str, str]:
        """Who wins; and by how much, and whether that could be luck."""
        standings, metric = self.standings, self.standings.metrics[0]
        (first, *rest), (winner, *others) = self.ranked, self.ranked_names
        score = number_text(
            standings.estimates(metric, standings.overall)[first].value, metric.style
        )
        if not rest:
            return f"{winner}: {metric.label} {score}", "It is the only method in these results."
        lead = standings.lead(first, rest[0])
        if lead is None:
            return f"{winner} comes first", f"Its {metric.label} is {score}."
        amount, low, high = (
            number_text(v, metric.style) for v in (lead.value, lead.low, lead.high)
        )
        title = (
            f"{winner} wins"
            if lead.significant
            else f"No clear winner: {winner} and {others[0]} are close"
        )
        if lead.low is None:
            significance = "One draw cannot say whether that is significant."
        else:
            verdict = "significant" if lead.significant else "not significant"
            significance = f"The lead is {verdict}: its paired 95% interval is {low} to {high}."
        return (
            title,
            f"{winner} leads {others[0]} by {amount} in {metric.label}. {significance}",
        )

    def leaderboard(self) -> Table:
        return Leaderboard(self.standings).overall(every_baseline=True)

    def breakdown(self) -> Table | None:
        return Leaderboard(self.standings).breakdown() if self.standings.by else None

    def heat_map(self) -> dict[str, Any]:
        standings, metric = self.standings, self.standings.metrics[0]
        every = standings.groups(["cell"])
        cells = every[:_HEAT_CELLS]
        estimates = (standings.estimates(metric, cell, intervals=False) for cell in cells)
        values = [[each[i].value for i in self.ranked] for each in estimates]
        shade = _shading([value for column in values for value in column], metric)
        columns = [list(map(shade, column)) for column in values]
        names = [cell.cells[0] for cell in cells]
        note = f"Mean {metric.label}. Darker is better."
        note += f" The first {len(cells)} of {len(every)} cells." * (len(every) > len(cells))
        if len(cells) > len(self.ranked):
            rows = [[name, *column] for name, column in zip(names, columns, strict=True)]
            return {
                "headers": ["cell", *self.ranked_names],
                "rows": rows,
                "labels": 1,
                "notes": [note],
            }
        rows = [[name, *row] for name, *row in zip(self.ranked_names, *columns, strict=True)]
        return {"headers": ["method", *names], "rows": rows, "labels": 1, "notes": [note]}

    def duels(self) -> dict[str, Any]:
        standings = self.standings
        metric = standings.scoring.metric(standings.scoring.gate.metric)
        merit = standings.values(metric)[:, self.ranked] * (1 if metric.higher_is_better else -1)
        wins = np.array([(own[:, None] > merit).sum(axis=0) for own in merit.T])

        def duel(row: int, column: int) -> Shaded:
            if row == column:
                return Shaded("")
            lead = standings.lead(self.ranked[row], self.ranked[column])
            tone = math.copysign(0.5, lead.value) if lead and lead.significant else 0
            return Shaded(f"{wins[row, column]}–{wins[column, row]}" + "*" * bool(tone), tone)

        rows = [
            [name, *(duel(row, column) for column in range(len(wins)))]
            for row, name in enumerate(self.ranked_names)
        ]
        note = (
            f"Problems on which the row's method had the better {metric.label}, and the worse. "
            f"A star marks a significant difference in {standings.metrics[0].label} (paired, 95%, "
            "not corrected for the number of pairs): blue for the row, orange against it."
        )
        return {
            "headers": ["method", *self.ranked_names],
            "rows": rows,
            "labels": 1,
            "notes": [note],
        }

    def failures(self) -> Table:
        failed = self.standings.results.failed
        counts = Counter((row.method, row.status, row.message) for _, row in failed)
        rows = [
            [*key[:2], str(count), key[2]] for key, count in counts.most_common(_LISTED_FAILURES)
        ]
        notes = [f"The commonest {len(rows)} of {len(counts)} messages."] * (
            len(counts) > len(rows)
        )
        return Table("", ["method", "status", "rows", "message"], rows, notes=notes, prose=True)

    def methods(self) -> Table:
        rows = [
            [
                method.label,
                " ".join(filter(None, [method.distribution, method.version])),
                (method.source_digest or "")[:12],
                format_call("", method.parameters)[1:-1],
            ]
            for method in self.standings.results.header.methods
        ]
        return Table("", ["method", "from", "source digest", "parameters"], rows, prose=True)

    def images(self, chart: Chart) -> list[tuple[str, str]]:
        """For each panel, its title and its picture."""
        return [
            (p.title, base64.b64encode(figures.panel_svg(p, self.palette)).decode())
            for p in chart.panels
        ]


def page(sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("retrobench._render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    return environment.get_template("report.html").render(sections=sections, legend=figures.legend)


def _shading(values: list[float | None], metric: Metric) -> Callable[[float | None], Shaded]:
    """One scale for all cells: from zero, or else the worst value, to the best."""
    finite = [value for value in values if value is not None and abs(value) != math.inf] or [0]
    worst, best = (0, max(finite)) if metric.higher_is_better else (max(finite), min(finite))

    def shade(value: float | None) -> Shaded:
        known = value is not None and abs(value) != math.inf and best != worst
        tone = ((value or 0) - worst) / (best - worst) if known else 0
        return Shaded(number_text(value, metric.style), min(max(tone, -1), 1))

    return shade
