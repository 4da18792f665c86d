"""A chart as a whole figure: its title, panels, legend and notes.

Margins are worked out from the text. matplotlib's layout engines would draw everything twice.
"""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from retrobench._analysis.charts import Chart, Panel, sentences
from retrobench._errors import InputError
from retrobench._files import CREATOR, check_writable, replacing
from retrobench._render.labels import inches, shortened, wrapped
from retrobench._render.palette import OTHERS, Look, Palette
from retrobench._render.panels import ROW_FONT, Painter, own_rows, row_names, row_values

SUFFIXES = (".svg", ".pdf", ".png")
PANEL_ID = "panel-"
_WIDTH, _PLOT_HEIGHT, _ROW, _LINE, _MARGIN = 4.4, 2.2, 0.19, 0.16, 0.1
"""In inches: a panel, its plot, a row of bars, a line of text, and the figure's edge."""
_MARKS = {
    "+": "+ marks a lower bound.",
    "!": "! marks a mean that counts skipped or failed problems.",
}
_STYLE = {
    "font.size": 9,
    "font.family": ["DejaVu Sans", "sans-serif"],
    "text.parse_math": False,
    "axes.labelsize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.facecolor": "none",
    "axes.titley": 1,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Many journals refuse the default, Type 3.
    "savefig.dpi": 200,
}


@dataclass(frozen=True)
class Box:
    """A rectangle in inches, measured from the figure's top left corner."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    name: str
    look: Look
    has_line: bool


class Drawing(Figure):
    """A matplotlib figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        return encoded(self, "png", dpi=110)


def draw(chart: Chart, palette: Palette) -> tuple[Drawing, list[Box]]:
    """The figure, and where each of its panels is."""
    columns = 2 if len(chart.panels) == 4 else min(len(chart.panels), 3)
    width, palette = columns * _WIDTH, Palette(palette.ranked, chart.coloured)
    with _styled():
        title, note = wrapped(chart.title, 46 * columns), wrapped(notes(chart), 72 * columns, 9)
        boxes = _boxes(chart.panels, columns, 2 * _MARGIN + 1.2 * _text_height(title))
        keys = legend(chart, palette)
        names = shortened([key.name for key in keys], 40)
        widest = max((inches(name, ROW_FONT) for name in names), default=0) + 0.6
        across = max(1, min(len(keys), int(width / widest)))
        legend_top = max(box.top + box.height for box in boxes)
        note_top = legend_top + 0.18 * math.ceil(len(keys) / across) + _MARGIN
        height = note_top + _text_height(note) * 0.85 + _MARGIN * bool(note)
        figure, painter = Drawing((width, height)), Painter(palette)
        left = _MARGIN / width
        figure.suptitle(title, x=left, y=1 - _MARGIN / height, ha="left", size=10, weight="bold")
        figure.text(left, 1 - note_top / height, note, va="top", size=7.5, color="#555555")
        for index, (panel, box) in enumerate(zip(chart.panels, boxes, strict=True)):
            _add_panel(figure, painter, panel, box, f"{PANEL_ID}{index}")
        if keys:
            place: dict[str, Any] = {"bbox_to_anchor": (0.5, 1 - legend_top / height)}
            place |= {"loc": "upper center", "ncols": across, "borderaxespad": 0}
            figure.legend(map(_handle, keys), names, frameon=False, fontsize=ROW_FONT, **place)
    return figure, boxes


def save_chart(chart: Chart, palette: Palette, path: Path, *, force: bool = False) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"a figure's name must end in {', '.join(SUFFIXES)}, unlike {path}")
    check_writable(path, *SUFFIXES, force=force)
    content = encoded(draw(chart, palette)[0], path.suffix.lower()[1:])
    with replacing(path) as stream:
        stream.write(content)


def encoded(figure: Figure, format: str, *, salt: str = CREATOR, dpi: int | None = None) -> bytes:
    """The same bytes for the same figure. `salt` keeps its SVG ids apart from other figures'."""
    signed_but_undated: dict[str, dict[str, str | None]] = {
        "svg": {"Date": None, "Creator": CREATOR},
        "pdf": {"CreationDate": None, "Creator": CREATOR},
        "png": {"Software": CREATOR},
    }
    stream = io.BytesIO()
    with _styled(), matplotlib.rc_context({"svg.hashsalt": salt}):
        figure.savefig(stream, format=format, dpi=dpi, metadata=signed_but_undated[format])
    return stream.getvalue()


