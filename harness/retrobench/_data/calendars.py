"""Dates that are spread over columns, such as a year and a month."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from retrobench._data.table import Column, Rows
from retrobench._numbers.types import Floats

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
GLANCE = 1000
"""Rows that are enough to see that a column is no clock."""
FEWEST_UNNAMED = 9
"""Rows that it takes to know a clock by its values alone."""


def part_named(column: Column) -> str | None:
    name = column.words
    return next(
        (part for part, (names, *_) in _CALENDAR.items() if re.fullmatch(names, name)), None
    )


def all_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def calendar_parts(columns: Sequence[Column], rows: Rows) -> dict[str, Column]:
    """By their headings or, after a column of years that repeat, by their values."""

    def holds(part: str, column: Column) -> bool:
        if column.content not in ("numbers", "text"):
            return False
        values = column.numbers[rows]
        if not all_whole(np.nan_to_num(values[:GLANCE])):
            return False
        values, (_, least, greatest) = values[np.isfinite(values)], _CALENDAR[part]
        return bool(
            len(values) and all_whole(values) and least <= values.min() <= values.max() <= greatest
        )

    parts = {p: c for c in reversed(columns) if (p := part_named(c)) and holds(p, c)}
    if not parts.keys() & {"hour"}:  # "min" and "sec" alone are more likely something else
        parts = {part: c for part, c in parts.items() if part not in ("minute", "second")}
    for year, *following in (columns[start : start + 5] for start in range(min(2, len(columns)))):
        if "month" in parts or not following or not holds("year", year):
            continue
        years = year.numbers[rows]
        repeats = (np.diff(years) == 0).mean() > 0.5 if len(years) >= FEWEST_UNNAMED else False
        if repeats and 1500 <= np.nanmin(years) <= np.nanmax(years) <= 2200:
            found = {"year": year}
            for part, column in zip(("month", "day", "hour", "minute"), following, strict=False):
                same = np.all([np.diff(c.numbers[rows]) == 0 for c in found.values()], axis=0)
                if same.mean() < 0.4 or part_named(column) or not holds(part, column):
                    break
                is_quarter = part == "month" and np.nanmax(column.numbers[rows]) == 4
                found["quarter" if is_quarter and np.ptp(years) else part] = column
            parts = found | parts if len(found) > 1 else parts
    if "year" in parts and np.nanmin(parts["year"].numbers[rows]) < 1000:
        del parts["year"]  # years that are counted from the start of a study
    return parts


def needed_parts(parts: dict[str, Column]) -> dict[str, Column]:
    """The parts that make up a date, without those that only say it again."""
    ways = (("month", "day"), ("day_of_year",), ("week",), ("month",), ("quarter",), ())
    within_year = next(way for way in ways if parts.keys() >= set(way))
    kept = ("year", *within_year, "hour", "minute", "second")
    return {part: parts[part] for part in kept if part in parts}


def days_from(parts: dict[str, Floats]) -> pd.DatetimeIndex:
    if "week" in parts:  # ISO weeks, the first of which holds the 4th of January
        fourth = dates_from(parts["year"], 1, 4)
        return fourth + pd.to_timedelta(7 * (parts["week"] - 1) - fourth.day_of_week, unit="D")
    month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts.get("month", 1)
    return dates_from(parts["year"], month, parts.get("day", 1))


def dates_from(year: Floats, month: Floats | int, day: Floats | int) -> pd.DatetimeIndex:
    fields = pd.DataFrame({"year": year, "month": month, "day": day})
    return pd.DatetimeIndex(pd.to_datetime(fields, errors="coerce"))
