"""Drawing one panel of a chart on matplotlib's axes."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import NDArray

from retrobench._analysis.charts import Panel, Trace
from retrobench._render.labels import halved, shortened, tick_text, wrapped
from retrobench._render.palette import INK, OTHERS, Palette
from retrobench._table import number_text

Floats = NDArray[np.floating[Any]]

ROW_FONT = 8
METHOD_ID = "method-"
"""An artist of the method at place 3 has an id that begins with `method-3-`."""
_ROW_NAME = 34
_POINTS = 4000
_MARKED_POINTS = 30
_NAMED_TICKS = 12


def own_rows(panel: Panel) -> list[Trace]:
    """The traces that take a row each."""
    return [trace for trace in panel.traces if trace.kind in ("bar", "box")]


def row_names(panel: Panel) -> list[str]:
    if panel.rows:
        return [halved(name, _ROW_NAME + 3) for name in shortened(panel.rows, 2 * _ROW_NAME)]
    return shortened([trace.name for trace in own_rows(panel)], _ROW_NAME)


def row_values(panel: Panel) -> list[str]:
    return [
        trace.text or (number_text(trace.x[0]) if trace.kind == "bar" else "")
        for trace in own_rows(panel)
    ]


class Painter:
    """Draws panels, and gives each artist of a method an id by which a page can find it."""

    def __init__(self, palette: Palette) -> None:
        self._palette, self._serial = palette, itertools.count()

    def draw(self, axes: Axes, panel: Panel) -> None:
        axes.set(xlabel=wrapped(panel.x_label, 50, 1), ylabel=wrapped(panel.y_label, 36, 2))
        for trace in panel.traces:
            if trace.kind == "level":
                self._level(axes, trace, panel)
            elif panel.rows:
                self._strip(axes, trace)
            elif trace.kind == "points":
                self._scatter(axes, trace, panel)
            elif trace.kind in ("line", "marked"):
                self._series(axes, trace, _floats(trace.x), _floats(trace.y))
        if names := row_names(panel):
            self._rows(axes, panel, names)
        _scale(axes, panel)

    def _id(self, name: str) -> str | None:
        place = self._palette.places.get(name)
        return None if place is None else f"{METHOD_ID}{place}-{next(self._serial)}"

    def _line(self, axes: Axes, name: str, x: Any, y: Any, **style: Any) -> None:
        look = self._palette[name]
        usual: dict[str, Any] = {"color": look.colour, "zorder": look.layer, "gid": self._id(name)}
        axes.add_line(Line2D(x, y, **usual | style))

    def _rows(self, axes: Axes, panel: Panel, names: Sequence[str]) -> None:
        """Names on the left and values on the right, both clear of all that is drawn."""
        traces = own_rows(panel)
        style: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "size": ROW_FONT}
        for row, name in enumerate(names):
            gid = self._id(traces[row].name) if traces else None
            middle = "center" if "\n" in name else "center_baseline"
            axes.text(-0.025, row, name, ha="right", va=middle, linespacing=1, gid=gid, **style)
        for row, (trace, value) in enumerate(zip(traces, row_values(panel), strict=True)):
            axes.text(1.03, row, value, va="center_baseline", gid=self._id(trace.name), **style)
            self._span(axes, trace, row)
        for row in range(0, len(panel.rows), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#F1F1F1", linewidth=0, zorder=0)
        axes.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        axes.spines["left"].set_visible(False)

    def _span(self, axes: Axes, trace: Trace, row: int) -> None:
        """A bar or a box, with its whisker."""
        values = _floats(trace.x)
        if not len(values) or np.isnan(values).any():
            return
        if trace.kind == "bar":
            left, right = 0.0, values[0]
            ends = [_floats(end or [None])[0] for end in (trace.low, trace.high)]
        else:
            low, left, median, right, high = np.percentile(values, range(0, 101, 25))
            ends = [low, high]
            dot = {"marker": "o", "ms": 3.5, "mfc": "white", "mec": INK, "mew": 0.8, "zorder": 5}
            self._line(axes, trace.name, [median], [row], **dot)
        colour = self._palette[trace.name].colour
        box = Rectangle((left, row - 0.33), right - left, 0.66, color=colour, linewidth=1)
        box.set(fill=not any(trace.hollow), gid=self._id(trace.name))
        axes.add_artist(box)
        axes.update_datalim([(left, row), (right, row)])
        self._line(axes, trace.name, ends, [row, row], color=INK, linewidth=0.8, zorder=4)

    def _level(self, axes: Axes, trace: Trace, panel: Panel) -> None:
        look, x = self._palette[trace.name], _floats(trace.x)
        style: dict[str, Any] = {"linestyle": look.dashes, "linewidth": 1, "zorder": 1.5}
        if panel.rows:
            rows = np.arange(len(x))
            self._line(axes, trace.name, _apart(x, x), _apart(rows - 0.5, rows + 0.5), **style)
        elif np.isfinite(value := [*x, *_floats(trace.y)][0]):
            (axes.axvline if len(x) else axes.axhline)(value, color=look.colour, **style)

    def _strip(self, axes: Axes, trace: Trace) -> None:
        """Coloured marks sit at different heights in the row, so that equal values all show."""
        place = self._palette.places.get(trace.name, 0)
        lift = 0 if self._palette[trace.name] is OTHERS else (0, -0.17, 0.17, -0.3, 0.3)[place % 5]
        self._series(axes, trace, _floats(trace.x), np.arange(len(trace.x)) + lift, size=4.5)

    def _series(self, axes: Axes, trace: Trace, x: Floats, y: Floats, size: float = 6.5) -> None:
        """A line or marks, with intervals. A point that is less than a measurement is hollow."""
        look, is_line = self._palette[trace.name], trace.kind == "line"
        hollow = np.array(trace.hollow if len(trace.hollow) else [False] * len(x), dtype=bool)
        size = (3.8 if is_line else size) * (0.7 if look is OTHERS else 1)
        marker = "o" if not is_line and not look.marker else look.marker
        marks = {"marker": marker if len(x) <= _MARKED_POINTS or not is_line else "", "ms": size}
        line = {"linestyle": look.dashes if is_line else "", "lw": 0.8 if look is OTHERS else 1.3}
        solid = (~hollow).tolist() if hollow.any() else None
        self._line(axes, trace.name, x, y, markevery=solid, **line, **marks)
        if hollow.any():
            open_marks = {"marker": marker, "ms": size + 0.7, "mfc": "white", "linestyle": ""}
            self._line(axes, trace.name, x[hollow], y[hollow], **open_marks)
        if trace.low is not None and look is not OTHERS:
            ends = _apart(_floats(trace.low), _floats(trace.high))
            self._line(axes, trace.name, _apart(x, x), ends, linewidth=0.9)

    def _scatter(self, axes: Axes, trace: Trace, panel: Panel) -> None:
        look, kept = self._palette[trace.name], slice(None, None, len(trace.x) // _POINTS + 1)
        x, y = _floats(trace.x[kept]), _floats(trace.y[kept])
        style: dict[str, Any] = {"color": look.colour, "zorder": look.layer}
        if trace.shade is not None:
            style = {"c": _floats(trace.shade[kept]), "cmap": "viridis"}
        style |= {"marker": look.marker or "o", "linewidths": 0, "gid": self._id(trace.name)}
        size = float(np.clip(8000 / max(len(trace.x), 1), 2, 14))
        dots = axes.scatter(x, y, size, rasterized=len(x) > 500, **style)
        if trace.shade is not None:
            scale = axes.inset_axes((1.04, 0, 0.04, 1))
            axes.figure.colorbar(dots, cax=scale, label=wrapped(panel.shade_label, 36, 1))


def _scale(axes: Axes, panel: Panel) -> None:
    xs = np.unique(np.concatenate([_floats(trace.x) for trace in panel.traces] or [np.empty(0)]))
    xs = xs[~np.isnan(xs)]
    if panel.log_x and (xs > 0).any() and (xs == 0).any():
        axes.set_xscale("symlog", linthresh=xs[xs > 0].min(), linscale=1.5)
    elif panel.log_x:
        axes.set_xscale("log")
    if panel.log_y:
        axes.set_yscale("log")
    axes.autoscale_view()
    if panel.x_names:
        shown = range(len(panel.x_names))[:: -math.ceil(len(panel.x_names) / _NAMED_TICKS)]
        names = shortened(panel.x_names, 12)
        axes.set_xticks(shown, [names[i] for i in shown], rotation=45, ha="right")
        axes.set_xlim(-0.5, len(names) - 0.5)
    elif panel.log_x:
        _number_log_axis(axes.xaxis, xs if (xs == 0).any() else None)
    elif 1 < len(xs) <= 6 and all(trace.kind == "line" for trace in panel.traces):
        axes.xaxis.set_major_locator(FixedLocator(xs.tolist()))
    else:
        axes.xaxis.set_major_locator(
            MaxNLocator(6, steps=[1, 2, 2.5, 5, 10], integer=bool((xs % 1 == 0).all()))
        )
    if panel.log_y:
        _number_log_axis(axes.yaxis)
    if panel.square:
        axes.set_aspect("equal", adjustable="datalim")


def _number_log_axis(axis: Axis, ticks: Floats | None = None) -> None:
    """At least two numbers, however short the axis is."""
    low, high = axis.get_view_interval()
    if ticks is not None:
        axis.set_major_locator(FixedLocator(ticks.tolist(), nbins=7))
    elif high < 10 * low:
        axis.set_major_locator(MaxNLocator(4))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 3) if high < 500 * low else (1,), numticks=7))
    axis.set_major_formatter(FuncFormatter(tick_text))
    axis.set_minor_locator(NullLocator())


def _floats(values: Iterable[float | None]) -> Floats:
    """With NaN for what cannot be drawn."""
    return np.array([math.nan if v is None or abs(v) > 1e300 else v for v in values], dtype=float)


def _apart(starts: Floats, ends: Floats) -> Floats:
    """One coordinate of separate segments, as one line with gaps."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()
