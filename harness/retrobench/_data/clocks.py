"""Which columns tell the time: dates, calendar columns, times in numbers, and indexes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from retrobench._data.calendars import (
    FEWEST_UNNAMED,
    GLANCE,
    all_whole,
    calendar_parts,
    dates_from,
    days_from,
    needed_parts,
    part_named,
)
from retrobench._data.table import Column, Rows
from retrobench._errors import InputError
from retrobench._numbers.types import Floats

_TIME = re.compile(
    r"(t|ts|ds|.*\b(date|time|datetime|timestamp|stamp|epoch|datum|zeit|fecha|temps|elapsed|period|"
    r"seconds|secs?|minutes|hours|days|weeks|months|years|m?jd|ms))\b.*"
)
_INDEX = re.compile(r"|unnamed \d+|i|k|n|no|nr|id|idx|index|row|obs|step|sample|frame|iter(ation)?")
_SECONDS = {"day_of_year": 86_400, "hour": 3600, "minute": 60, "second": 1}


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
    if column.content in ("dates", "times of day") or part_named(column):
        return True
    if column.content != "numbers":
        return bool(_TIME.fullmatch(column.words))
    known = sample[np.isfinite(sample)]
    named = _TIME.fullmatch(column.words) or _INDEX.fullmatch(column.words)
    return bool(named or _mostly_one_way(known) or (column.position < 6 and all_whole(known)))


def clocks_among(columns: Sequence[Column], rows: Rows) -> tuple[Clock | None, list[Column]]:
    """The best clock, and every column that tells the time or counts the rows."""
    numeric = [column for column in columns if column.content == "numbers"]
    parts = calendar_parts(columns, rows)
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
    parts = {part_named(c) or part: c for c, part in zip(others, order, strict=False)}
    return _calendar_clock(written, parts, rows)


def only_one_way(values: Floats) -> bool:
    """Whether the values only rise, or only fall."""
    steps = np.diff(values)
    return len(values) >= FEWEST_UNNAMED and bool((steps > 0).all() or (steps < 0).all())


def is_unreadable_time(column: Column) -> bool:
    """Whether its heading says that a column of text holds the times."""
    named = re.fullmatch(r"date|time|datetime|date time|timestamp", column.words)
    return column.content == "text" and bool(named)


def _is_named_time(column: Column) -> bool:
    return bool(_TIME.fullmatch(column.words) or part_named(column))


def _mostly_one_way(values: Floats) -> bool:
    steps = np.diff(values)
    rises, falls = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    # One step in ten may go the other way, and one in any case if there are four or more.
    return bool(max(rises, falls) > min(0.9 * (rises + falls), max(rises + falls - 2, 1)))


def _mostly_even(values: Floats) -> bool:
    steps = np.diff(values[:100_000])
    usual = np.median(steps) if len(steps) else 0
    return bool(usual and (abs(steps - usual) < 1e-3 * abs(usual)).mean() > 0.8)


def _runs_like_time(values: Floats) -> bool:
    """A column T may be a temperature. Times run one way, or are even once they are sorted."""
    known = values[np.isfinite(values)]
    steps = np.diff(known[:GLANCE])
    smooth = len(steps) > 20 and not _mostly_even(np.unique(known[:GLANCE]))
    if smooth and not ((steps >= 0).mean() > 0.99 or (steps <= 0).mean() > 0.99):
        return False
    return _mostly_one_way(known) or (len(known) > 8 and _mostly_even(np.sort(known)))


def _counts_rows(column: Column, values: Floats) -> bool:
    if column.name is None or _INDEX.fullmatch(column.words) is None:
        first = values[:GLANCE]
        if not _mostly_one_way(first[np.isfinite(first)]):
            return False
    known = values[np.isfinite(values)]
    if column.name is not None and _INDEX.fullmatch(column.words):
        if column.name == "" or column.words.startswith("unnamed"):
            return column.position <= 0 or _mostly_even(known)
        return all_whole(known) and _runs_like_time(known) and _mostly_even(np.sort(known))
    if column.name is None and column.position == 0 and len(known) >= FEWEST_UNNAMED:
        return only_one_way(known) or _mostly_even(known)
    steps = np.diff(known)
    one_way = len(known) >= FEWEST_UNNAMED and not ((steps > 0).any() and (steps < 0).any())
    return one_way and _mostly_even(known)


def _numeric_clock(column: Column, rows: Rows) -> Clock:
    """Whole numbers such as 20240131 and 202401, and a spreadsheet's days, are dates."""
    values = column.numbers[rows]
    readings: list[pd.DatetimeIndex | Floats] = [values]
    if all_whole(values):
        low, high = values.min(), values.max()
        if low >= 1500_01 and high <= 2200_12:
            readings.append(dates_from(values // 100, values % 100, 1))
        elif low >= 1500_01_01 and high <= 2200_12_31:
            readings.append(dates_from(values // 10_000, values // 100 % 100, values % 100))
        elif low >= 10_000 and high <= 80_000 and "date" in column.words:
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
        parts = needed_parts(parts)
        if len(parts) == 1 and not of_day:
            return _numeric_clock(parts["year"], rows)
        days = [days_from({part: column.numbers[rows] for part, column in parts.items()})]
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
