"""Putting rows in order of time, and checking that the times are even."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from retrobench._data.clocks import Clock
from retrobench._data.options import ReadOptions, say
from retrobench._data.table import RawTable, Rows
from retrobench._data.timeline import DAY, Timeline, Times, Unit
from retrobench._errors import InputError
from retrobench._numbers.types import Floats

_AS_THEY_STAND = f"to take the rows as they stand, say {say(time='none')}"
_JITTER = 0.1
"""The share by which a step may differ from the usual one. Months differ by less."""


@dataclass(frozen=True)
class Ordering:
    """What the times say of the rows."""

    order: Rows
    timeline: Timeline | None = None
    slots: NDArray[np.intp] | None = None
    """If some times are absent: where each row falls among all the times."""


@dataclass(frozen=True)
class _Spacing:
    """One reading of the times, in order and measured in one unit."""

    times: Times
    order: Rows
    unit: Unit
    step: float
    counts: Floats
    """For each row but the last, the usual steps to the next; NaN if it is no whole number."""

    @property
    def faults(self) -> int:
        return int(np.count_nonzero(self.counts != 1))


def ordering(
    clock: Clock, options: ReadOptions, table: RawTable, row_of: Callable[[int], int]
) -> Ordering:
    """Refuses times that are unreadable, repeated or uneven; absent ones too, unless allowed.

    `row_of` gives the table's row for each of the clock's times.
    """

    def place(index: int) -> str:
        return table.place(row_of(index))

    if (unread := pd.isna(clock.readings[0]) | _infinite(clock.readings[0])).any():
        row = int(unread.argmax())
        advice = _AS_THEY_STAND
        if row and unread[row:].all() and table.lines is not None:
            advice = f"if the table ends above it, say {say(last_line=table.line(row_of(row - 1)))}"
        raise InputError(f"{place(row)}: {clock} gives no time that can be read; {advice}")
    if len(clock.readings[0]) < 3:
        return Ordering(_order(_seconds(clock.readings[0])))
    spacings = (each for times in clock.readings for each in _spacings(times))
    best = min(spacings, key=lambda spacing: (spacing.faults, not isinstance(spacing.order, slice)))
    if options.time == ["order"]:
        return Ordering(best.order)
    _refuse_a_doubtful_order(clock, best, place)
    timeline = Timeline(clock, best.times, best.step, best.unit)
    if not best.faults:
        return Ordering(best.order, timeline)
    only_absent = bool((best.counts >= 1).all())
    if only_absent and options.missing in ("interpolate", "previous", "drop"):
        return Ordering(best.order, timeline, np.r_[0, best.counts.cumsum()].astype(np.intp))
    at = int((best.counts != 1).argmax() if only_absent else (~(best.counts >= 1)).argmax())
    before, after = (_text(best.times[i]) for i in (at, at + 1))
    where = f"{place(np.arange(len(best.times))[best.order][at + 1])}: in {clock}"
    if only_absent:
        raise InputError(
            f"{where}, {best.counts[at] - 1:,.0f} time(s) are absent between {before} and {after} "
            f"({best.counts.sum() - len(best.counts):,.0f} in all); say {say(missing='drop')} to "
            f"take the rows as consecutive, or {say(missing='interpolate')} to fill the gaps"
        )
    cause = f"{after} is repeated"
    if best.counts[at] != 0:
        cause = f"the times are uneven: {after} follows {before}, and the usual step is {timeline}"
    raise InputError(f"{where}, {cause}; to take the rows as consecutive, say {say(time='order')}")


def _refuse_a_doubtful_order(clock: Clock, best: _Spacing, place: Callable[[int], str]) -> None:
    if isinstance(best.order, slice) and best.order == slice(None):
        return
    if clock.only_counts or (best.faults and not isinstance(best.order, slice)):
        rows = np.arange(len(best.times))[best.order]
        row = int((np.diff(np.argsort(rows)) < 0).argmax()) + 1
        repeats = ", and some are repeated" * bool((best.counts == 0).any())
        raise InputError(
            f"{place(row)}: the times in {clock} go backwards{repeats}; to sort the rows by "
            f"them, say {say(time='order')}; {_AS_THEY_STAND}"
        )


def _infinite(times: Times) -> NDArray[np.bool_] | bool:
    return not isinstance(times, pd.DatetimeIndex) and np.isinf(times)


def _text(time: object) -> str:
    return str(time).removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else f"{time:.12g}"


def _seconds(times: Times) -> Floats:
    """From the first time, for dates."""
    if isinstance(times, pd.DatetimeIndex):
        return (times - times[0]).to_numpy() / np.timedelta64(1, "s")
    return times


def _order(ticks: Floats) -> Rows:
    if (ticks[1:] >= ticks[:-1]).all():
        return slice(None)
    return (
        slice(None, None, -1) if (ticks[1:] <= ticks[:-1]).all() else np.argsort(ticks, stable=True)
    )


def _spacings(times: Times) -> list[_Spacing]:
    """The times measured in each unit in which they might be even."""
    order = _order(_seconds(times))
    times = times[order]
    if not isinstance(times, pd.DatetimeIndex):
        return [_Spacing(times, order, "", *_counted(times))]
    plain = _Spacing(times, order, "second", *_counted(_seconds(times)))
    if plain.step < 0.9 * DAY:
        return [plain]
    # Two hours keep a midnight on its day, whichever way a clock was changed.
    local = times.tz_localize(None) + pd.Timedelta(hours=2 if times.tz else 0)
    days = local.to_numpy().astype("datetime64[D]")
    if plain.step < 1.1 * DAY and np.is_busday(days).all() and plain.faults:
        working = np.busday_count(days[0], days).astype(float)
        return [plain, _Spacing(times, order, "working day", *_counted(working))]
    if plain.step > 28.5 * DAY and (
        plain.faults or len(set(local.day)) == 1 or np.ptp(np.diff(days))
    ):
        months = days.astype("datetime64[M]").astype(float)
        return [_Spacing(times, order, "month", *_counted(months)), plain]
    return [plain]


def _counted(ticks: Floats) -> tuple[float, Floats]:
    """The usual step of rising times, and how many of them lie between neighbours."""
    steps = np.diff(ticks)
    some = steps[:: len(steps) // 100_000 * 2 + 1]
    if not (some > 0).any():
        return 1.0, np.where(steps > 0, np.nan, 0)
    mean = float(ticks[-1] - ticks[0]) / len(steps)
    if _rounded_but_even(ticks, steps, mean):
        return mean, np.ones(len(steps), np.float32)
    usual = float(np.quantile(some[some > 0], 0.5, method="lower"))
    usual = float(some[abs(some - usual) <= 2 * _JITTER * usual].mean())
    steps /= usual
    counts = np.rint(steps)
    counts[(abs(steps - counts) > _JITTER) | ((counts == 0) & (steps > 0))] = np.nan
    if (counts == 1).all():  # small differences must not add up, as when the rate is changed
        drift = abs(ticks - np.linspace(ticks[0], ticks[-1], len(ticks))) / mean
        if drift.max() > max(0.5, 0.002 * len(ticks)):
            counts[min(int(drift.argmax()), len(counts) - 1)] = np.nan
    return usual, counts


def _rounded_but_even(ticks: Floats, steps: Floats, mean: float) -> bool:
    """Whether the steps differ only because the times were written with few digits."""
    least, spread = float(steps.min()), float(np.ptp(steps))
    if spread <= 1e-9 * mean:
        return True
    digit = 10.0 ** np.round(np.log10(spread))
    if abs(spread / digit - 1) > 1e-3 or least < 1.5 * digit:
        return False
    return bool(abs(ticks - np.linspace(ticks[0], ticks[-1], len(ticks))).max() <= 1.001 * digit)
