"""Forecasting a user's own series."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from retrobench import _limits
from retrobench._analysis.charts import Chart, Panel, Trace
from retrobench._api.arguments import PluginFiles, listed
from retrobench._api.sources import Given, given_series
from retrobench._data.timeline import time_texts
from retrobench._errors import InputError, summary
from retrobench._numbers.types import Floats
from retrobench._plugins import registry
from retrobench._plugins.resolving import spec_from
from retrobench._render.printable import Plottable
from retrobench._table import NO_VALUE, Table
from retrobench._tracks.forecast.outlook import RELIABILITY, SHORTEST_TESTED, Outlook, outlook_of
from retrobench._tracks.forecast.question import SHORTEST_HISTORY
from retrobench._validation import Settings, Whole, validated

_PANELS = 6
_BARS = 60


class _Options(Settings):
    steps: Annotated[Whole, Field(ge=1, le=_limits.STEPS)]
    tolerance: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    seed: Annotated[Whole, Field(ge=0)]


class Forecast(Plottable):
    """The next values of a series. Print it, `render` it, `plot` it or take it `to_pandas`.

    Attributes:
        values: The forecast, steps × d.
        trusted: How many of the first steps the back-test supports.
        errors: Steps × d: the error that 90% of the back-test's forecasts stayed within, or NaN
            at a step that was not tested.
        columns: The name of each column.
        times: The data's times, continued; or the steps, from 1, if it has no even times.
    """

    def __init__(self, given: Given, method: str, outlook: Outlook, tolerance: float) -> None:
        self._given, self._method, self._test = given, method, outlook.test
        self._tolerance, (steps, width) = tolerance, outlook.values.shape
        self.values: Floats = outlook.values
        self.trusted: int = outlook.test.trusted if outlook.test else 0
        self.errors: Floats = np.full((steps, width), np.nan)
        if outlook.test:
            self.errors[: len(outlook.test.errors)] = outlook.test.errors
        timeline = given.samples.timeline if given.samples else None
        self.times: pd.Index[Any] = pd.RangeIndex(1, steps + 1)
        self._clock: dict[str, list[object]] = {"step": list(self.times)}
        if timeline:
            self.times = timeline.following(steps)
            self._clock = timeline.as_columns(self.times)
        names = given.samples.columns if given.samples else [None] * width
        unnamed = ["value"] if width == 1 else [f"x{position}" for position in range(width)]
        own = _distinct([name or other for name, other in zip(names, unnamed, strict=True)])
        # The data's own columns keep their names.
        self.columns: list[str] = own
        *clock, self._mark = _distinct([*own, *self._clock, "trusted"])[width:]
        self._clock = dict(zip(clock, self._clock.values(), strict=True))
        self.times.name = clock[0] if len(clock) == 1 else "time"

    def to_pandas(self) -> pd.DataFrame:
        """The values and the column `trusted`, with `times` as the index."""
        frame = pd.DataFrame(self.values, self.times, self.columns)
        frame[self._mark] = np.arange(len(frame)) < self.trusted
        return frame

    def records(self) -> list[dict[str, Any]]:
        return [
            {name: times[step] for name, times in self._clock.items()}
            | dict(zip(self.columns, row, strict=True))
            | {self._mark: step < self.trusted}
            for step, row in enumerate(self.values.tolist())
        ]

    def tables(self) -> list[Table]:
        # Enough digits to show a ten-thousandth of each column's range.
        ranges = np.ptp(self._given.series.values, axis=0)
        sizes = abs(self._given.series.values).max(axis=0)
        digits = 5 + np.log10(np.divide(sizes, ranges, np.ones_like(sizes), where=ranges > 0))
        rows = []
        for step, (values, errors) in enumerate(zip(self.values, self.errors, strict=True)):
            row = [str(times[step]) for times in self._clock.values()]
            for value, error, kept in zip(values, errors, digits, strict=True):
                row += [
                    f"{value:z.{round(kept)}g}",
                    NO_VALUE if np.isnan(error) else f"{error:.2g}",
                ]
            rows.append([*row, "yes" if step < self.trusted else "no"])
        headers = [
            *self._clock,
            *(text for name in self.columns for text in (name, "±")),
            "trusted",
        ]
        return [Table(self._title, headers, rows, len(self._clock), self._notes())]

    def chart(self) -> Chart:
        panels = [self._panel(column) for column in range(min(len(self.columns), _PANELS))]
        trust = self.advice.partition(":")[0].rstrip(".")
        return Chart("forecast", f"{trust} ({self._title})", "", panels)

    @property
    def _title(self) -> str:
        return f"{self._given.label}, forecast by {self._method}"

    @property
    def advice(self) -> str:
        """One sentence on how many steps to trust, and why no more."""
        steps = len(self.values)
        if not self._test:
            return f"Trust no step: a back-test needs {SHORTEST_TESTED} samples."
        if self.trusted == steps:
            return f"Trust all {steps} step(s)."
        trusted = f"the first {self.trusted} of {steps} steps" if self.trusted else "no step"
        return f"Trust {trusted}: at step {self.trusted + 1}, {self._test.limit}."

    def _notes(self) -> list[str]:
        if not (test := self._test):
            return [self.advice]
        right = f"within {100 * self._tolerance:g}% of the range"
        return [
            self.advice,
            f"The back-test made {test.origins} forecasts in the last {test.held_back:,} samples, "
            f"from a fit to the earlier ones. A step is trusted while {RELIABILITY:.0%} of them "
            f"are still {'the right symbol' if self._given.series.alphabet else right}. "
            f"± is the error that {RELIABILITY:.0%} of them stayed within.",
        ]

    def _panel(self, column: int) -> Panel:
        steps = len(self.values)
        past = self._given.series.values[-max(50, 2 * steps) :, column]
        x, y = np.arange(steps + 1), np.r_[past[-1], self.values[:, column]]
        errors = np.r_[0, self.errors[:, column]]
        errors[x % (steps // _BARS + 1) > 0] = np.nan
        traces = [Trace("line", "data", np.arange(1 - len(past), 1), past)]
        if self.trusted < steps:
            traces.append(Trace("line", "not trusted", x[self.trusted :], y[self.trusted :]))
        if self.trusted:
            kept = slice(self.trusted + 1)
            low, high = (y - errors)[kept], (y + errors)[kept]
            traces.append(Trace("line", "trusted", x[kept], y[kept], low, high))
        timeline = self._given.samples.timeline if self._given.samples else None
        last = time_texts(timeline.times[-1:])[0] if timeline else "the last sample"
        return Panel("", f"steps after {last}", self.columns[column], traces)


def forecast(
    series: object,
    steps: int,
    *,
    method: object = "auto",
    column: int | str | Sequence[int | str] | None = None,
    tolerance: float = 0.1,
    seed: int = 0,
    plugins: PluginFiles = (),
    **reading: object,
) -> Forecast:
    """Forecasts the next values of a series, and says from a back-test how many to trust.

    Args:
        series: The path of a data file, an array (time × d), a pandas Series or DataFrame, a
            series plugin or a map.
        steps: How many values to forecast.
        method: A forecaster: a name such as "arima(order=[2, 0, 2])", a class or a function.
        column: Of data: a heading or a position from 0, or a list of them.
        tolerance: The error that a trusted step may have, as a share of its column's range.
        seed: The seed of the forecaster's random numbers.
        plugins: Python files that offer plugins which are not installed.
        **reading: For data, any other of `ReadOptions`, such as `time` and `missing`.
    """
    whole_steps = int(steps) if isinstance(steps, np.integer) else steps
    validated(_Options, {"steps": whole_steps, "tolerance": tolerance, "seed": seed})
    with registry.with_files(listed(plugins)):
        spec = spec_from("forecaster", method)
        given = given_series(series, reading | {"column": column})
        length, width = given.series.values.shape
        if length < SHORTEST_HISTORY:
            raise InputError(
                f"{given.label} has {length} samples, and it takes at least {SHORTEST_HISTORY}"
            )
        if steps * width > _limits.SERIES_VALUES // 10:
            raise InputError(f"steps × columns may be at most {_limits.SERIES_VALUES // 10:,}")
        try:
            outlook = outlook_of(given.series, spec.build, whole_steps, tolerance, seed)
        except Exception as error:
            cause = summary(error)
            raise InputError(f"{spec.label} cannot forecast {given.label}: {cause}") from error
    return Forecast(given, spec.label, outlook, tolerance)


def _distinct(names: list[str]) -> list[str]:
    """A name that is taken gets an underscore."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)
