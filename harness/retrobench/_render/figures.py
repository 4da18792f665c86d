"""Drawing charts with matplotlib."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from retrobench._analysis.charts import Chart, Panel, Trace
from retrobench._errors import InputError, one_line
from retrobench._files import CREATOR, check_writable, replacing
from retrobench._render.palette import OTHERS, Look, Palette
from retrobench._table import number_text

SUFFIXES = (".svg", ".pdf", ".png")
_WIDTH, _HEIGHT, _ROW = 4.2, 3.0, 0.2
"""In inches: a panel, and a row of bars or boxes."""
_POINTS = 4000
_BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0}
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "svg.fonttype": "none",
    "svg.hashsalt": "retrobench",
    "font.family": ["DejaVu Sans", "sans-serif"],
    "savefig.dpi": 150,
}


def panel_svg(panel: Panel, palette: Palette) -> bytes:
    """One panel, with no legend, for a page to lay out."""
    with _drawing():
        figure = Figure((_WIDTH, _height(panel)), layout="constrained")
        _draw(figure.add_subplot(), panel, palette)
        return _encoded(figure, "svg")


def save_chart(chart: Chart, palette: Palette, path: Path, *, force: bool = False) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"a figure's name must end in {', '.join(SUFFIXES)}, unlike {path}")
    check_writable(path, *SUFFIXES, force=force)
    columns = 2 if len(chart.panels) == 4 else min(len(chart.panels), 3)
    rows = math.ceil(len(chart.panels) / columns)
    entries = legend(chart, palette)
    across = min(len(entries), 2 * columns) or 1
    height = rows * max(map(_height, chart.panels)) + 0.4 + _ROW * math.ceil(len(entries) / across)
    with _drawing():
        figure = Figure((columns * _WIDTH, height), layout="constrained")
        figure.suptitle(_text(chart.title, 45 * columns))
        for index, panel in enumerate(chart.panels, 1):
            _draw(figure.add_subplot(rows, columns, index), panel, palette)
        handles = [
            Line2D(
                [], [], color=look.colour, marker=look.marker, linestyle=look.dashes, markersize=4
            )
            for look in entries.values()
        ]
        if entries:
            labels = [_text(name, 28) for name in entries]
            figure.legend(handles, labels, loc="outside lower center", ncols=across, frameon=False)
        encoded = _encoded(figure, path.suffix.lower()[1:])
    with replacing(path) as stream:
        stream.write(encoded)


def legend(chart: Chart, palette: Palette) -> dict[str, Look]:
    """What the figure does not name on an axis."""
    traces = (t for panel in chart.panels for t in panel.traces if t.kind not in ("bar", "box"))
    looks = {trace.name: palette[trace.name] for trace in traces if trace.name}
    return {"other methods" if look is OTHERS else name: look for name, look in looks.items()}


@contextmanager
def _drawing() -> Iterator[None]:
    """The same picture whatever the user's matplotlibrc, and no word of a glyph it lacks."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore"):
        yield


def _encoded(figure: Figure, format: str) -> bytes:
    signed_but_undated: dict[str, dict[str, str | None]] = {
        "svg": {"Date": None, "Creator": CREATOR},
        "pdf": {"CreationDate": None, "Creator": CREATOR},
        "png": {"Software": CREATOR},
    }
    stream = io.BytesIO()
    figure.savefig(stream, format=format, metadata=signed_but_undated[format])
    return stream.getvalue()


def _text(text: str, width: int) -> str:
    """Wrapped, and with no dollar sign left to start mathematics."""
    lines = textwrap.wrap(one_line(text), width, max_lines=3, placeholder="…")
    return "\n".join(lines).replace("$", r"\$")


def _rows(panel: Panel) -> list[Trace]:
    return [trace for trace in panel.traces if trace.kind in ("bar", "box")]


def _height(panel: Panel) -> float:
    return 1.1 + _ROW * max(len(rows), 2) if (rows := _rows(panel)) else _HEIGHT