def legend(chart: Chart, palette: Palette) -> list[Key]:
    """What the figure does not name on an axis: the methods, best first, and then the rest."""
    keys: dict[str, Key] = {}
    traces = [t for panel in chart.panels for t in panel.traces if t.kind not in ("bar", "box")]
    for trace in sorted(traces, key=lambda trace: palette.places.get(trace.name, math.inf)):
        look = palette[trace.name]
        if name := "other methods" if look is OTHERS else trace.name:
            keys.setdefault(name, Key(name, look, trace.kind in ("line", "level")))
    return list(keys.values())


def notes(chart: Chart) -> str:
    """The chart's own note, and the meaning of each special mark that is drawn."""
    traces = [trace for panel in chart.panels for trace in panel.traces]
    hollow = any(any(trace.hollow) for trace in traces)
    return sentences(
        chart.note,
        "Hollow marks are lower bounds, or count skipped or failed problems." * hollow,
        *(meaning for mark, meaning in _MARKS.items() if any(mark in t.text for t in traces)),
    )


@contextmanager
def _styled() -> Iterator[None]:
    """The same picture whatever the user's matplotlibrc, and no word of a glyph it lacks."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore"):
        yield


def _text_height(text: str) -> float:
    return _LINE * len(text.splitlines())


def _title(panel: Panel) -> str:
    return wrapped(panel.title, 54)


def _above_and_below(panel: Panel) -> tuple[float, float]:
    """The room that a panel needs for its title and for its x axis."""
    return _MARGIN + max(_text_height(_title(panel)), _LINE), 0.95 if panel.x_names else 0.5


def _boxes(panels: Sequence[Panel], columns: int, top: float) -> list[Box]:
    """Panels side by side are of one height, unless that would set their rows too far apart."""
    boxes = []
    for start in range(0, len(panels), columns):
        beside = panels[start : start + columns]
        edges = [sum(_above_and_below(panel)) for panel in beside]
        counts = [len(panel.rows or own_rows(panel)) for panel in beside]
        least = [
            edge + (max(count, 2) * _ROW * (1.6 if panel.rows else 1) if count else _PLOT_HEIGHT)
            for panel, edge, count in zip(beside, edges, counts, strict=True)
        ]
        for column, (edge, count) in enumerate(zip(edges, counts, strict=True)):
            height = min(max(least), edge + 3.5 * _ROW * count) if count else max(least)
            boxes.append(Box(column * _WIDTH, top, _WIDTH, height))
        top += max(least)
    return boxes


def _add_panel(figure: Figure, painter: Painter, panel: Panel, box: Box, gid: str) -> None:
    def widest(texts: Sequence[str]) -> float:
        return max(inches(line, ROW_FONT) for line in "\n".join(texts).split("\n"))

    names, (above, below) = row_names(panel), _above_and_below(panel)
    left = min(widest(names), 2.3) + 0.2 if names else 0.85
    right = 0.75 if panel.shade_label else 0.2 + widest(row_values(panel))
    width, height = figure.get_size_inches()
    plot_width, plot_height = box.width - left - right, box.height - above - below
    corner = (box.left + left) / width, 1 - (box.top + above + plot_height) / height
    axes = figure.add_axes((*corner, plot_width / width, plot_height / height), gid=gid)
    axes.set_title(_title(panel), x=(box.width / 2 - left) / plot_width, size=9)
    axes.xaxis.set_label_coords(0.5, -(below - 0.22) / plot_height)
    axes.yaxis.set_label_coords(-0.58 / plot_width, 0.5)
    painter.draw(axes, panel)
    if names and inches(panel.x_label, 8.5) > plot_width + 2 * right - 0.1:
        axes.xaxis.set_label_coords((box.width / 2 - left) / plot_width, -0.28 / plot_height)


def _handle(key: Key) -> Line2D:
    dashes = key.look.dashes if key.has_line else ""
    return Line2D([], [], color=key.look.colour, marker=key.look.marker, ls=dashes, ms=4, lw=1.3)
