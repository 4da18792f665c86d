"""From a table to a series: which columns and rows, in what order, with nothing missing."""

import contextlib
import re
from dataclasses import dataclass, field

import numpy as np

from retrobench._data import clocks, missing
from retrobench._data.cells import STYLES, WITH_A_SIGN
from retrobench._data.clocks import Clock
from retrobench._data.options import ReadOptions, say
from retrobench._data.ordering import Ordering, ordering
from retrobench._data.table import Column, RawTable, Rows, check_size, check_upright, listing
from retrobench._data.timeline import Timeline
from retrobench._errors import InputError
from retrobench._numbers.types import Floats

_MENDING = ("interpolate", "previous", "drop")
_MEND = f"say {say(missing='interpolate')} to fill it in, or {say(missing='drop')} to close up"


@dataclass(frozen=True)
class Samples:
    """A series that was read from a file, an array or a pandas object.

    Args:
        values: Finite numbers, time × d, oldest first.
        columns: The heading of each column, or None where there is none.
        summary: One line on what was taken: how many samples, which columns, which lines.
        timeline: The samples' times, if the data gives even ones.
    """

    values: Floats
    columns: tuple[str | None, ...]
    summary: str
    timeline: Timeline | None = field(default=None, repr=False)


def samples_of(table: RawTable, options: ReadOptions) -> Samples:
    check_upright(table.length, len(table.chosen or table.columns))
    rows = _filled_rows(table)
    clock, columns = _roles(table, rows, options)
    check_size(table.length * len(columns))
    _refuse_strays(table, columns)
    if options.time == ["none"]:
        clock = None
    if not (clock and len(clock.readings[0]) >= 3) and not _only_spacing(table, options):
        rows, clock = slice(table.length), clock if isinstance(rows, slice) else None
    values = np.column_stack([column.numbers[rows] for column in columns])

    def row_of(index: int) -> int:
        return index if isinstance(rows, slice) else int(rows[index])

    for column, own in zip(columns, values.T, strict=True):
        if fault := _blank_missing(own, options):
            raise _missing_error(table, column, row_of(fault[0]), fault[1], len(columns) > 1)
    order = ordering(clock, options, table, row_of) if clock else Ordering(slice(None))
    values, mended, ends_early = _mended(values[order.order], order, options)
    summary = _summary(table, columns, len(values), clock, order, mended)
    names = tuple(column.name or None for column in columns)
    timeline = order.timeline and order.timeline.without_last(ends_early)
    return Samples(np.ascontiguousarray(values), names, summary, timeline)


def _filled_rows(table: RawTable) -> Rows:
    if table.empty is None or not table.empty[: table.length].any():
        return slice(table.length)
    return np.flatnonzero(~table.empty)


def _only_spacing(table: RawTable, options: ReadOptions) -> bool:
    """Whether empty rows are no samples: the user says so, or one follows every line."""
    if table.empty is None or options.missing == "none":
        return True
    empty = table.empty[: table.length]
    return table.length > 8 and bool(empty[1::2].all() and not empty[::2].any())


def _roles(table: RawTable, rows: Rows, options: ReadOptions) -> tuple[Clock | None, list[Column]]:
    """The clock, if there is one, and the columns of the series."""
    numeric = [c for c in table.columns if c.position >= 0 and _has_numbers(c)]
    named = [*(table.chosen or ()), *(table.times or ())]
    free = [column for column in table.columns if column not in named]
    clock, of_time = clocks.clocks_among(free, rows)
    columns = table.chosen or [c for c in numeric if c in free and c not in of_time]
    if not columns and numeric and numeric[-1] in free:
        columns = numeric[-1:]  # a series may itself be a ramp
        clock, _ = clocks.clocks_among([c for c in free if c not in columns], rows)
    if not columns:
        raise InputError("it has no column of numbers but its times")
    if table.times:
        clock = clocks.clock_of(table.times, rows)
    for column in free if (not clock or clock.only_counts) and not options.time else ():
        if clocks.is_unreadable_time(column):
            raise InputError(
                f"{table.place(0)}: the times in column {column} cannot be read; write them like "
                f"2024-01-31 or, to take the rows as they stand, say {say(time='none')}"
            )
    if not table.chosen and len(columns) > 1:
        _refuse_a_possible_clock(columns, rows)
    return clock, columns


def _has_numbers(column: Column) -> bool:
    if column.content == "nothing":
        return bool(np.isfinite(column.numbers).any())
    return column.content == "numbers"


def _refuse_a_possible_clock(columns: list[Column], rows: Rows) -> None:
    for column in columns:
        if clocks.only_one_way(column.numbers[rows]):
            others = [other.name or other.position for other in columns if other is not column]
            way = "rises" if column.numbers[0] < column.numbers[rows][-1] else "falls"
            raise InputError(
                f"column {column} only {way}, like a time or an index; choose the series, as in "
                f"{say(column=others[:8] if others[1:] else others[0])}"
            )