def _floats(values: Any) -> Any:
    return np.array([math.nan if v is None or abs(v) > 1e300 else v for v in values], dtype=float)


def _draw(axes: Axes, panel: Panel, palette: Palette) -> None:
    axes.set(
        title=_text(panel.title, 46),
        xlabel=_text(panel.x_label, 50),
        ylabel=_text(panel.y_label, 36),
    )
    if rows := _rows(panel):
        _draw_rows(axes, rows, palette)
    for trace in panel.traces:
        _draw_trace(axes, trace, palette[trace.name], panel)
    xs = np.concatenate([_floats(trace.x) for trace in panel.traces] or [[]])
    if panel.log_x and (xs > 0).any() and (xs == 0).any():
        axes.set_xscale("symlog", linthresh=xs[xs > 0].min())
        axes.set_xticks(np.unique(xs))
        axes.set_xlim(left=-0.3 * xs[xs > 0].min())
    elif panel.log_x:
        axes.set_xscale("log")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=bool((xs % 1 == 0).all())))
    if panel.log_y:
        axes.set_yscale("log")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    if panel.square:
        axes.set_aspect("equal", adjustable="datalim")


def _draw_rows(axes: Axes, rows: Sequence[Trace], palette: Palette) -> None:
    places, colours = np.arange(len(rows)), [palette[trace.name].colour for trace in rows]
    if rows[0].kind == "bar":
        value, low, high = (
            _floats(getattr(t, key)[0] for t in rows) for key in ("x", "low", "high")
        )
        axes.barh(places, value, 0.7, color=colours)
        for place, end, number in zip(places, np.fmax(value, high), value, strict=True):
            axes.text(
                end, int(place), f" {number_text(number)}", va="center", fontsize=7, bbox=_BACKING
            )
    else:
        low, first, median, third, high = np.percentile(
            [t.x for t in rows], range(0, 101, 25), axis=1
        )
        axes.barh(places, third - first, 0.7, first, color=colours, edgecolor=colours)
        axes.plot(
            median, places, "o", color="white", markeredgecolor="#222222", markersize=4, zorder=3
        )
        axes.use_sticky_edges = False
    axes.hlines(places, low, high, color="#222222", linewidth=0.8)
    labels = [one_line(trace.name) for trace in rows]
    axes.set_yticks(
        places, [_text(n if len(n) < 25 else f"{n[:12]}…{n[-11:]}", 24) for n in labels], fontsize=8
    )
    axes.set_ylim(len(rows) - 0.4, -0.6)


def _draw_trace(axes: Axes, trace: Trace, look: Look, panel: Panel) -> None:
    style: dict[str, Any] = {"color": look.colour, "zorder": look.layer}
    if trace.kind in ("bar", "box"):
        return
    x, y = _floats(trace.x), _floats(trace.y)
    if trace.kind == "level":
        (axes.axvline if len(x) else axes.axhline)(
            [*x, *y][0], linestyle=look.dashes, linewidth=1, **style
        )
    elif trace.kind == "line":
        marker = look.marker if len(x) <= 30 else ""
        axes.plot(
            x, y, linestyle=look.dashes, linewidth=1.2, marker=marker, markersize=3.5, **style
        )
    elif trace.kind == "marked":
        axes.plot(x, y, linestyle="", marker=look.marker or "o", markersize=7, **style)
    else:
        kept = slice(None, None, len(x) // _POINTS + 1)
        if trace.shade is not None:
            style = {"c": _floats(trace.shade)[kept], "cmap": "viridis"}
        size = float(np.clip(8000 / max(len(x), 1), 2, 14))
        dots = axes.scatter(
            x[kept],
            y[kept],
            size,
            marker=look.marker or "o",
            linewidths=0,
            rasterized=len(x) > 500,
            **style,
        )
        if trace.shade is not None:
            axes.figure.colorbar(dots, label=_text(panel.shade_label, 36))
    if trace.low is not None and look is not OTHERS:
        axes.vlines(x, _floats(trace.low), _floats(trace.high), linewidth=0.9, **style)
