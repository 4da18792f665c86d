"""Which columns tell the time: dates, calendar columns, times in numbers, and indexes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from retrobench._data.table import Column, folded
from retrobench._errors import InputError
from retrobench._maps.dynamics import Floats

Rows = slice | NDArray[np.intp]

_TIME = re.compile(
    r"(t|ts|ds|.*\b(date|time|datetime|timestamp|stamp|epoch|datum|zeit|fecha|temps|elapsed|period|"
    r"seconds|secs?|minutes|hours|days|weeks|months|years|m?jd|ms))\b.*"
)
_INDEX = re.compile(r"|unnamed \d+|i|k|n|no|nr|id|idx|index|row|obs|step|sample|frame|iter(ation)?")
_CALENDAR = {
    "year": ("year|yr|yyyy|jahr", 1, 9999),
    "quarter": ("quarter|qtr", 1, 4),
    "month": ("month|mon|mo|mm|monat", 1, 12),
    "week": ("week|wk", 0, 53),
    "day_of_year": ("doy|dayofyear|day of year|yday", 1, 366),
    "day": ("day|dd|dy|tag", 1, 31),
    "weekday": ("weekday|dow|dayofweek|day of week", 0, 7),
    "hour": ("hour|hr|hh", 0, 24),
    "minute": ("minute|min", 0, 59),
    "second": ("second|sec|ss", 0, 59),
}
"""For each part of a date, by its name in pandas: its headings, and its least and greatest."""
_SECONDS = {"day_of_year": 86_400, "hour": 3600, "minute": 60, "second": 1}
_GLANCE = 1000
"""Rows that are enough to see that a column is no clock."""
_FEWEST_UNNAMED = 9
"""Rows that it takes to know a clock by its values alone."""


@dataclass(frozen=True)
class Clock:
    """The times of the rows, in each way that they might be read."""

    columns: Sequence[Column]
    readings: Sequence[pd.DatetimeIndex | Floats]
    parts: dict[str, Column] = field(default_factory=dict)
    """If the times are spread over calendar columns: the column of each part of the date."""
    only_counts: bool = False
    """Whether it may number the rows in some other order than that of time."""

    def __str__(self) -> str:
        return " and ".join(
            str(c) if c.name or c.position < 0 else f"column {c}" for c in self.columns
        )


def might_tell_time(column: Column, sample: Floats) -> bool:
    """Whether a column that was not chosen is worth reading, to judge by its first rows."""
    if column.content in ("dates", "times of day") or _part_named(column):
        return True
    if column.content != "numbers":
        return bool(_TIME.fullmatch(_name(column)))
    known = sample[np.isfinite(sample)]
    named = _TIME.fullmatch(_name(column)) or _INDEX.fullmatch(_name(column))
    return bool(named or _mostly_one_way(known) or (column.position < 6 and _whole(known)))


def clocks_among(columns: Sequence[Column], rows: Rows) -> tuple[Clock | None, list[Column]]:
    """The best clock, and every column that tells the time or counts the rows."""
    numeric = [column for column in columns if column.content == "numbers"]
    parts = _calendar_parts(columns, rows)
    rest = [column for column in numeric if column not in parts.values()]
    times = [c for c in rest if _is_named_time(c) and _runs_like_time(c.numbers[rows])]
    if year := parts.get("year"):  # a decimal year beside the calendar
        times += [c for c in rest if (abs(c.numbers[rows] - year.numbers[rows]) <= 1).all()]
    counts = [c for c in rest if c not in times and _counts_rows(c, c.numbers[rows])]
    written = [column for column in columns if column.content in ("dates", "times of day")]
    found = [*written, *parts.values(), *times, *counts]
    if written or "year" in parts:
        return _calendar_clock(written, parts, rows), found
    if lone := times[:1] or [
        c for c in parts.values() if len(parts) == 1 and only_one_way(c.numbers[rows])
    ]:
        return _numeric_clock(lone[0], rows), found
    if counts:
        return Clock(counts[:1], [counts[0].numbers[rows]], only_counts=True), found
    return None, found


def clock_of(columns: Sequence[Column], rows: Rows) -> Clock:
    """From the columns that the user named. Several are a date's parts, from the year down."""
    written = [column for column in columns if column.content in ("dates", "times of day")]
    if len(columns) == 1 and not written:
        return _numeric_clock(columns[0], rows)
    order = ["year", "month", "day", "hour", "minute", "second"][3 if written else 0 :]
    others = [column for column in columns if column not in written]
    parts = {_part_named(c) or part: c for c, part in zip(others, order, strict=False)}
    return _calendar_clock(written, parts, rows)