def _refuse_strays(table: RawTable, columns: list[Column]) -> None:
    """A cell that is neither a number nor a gap is never passed over unasked."""
    strays = [(*column.first_stray, column) for column in columns if column.first_stray]
    if not strays:
        return
    row, text, column = min(strays, key=lambda stray: stray[0])
    if WITH_A_SIGN.fullmatch(text):
        advice = "save the numbers without their currency or percent sign, or choose `column`"
    elif not np.isfinite(column.numbers).any() and len(table.columns) + len(table.passed_over) > 1:
        advice = "if this column is not the series, choose another with `column`"
    elif style := next((style for style in STYLES if style.fits(text)), None):
        advice = f"the other numbers have other marks; if all are like this, say {style.advice}"
    elif re.fullmatch(r"\([\d.,]+\)|[\d.,]+-", text):
        advice = "save negative numbers with a minus sign in front"
    elif row and table.lines is not None and not np.isfinite(column.numbers[row:]).any():
        advice = f"if the table ends above it, say {say(last_line=table.line(row - 1))}"
    else:
        both = say(missing_code=text[:60], missing="interpolate")
        advice = f"mend it or, if it marks a missing sample, say {both}"
    raise InputError(f"{table.place(row)}: {text[:60]!r} is not a finite number; {advice}")


def _blank_missing(values: Floats, options: ReadOptions) -> tuple[int, float | None] | None:
    """Puts NaN for each code. If that is not allowed, gives the first missing row and its code."""
    codes = []
    for code in options.missing_code or ():
        with contextlib.suppress(ValueError):
            codes.append(float(code))
    # A code that was saved in single precision is no longer the number that was typed.
    lacking = ~np.isfinite(values) | np.isin(values, [*codes, *np.array(codes, "f4").tolist()])
    if options.missing != "none" and not codes:
        lacking |= np.isin(values, missing.suspected_codes(values))
    if lacking.any() and options.missing not in _MENDING:
        row = int(lacking.argmax())
        return row, float(values[row]) if np.isfinite(values[row]) and not codes else None
    values[lacking] = np.nan
    return None


def _missing_error(
    table: RawTable, column: Column, row: int, code: float | None, one_of_several: bool
) -> InputError:
    where = f"{table.place(row)}{f', column {column}' * one_of_several}"
    if code is not None:
        return InputError(
            f"{where}: {code:.10g} lies far outside the other values, like a code for a missing "
            f"one; {_MEND}; if it is a real value, say {say(missing='none')}"
        )
    if table.empty is not None and table.empty[row]:
        return InputError(
            f"{where}: a value is missing, as the {table.line_word.split()[-1]} is blank; {_MEND}; "
            f"if it is only spacing, say {say(missing='none')}"
        )
    text = column.first_gap[1] if column.first_gap and column.first_gap[0] == row else ""
    cause = f"{text!r} is not a finite number, so a value" if text else "a value"
    return InputError(f"{where}: {cause} is missing; {_MEND}")


def _mended(values: Floats, order: Ordering, options: ReadOptions) -> tuple[Floats, str, int]:
    """The values with nothing missing, what was done, and how many rows were cut off the end."""
    whole = np.asarray(np.isfinite(values).all(axis=1))
    if whole.all() and order.slots is None:
        return values, "", 0
    if not whole.any():
        raise InputError("no row has a value in every column; choose the series with `column`")
    first, cut = int(whole.argmax()), int(whole[::-1].argmax())
    if options.missing == "drop":
        absent = 0 if order.slots is None else order.slots[-1] + 1 - len(values)
        return values[whole], f"closed up {np.count_nonzero(~whole) + absent:,} missing", cut
    kept = slice(first, len(values) - cut)
    slots = (np.arange(len(values)) if order.slots is None else order.slots)[kept]
    length = int(slots[-1] - slots[0]) + 1
    if (count := length - np.count_nonzero(whole)) > length / 2:
        raise InputError(
            f"{count:,} of its {length:,} samples are missing, which is too many to fill in; "
            f"to close up, say {say(missing='drop')}"
        )
    check_size(length * values.shape[1])
    spread = np.full((length, values.shape[1]), np.nan)
    spread[slots - slots[0]] = values[kept]
    done = f"filled in {count:,} missing ({options.missing})"
    ends = f" and left out {first + cut:,} at the ends" * bool(first + cut)
    return missing.filled(spread, options.missing), done + ends, cut


def _summary(
    table: RawTable,
    columns: list[Column],
    length: int,
    clock: Clock | None,
    order: Ordering,
    mended: str,
) -> str:
    span = f"{table.line_word}s {table.line(0)} to {table.line(table.length - 1)}"
    parts = [f"{length:,} samples of column{'s' * (len(columns) > 1)} {listing(columns)}, {span}"]
    if clock:
        parts.append(f"times from {clock}" + (f", {order.timeline} apart" * bool(order.timeline)))
    if not isinstance(order.order, slice):
        parts.append("sorted by time")
    elif order.order.step:
        parts.append("reversed to put the oldest first")
    used = [*columns, *(clock.columns if clock else ())]
    unused = [c for c in table.columns if c not in used and c.content != "nothing"]
    if not table.chosen and (unused or table.passed_over):
        parts.append(f"left out {listing([*unused, *table.passed_over])}")
    return "; ".join(filter(None, [*parts, mended]))
