"""What every command's output is: tables for people, and records for programs."""

import csv
import io
import json
import math
import shutil
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retrobench._analysis.charts import Chart
from retrobench._errors import unknown
from retrobench._formats import Format
from retrobench._render import escape, tables
from retrobench._render.palette import Palette
from retrobench._table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Printable:
    """`print` it, show it in a notebook, or `render` it in a format."""

    def tables(self) -> Sequence[Table]:
        raise NotImplementedError

    def records(self) -> list[dict[str, Any]]:
        """Flat rows, as in CSV; `pandas.DataFrame` takes them as they are."""
        return [
            {"table": table.title}
            | {h or "note": v for h, v in zip(table.headers, row, strict=True)}
            for table in self.tables()
            for row in table.rows
        ]

    def render(self, format: Format = "terminal") -> str:
        """The output as text.

        Args:
            format: `terminal`, `markdown`, `latex`, `csv` or `json`.
        """
        match format:
            case "terminal":
                width = max(shutil.get_terminal_size().columns, 60)
                return "\n\n".join(tables.terminal(table, width) for table in self.tables())
            case "markdown":
                return "\n\n".join(map(tables.markdown, self.tables()))
            case "latex":
                return "\n\n".join(map(tables.latex, self.tables()))
            case "csv":
                return _csv(self.records())
            case "json":
                return json.dumps(_finite(self._document()), indent=1)
        raise unknown("format", format, typing.get_args(Format))

    def tabular(self) -> str:
        """Bare LaTeX, to put inside your own `table` environment with your own caption."""
        return "\n\n".join(map(tables.bare_latex, self.tables()))

    def _document(self) -> object:
        return self.records()

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        return self.render("markdown")

    def _repr_html_(self) -> str:
        return "".join(map(tables.notebook, self.tables()))


class Tables(Printable):
    """Output that is nothing but its tables."""

    def __init__(self, *parts: Table) -> None:
        self._parts = parts

    def tables(self) -> Sequence[Table]:
        return self._parts


class Plottable(Printable):
    """Output that has a figure too."""

    def chart(self) -> Chart:
        raise NotImplementedError

    def figure(self) -> "Figure":
        """The figure as a matplotlib object, to show in a notebook, change or save."""
        from retrobench._render.figures import draw

        chart = self.chart()
        return draw(chart, _palette(chart))[0]

    def plot(self, path: Path | str, *, force: bool = False) -> None:
        """Draws the figure into a file.

        Args:
            path: An .svg, .pdf or .png file.
            force: Whether to replace a file that retrobench did not write.
        """
        from retrobench._render.figures import save_chart

        chart = self.chart()
        save_chart(chart, _palette(chart), Path(path), force=force)


def _palette(chart: Chart) -> Palette:
    names = dict.fromkeys(trace.name for panel in chart.panels for trace in panel.traces)
    return Palette(list(names))


def _csv(records: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    keys = list({key: None for record in records for key in record})
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(escape.spreadsheet, keys))
    writer.writerows([escape.spreadsheet(record.get(key)) for key in keys] for record in records)
    return text.getvalue().removesuffix("\n")


def _finite(value: Any) -> Any:
    """JSON has no infinity, so it is written as text."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