def only_one_way(values: Floats) -> bool:
    """Whether the values only rise, or only fall."""
    steps = np.diff(values)
    return len(values) >= _FEWEST_UNNAMED and bool((steps > 0).all() or (steps < 0).all())


def is_unreadable_time(column: Column) -> bool:
    """Whether its heading says that a column of text holds the times."""
    named = re.fullmatch(r"date|time|datetime|date time|timestamp", _name(column))
    return column.content == "text" and bool(named)


def _name(column: Column) -> str:
    return " ".join(
        re.findall(r"[^\W_]+", folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", column.name or "")))
    )


def _is_named_time(column: Column) -> bool:
    return bool(_TIME.fullmatch(_name(column)) or _part_named(column))


def _part_named(column: Column) -> str | None:
    name = _name(column)
    return next(
        (part for part, (names, *_) in _CALENDAR.items() if re.fullmatch(names, name)), None
    )


def _whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def _mostly_one_way(values: Floats) -> bool:
    steps = np.diff(values)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(rises, falls) > min(0.9 * (rises + falls), max(rises + falls - 2, 1)))


def _mostly_even(values: Floats) -> bool:
    steps = np.diff(values[:100_000])
    usual = np.median(steps) if len(steps) else 0
    return bool(usual and (abs(steps - usual) < 1e-3 * abs(usual)).mean() > 0.8)


def _runs_like_time(values: Floats) -> bool:
    """A column T may be a temperature. Times run one way, or are even once they are sorted."""
    known = values[np.isfinite(values)]
    steps = np.diff(known[:_GLANCE])
    smooth = len(steps) > 20 and not _mostly_even(np.unique(known[:_GLANCE]))
    if smooth and not ((steps >= 0).mean() > 0.99 or (steps <= 0).mean() > 0.99):
        return False
    return _mostly_one_way(known) or (len(known) > 8 and _mostly_even(np.sort(known)))


def _counts_rows(column: Column, values: Floats) -> bool:
    if column.name is None or _INDEX.fullmatch(_name(column)) is None:
        first = values[:_GLANCE]
        if not _mostly_one_way(first[np.isfinite(first)]):
            return False
    known = values[np.isfinite(values)]
    if column.name is not None and _INDEX.fullmatch(_name(column)):
        if column.name == "" or _name(column).startswith("unnamed"):
            return column.position <= 0 or _mostly_even(known)
        return _whole(known) and _runs_like_time(known) and _mostly_even(np.sort(known))
    if column.name is None and column.position == 0 and len(known) >= _FEWEST_UNNAMED:
        return only_one_way(known) or _mostly_even(known)
    steps = np.diff(known)
    one_way = len(known) >= _FEWEST_UNNAMED and not ((steps > 0).any() and (steps < 0).any())
    return one_way and _mostly_even(known)


def _calendar_parts(columns: Sequence[Column], rows: Rows) -> dict[str, Column]:
    """By their headings or, after a column of years that repeat, by their values."""

    def holds(part: str, column: Column) -> bool:
        if column.content not in ("numbers", "text"):
            return False
        values = column.numbers[rows]
        if not _whole(np.nan_to_num(values[:_GLANCE])):
            return False
        values, (_, least, greatest) = values[np.isfinite(values)], _CALENDAR[part]
        return bool(
            len(values) and _whole(values) and least <= values.min() <= values.max() <= greatest
        )

    parts = {p: c for c in reversed(columns) if (p := _part_named(c)) and holds(p, c)}
    if not parts.keys() & {"hour"}:  # "min" and "sec" alone are more likely something else
        parts = {part: c for part, c in parts.items() if part not in ("minute", "second")}
    for year, *following in (columns[start : start + 5] for start in range(min(2, len(columns)))):
        if "month" in parts or not following or not holds("year", year):
            continue
        years = year.numbers[rows]
        repeats = (np.diff(years) == 0).mean() > 0.5 if len(years) >= _FEWEST_UNNAMED else False
        if repeats and 1500 <= np.nanmin(years) <= np.nanmax(years) <= 2200:
            found = {"year": year}
            for part, column in zip(("month", "day", "hour", "minute"), following, strict=False):
                same = np.all([np.diff(c.numbers[rows]) == 0 for c in found.values()], axis=0)
                if same.mean() < 0.4 or _part_named(column) or not holds(part, column):
                    break
                is_quarter = part == "month" and np.nanmax(column.numbers[rows]) == 4
                found["quarter" if is_quarter and np.ptp(years) else part] = column
            parts = found | parts if len(found) > 1 else parts
    if "year" in parts and np.nanmin(parts["year"].numbers[rows]) < 1000:
        del parts["year"]  # years that are counted from the start of a study
    return parts


