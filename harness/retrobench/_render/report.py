"""The report: all that is said of some results, as tables, figures and one page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from retrobench._analysis.charts import Chart
from retrobench._analysis.losses import losses
from retrobench._analysis.standings import Standings
from retrobench._errors import unknown
from retrobench._files import slug
from retrobench._render import figures, sheets
from retrobench._render.comparison import Verdict
from retrobench._render.inline import InlineFigure, inline
from retrobench._render.leaderboard import Leaderboard
from retrobench._render.pages import filled
from retrobench._render.palette import Palette
from retrobench._render.sheets import Sheet

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TERMS = {
    "cell": "One setting of the suite, such as a map at one depth with one kind of start, or a "
    "series at one level of noise. Every cell has the same weight in a mean.",
    "95% interval": "The range in which the mean would probably lie on other draws of the same "
    "cells. It is withheld where the draws are too few.",
    "paired": "Two methods are compared on the same problems, so that the luck they share cancels.",
}
_BASELINES = {
    "floor": "What an oracle scores that knows how the starts were drawn, but not the start. "
    "No honest method does better, except by luck.",
    "chance": "What a guess at random scores.",
    "m": "The number of candidate starts, which is the worst rank.",
    "reference": "The horizon of the true equations, run from the last observed value.",
}


@dataclass(frozen=True)
class Section:
    """All that the report says of one track. The first chart is the summary."""

    standings: Standings
    charts: Sequence[Chart]
    changes: Verdict | None = None

    @cached_property
    def board(self) -> Leaderboard:
        return Leaderboard(self.standings)

    @cached_property
    def palette(self) -> Palette:
        ranked = self.standings.order[: len(self.standings.results.methods)]
        return Palette([self.standings.entrants[column] for column in ranked])

    @cached_property
    def sheets(self) -> dict[str, Sheet]:
        """The tables that these results call for, by name."""
        standings, records = self.standings, self.board.records()
        overall = [record for record in records if record["scope"] == "overall"]
        found = {"leaderboard": Sheet(self.board.overall(every_baseline=True), overall)}
        if standings.by:
            found["groups"] = Sheet(self.board.breakdown(), records[len(overall) :])
        metric, scoring = standings.metrics[0], standings.scoring
        counted = set(standings.cells_with(metric, standings.overall))
        cells = standings.groups(["cell"])
        if scored := [cell for cell in cells if cell.cells[0] in counted]:
            found["cells"] = sheets.heat_map(standings, metric, scored)
        if others := [cell for cell in cells if cell.cells[0] not in counted]:
            gated = scoring.metric(scoring.gate.metric)
            found["uncounted-cells"] = sheets.heat_map(standings, gated, others)
        if len(standings.placed) > 1:
            found["paired-leads"] = sheets.paired_leads(standings)
            found["problems-won"] = sheets.problems_won(standings)
        if standings.results.failed:
            found["failures"] = sheets.failures(standings)
        return found | {"methods": sheets.methods(standings)}

    @cached_property
    def losses(self) -> dict[str, Sheet]:
        return sheets.lost_cells(self.standings, losses(self.standings))

    @cached_property
    def change_sheets(self) -> dict[str, Sheet]:
        parts = self.changes.tables() if self.changes else []
        return {slug(table.title).lower(): Sheet(table) for table in parts}

    def named(self, part: str) -> str:
        """The name of a table or a figure, apart from those of the other track."""
        return f"{self.standings.results.track}-{part}"

    def drawn(self, chart: Chart) -> InlineFigure:
        return inline(chart, self.palette, self.named(chart.name))

    def terms(self) -> dict[str, str]:
        """One line on each term that the page uses."""
        standings = self.standings
        gated = standings.scoring.metric(standings.scoring.gate.metric)
        terms = {
            metric.label: f"{metric.meaning} {sheets.direction(metric).capitalize()}."
            for metric in (*standings.metrics, standings.detail, gated)
        }
        if standings.layout.mean_ranks:
            terms["mean rank"] = "A method's place in a cell, averaged over cells. Lower is better."
            terms["beats"] = "The places over which a method has a significant lead."
        baselines = standings.entrants[len(standings.results.methods) :]
        for name in baselines:
            if name.endswith("^n"):
                terms[name] = "The number of candidates if every point had all its preimages."
            elif name in _BASELINES:
                terms[name] = _BASELINES[name]
        if standings.controls:
            terms["control"] = "A cell where nothing can beat chance. It counts in no mean."
        return terms | _TERMS


class Report:
    """What `report` returns. In a notebook it shows its leaderboards.

    Attributes:
        tables: Each table by name, such as `retrodiction-leaderboard`.
        figures: Each figure by name, such as `retrodiction-summary`, as a new matplotlib figure.
    """

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = sections
        self.figures: Mapping[str, Figure] = _Figures(sections)

    @cached_property
    def tables(self) -> dict[str, Sheet]:
        """Each table by name."""
        return {
            section.named(name): sheet
            for section in self.sections
            for name, sheet in section.sheets.items()
        }

    def html(self) -> str:
        """The whole page, which needs no other file and no network."""
        return filled("report.html", sections=self.sections)

    def __repr__(self) -> str:
        names = ", ".join(section.standings.results.name for section in self.sections)
        return f"<Report of {names}, with the figures {', '.join(self.figures)}>"

    def _repr_html_(self) -> str:
        return "".join(section.board._repr_html_() for section in self.sections)


class _Figures(Mapping[str, "Figure"]):
    """Draws a figure only when it is asked for."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self._charts = {
            section.named(chart.name): (chart, section.palette)
            for section in sections
            for chart in section.charts
        }

    def __getitem__(self, name: str) -> "Figure":
        if name not in self._charts:
            raise KeyError(str(unknown("figure", name, self._charts)))
        return figures.draw(*self._charts[name])[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._charts)

    def __len__(self) -> int:
        return len(self._charts)
