"""Even times, and the times that follow them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from retrobench._data.clocks import Clock
from retrobench._errors import InputError
from retrobench._numbers.types import Floats

Times = pd.DatetimeIndex | Floats
Unit = Literal["", "second", "working day", "month"]
DAY = 86_400


@dataclass(frozen=True)
class Timeline:
    """Even times."""

    clock: Clock
    times: Times
    """Of the rows, in order."""
    step: float
    unit: Unit

    def __str__(self) -> str:
        size, unit = self.step, str(self.unit)
        if unit == "second":
            sizes = {"day": DAY, "hour": 3600, "minute": 60, "second": size}
            unit = next(name for name, seconds in sizes.items() if size % seconds == 0)
            size = size if unit == "second" else size / sizes[unit]
        return f"{size:.6g} {unit}{'s' * bool(unit and size != 1)}".strip()

    def without_last(self, count: int) -> "Timeline":
        return replace(self, times=self.times[: len(self.times) - count])

    def following(self, steps: int) -> "pd.Index[float] | pd.DatetimeIndex":
        """The times that come after the last."""
        ahead = np.arange(1, steps + 1)
        if not isinstance(self.times, pd.DatetimeIndex):
            times = self.times[-1] + self.step * ahead
            times = times.round(9 - int(np.floor(np.log10(self.step))))
            whole = (times == np.rint(times)).all() and abs(times).max() < 2**62
            return pd.Index(times.astype(np.int64) if whole else times)
        last, step = self.times[-1], self._offset(self.times)
        try:
            return pd.DatetimeIndex([last + step * count for count in ahead.tolist()])
        except (OverflowError, ValueError):
            raise InputError(f"{steps:,} steps of {self} run past the calendar's end") from None

    def as_columns(self, times: "pd.Index[float] | pd.DatetimeIndex") -> dict[str, list[object]]:
        """Some times under the headings of the clock's own columns."""
        if self.clock.parts:
            dates = pd.DatetimeIndex(times)
            return {
                column.name or part: _part(dates, part, weekly="week" in self.clock.parts)
                for part, column in self.clock.parts.items()
            }
        name = " ".join(filter(None, (column.name for column in self.clock.columns)))
        return {name or ("index" if self.clock.only_counts else "time"): time_texts(times)}

    def _offset(self, times: pd.DatetimeIndex) -> pd.offsets.BaseOffset | pd.Timedelta:
        count, offsets = round(self.step), pd.offsets
        if self.unit == "working day":
            return offsets.BDay(count)
        if self.unit == "month":
            anchors = (offsets.MonthEnd, offsets.MonthBegin, offsets.BMonthEnd, offsets.BMonthBegin)
            for anchor in anchors:
                if all(map(anchor().is_on_offset, times[-24:])):
                    return anchor(count)
            return pd.DateOffset(months=count)
        if self.step % DAY == 0:  # the same time of day, across a change to summer time
            return pd.DateOffset(days=count // DAY)
        return pd.Timedelta(microseconds=round(self.step * 1e6))


def time_texts(times: "Times | pd.Index[float]") -> list[object]:
    """Dates as ISO 8601 text, without a time of day if they have none. Numbers stay numbers."""
    if isinstance(times, pd.DatetimeIndex):
        return list(map(str, times.date if (times == times.normalize()).all() else times))
    return [int(time) if time == int(time) else float(time) for time in times]


def _part(dates: pd.DatetimeIndex, part: str, weekly: bool) -> list[object]:
    if weekly and part in ("year", "week"):
        return list(map(int, dates.isocalendar()[part]))
    return list(map(int, getattr(dates, part)))