def _numeric_clock(column: Column, rows: Rows) -> Clock:
    """Whole numbers such as 20240131 and 202401, and a spreadsheet's days, are dates."""
    values = column.numbers[rows]
    readings: list[pd.DatetimeIndex | Floats] = [values]
    if _whole(values):
        low, high = values.min(), values.max()
        if low >= 1500_01 and high <= 2200_12:
            readings.append(_dates(values // 100, values % 100, 1))
        elif low >= 1500_01_01 and high <= 2200_12_31:
            readings.append(_dates(values // 10_000, values // 100 % 100, values % 100))
        elif low >= 10_000 and high <= 80_000 and "date" in _name(column):
            readings.append(pd.DatetimeIndex(pd.to_datetime(values, unit="D", origin="1899-12-30")))
    return Clock(
        [column], [each for each in reversed(readings) if each is values or pd.notna(each).all()]
    )


def _calendar_clock(written: Sequence[Column], parts: dict[str, Column], rows: Rows) -> Clock:
    dates = next((column for column in written if column.content == "dates"), None)
    of_day = next((column for column in written if column.content == "times of day"), None)
    seconds: Floats | float = of_day.numbers[rows] if of_day else 0.0
    if dates:
        days = [reading[rows] for reading in dates.readings]
        if (days[0].dropna() != days[0].dropna().normalize()).any() or not days[0].has_duplicates:
            return Clock([dates], days)
        parts = {part: c for part, c in parts.items() if part in ("hour", "minute", "second")}
    elif "year" in parts:
        parts = _enough(parts)
        if len(parts) == 1 and not of_day:
            return _numeric_clock(parts["year"], rows)
        days = [_days({part: column.numbers[rows] for part, column in parts.items()})]
    elif of_day:
        return Clock([of_day], [np.unwrap(of_day.numbers[rows], period=86_400)])
    else:
        raise InputError("`time` needs a column of years, or of dates, among its columns")
    for part, column in parts.items():
        if part in _SECONDS and not (of_day and part != "day_of_year"):
            seconds = seconds + (column.numbers[rows] - (part == "day_of_year")) * _SECONDS[part]
    used = [column for column in (dates, *parts.values(), of_day) if column]
    offset = pd.to_timedelta(np.broadcast_to(seconds, len(days[0])), unit="s")
    return Clock(used, [day + offset for day in days], {} if dates or of_day else parts)


def _enough(parts: dict[str, Column]) -> dict[str, Column]:
    """The parts that make up a date, without those that only say it again."""
    ways = (("month", "day"), ("day_of_year",), ("week",), ("month",), ("quarter",), ())
    within_year = next(way for way in ways if parts.keys() >= set(way))
    kept = ("year", *within_year, "hour", "minute", "second")
    return {part: parts[part] for part in kept if part in parts}


def _days(parts: dict[str, Floats]) -> pd.DatetimeIndex:
    if "week" in parts:  # ISO weeks, the first of which holds the 4th of January
        fourth = _dates(parts["year"], 1, 4)
        return fourth + pd.to_timedelta(7 * (parts["week"] - 1) - fourth.day_of_week, unit="D")
    month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts.get("month", 1)
    return _dates(parts["year"], month, parts.get("day", 1))


def _dates(year: Floats, month: Floats | int, day: Floats | int) -> pd.DatetimeIndex:
    fields = pd.DataFrame({"year": year, "month": month, "day": day})
    return pd.DatetimeIndex(pd.to_datetime(fields, errors="coerce"))
