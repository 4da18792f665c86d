"""Where the table is in a text file: its heading and its first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retrobench._data.cells import STYLES, Kind, kind_of
from retrobench._data.lines import ONE_COLUMN, Line, fields
from retrobench._data.options import ReadOptions, say
from retrobench._data.table import folded
from retrobench._errors import InputError

Pattern = tuple[tuple[int, Kind], ...]
"""Where a row has numbers and dates."""
_TIMES = {"t", "time", "date", "timestamp", "year", "month", "day"}
_VALUES = ("number", "date")
_UNIT = re.compile(r"[(\[].*|:?-+:?")
"""A unit in brackets, or a dash for none, or the rule under a heading."""


@dataclass(frozen=True)
class Row:
    line: Line
    cells: list[str]
    kinds: tuple[Kind, ...]

    @classmethod
    def of(cls, line: Line, separator: str) -> "Row":
        cells = fields(line, separator)
        return cls(line, cells, tuple(map(kind_of, cells)))

    @property
    def pattern(self) -> Pattern:
        return tuple((i, kind) for i, kind in enumerate(self.kinds) if kind in _VALUES)


@dataclass(frozen=True)
class Layout:
    names: list[str | None]
    """One for each column."""
    sample: list[Row]
    """The first rows of data."""

    def cells(self, position: int) -> list[str]:
        return [row.cells[position] if position < len(row.cells) else "" for row in self.sample]


def layout_of(head: Sequence[Line], separator: str, options: ReadOptions) -> Layout:
    """From the first lines of a file."""
    rows = [row for line in head if (row := Row.of(line, separator)).cells]
    written = [row for row in rows if not row.line.is_comment]
    if not any("number" in row.kinds for row in written):
        raise InputError("it has no numbers")
    if options.header is None:
        start = _first_data(written, separator, options)
    else:
        start = int(options.header)
    if not (sample := written[start:]):
        raise InputError("it has no numbers below its heading")
    width = Counter(len(row.cells) for row in sample).most_common(1)[0][0]
    above = written[:start] or [r for r in rows if r.line.number == sample[0].line.number - 1]
    names: list[str | None] = [*_heading(above, sample, width, separator, options)]
    if width == 1 and start:  # an empty cell under the heading is a missing sample
        between = range(above[-1].line.number, sample[0].line.number)
        gaps = [line for line in head if line.number in between and line.text.strip() == '""']
        sample = [Row.of(line, separator) for line in gaps] + sample
    return Layout(names + [None] * (width - len(names)), sample)


def _first_data(rows: Sequence[Row], separator: str, options: ReadOptions) -> int:
    """How many rows are titles and headings. A row with a gap or a stray word is data."""
    patterns = [row.pattern for row in rows if "number" in row.kinds]
    usual = Counter(patterns[len(patterns) // 4 :]).most_common(1)[0][0]
    steady = next(i for i, row in enumerate(rows) if row.pattern == usual)
    width = len(rows[steady].cells)
    # A line such as "rate, 1000" above a heading belongs to the title, whatever it looks like.
    words = [i for i, row in enumerate(rows[:-1]) if not row.pattern and "text" in row.kinds]
    headings = [i for i in words if len(rows[i].cells) >= width > 1 and i < max(steady, 1)]
    if late := [i for i in words if steady < i < 30 and _is_full_heading(rows, i, steady)]:
        headings = late
    start = headings[-1] + 1 if headings else 0
    while not _could_be_data(rows[start], usual, width, separator) and start < len(rows) - 1:
        start += 1
    titled = bool(start) and len(rows[start - 1].cells) >= width
    return start + _numbers_are_names(rows[start:], usual, titled, options)


def _is_full_heading(rows: Sequence[Row], index: int, steady: int) -> bool:
    """Whether a row of words heads the table, although rows like data stand above it."""
    labelled = all(row.kinds[0] == "text" for row in rows[steady:index])
    return labelled and len(rows[index].cells) == len(rows[index + 1].cells) > 1


def _could_be_data(row: Row, usual: Pattern, width: int, separator: str) -> bool:
    if all(kind == "gap" for kind in row.kinds):
        return any(cell.strip("-") for cell in row.cells) or (width == 1 and row.cells == ["-"])
    if separator == ONE_COLUMN:  # "about 0.5" is a spoilt sample, and "Run 7" a title
        return row.kinds == ("number",) or bool(
            re.fullmatch(r"(\w+ )?-?\d+[.,]\d+( ?\S+)?", row.cells[0])
        )
    if separator == " " and len(row.cells) != width:
        return "text" not in row.kinds or any(re.fullmatch(r"-?\d+[.,]\d+", c) for c in row.cells)
    return bool(set(row.pattern) & set(usual))


def _numbers_are_names(
    rows: Sequence[Row], usual: Pattern, titled: bool, options: ReadOptions
) -> bool:
    """Whether a first row that holds numbers is a heading. Refuses it if that cannot be told.

    `titled` says that a line above could be the heading, so that it takes more to doubt this one.
    """
    first, *rest = rows
    asked = {folded(key) for key in options.column or () if isinstance(key, str)}
    if asked and asked <= set(map(folded, first.cells)):
        return True
    numbers = {i: first.cells[i] for i, kind in first.pattern if kind == "number"}
    if not numbers or "date" in first.kinds or any(cell[0] == "-" for cell in numbers.values()):
        return False
    below = {i: [r.cells[i] for r in rest if r.kinds[i : i + 1] == ("number",)] for i in numbers}
    whole = all(cell.isdigit() for cell in numbers.values())
    odd = all(_unlike(cell, below[i], titled) for i, cell in numbers.items())
    leading = first.cells[usual[0][0]] if usual[0][0] < len(first.cells) else ""
    if usual[0][0] not in numbers and (not leading or kind_of(leading) == "text"):
        # A word or a blank stands above the times, as in "date,2023" and in pandas' ",0".
        start = int(next(iter(numbers.values()))) if whole else -1
        named = folded(leading) in _TIMES if titled else leading or _starts_labels(start)
        if odd or (whole and named):
            return True
        doubtful = not titled and bool(leading)
    else:
        distinct = len(set(numbers.values())) == len(numbers)
        doubtful = distinct and odd and (whole or not titled)
        doubtful |= whole and not titled and _are_labels(numbers, below)
    if not doubtful:
        return False
    skip = {"skip": first.line.number - 1} if first.line.number > 1 else {}
    raise InputError(
        f"line {first.line.number}: {first.line.text.strip()[:60]!r} could be a heading or a "
        f"sample; say {say(**skip, header=True)} or {say(**skip, header=False)}"
    )


def _are_labels(numbers: dict[int, str], below: dict[int, list[str]]) -> bool:
    """Whether whole numbers count up from 0 or from a year, and the first is no running index."""
    start, *others = map(int, numbers.values())
    counting = others == list(range(start + 1, start + len(numbers)))
    running = next(iter(below.values()))[:2] == [str(start + 1), str(start + 2)]
    return bool(others) and counting and _starts_labels(start) and not running


def _starts_labels(number: int) -> bool:
    return number == 0 or 1900 < number < 2100


def _unlike(cell: str, below: Sequence[str], titled: bool) -> bool:
    """Whether a number differs from those below it, in its size or in how it is written."""
    if len(below) < 8:
        return False
    style = max(STYLES[:4], key=lambda style: sum(map(style.fits, below[:20])))
    decimals = {len(each.partition(style.decimal)[2]) for each in below}
    if cell.isdigit() and 0 not in decimals and len(decimals) == 1:
        return True
    value, values = style.value(cell), style.values(below)
    known = np.unique(values[np.isfinite(values)])
    if titled or len(known) < 3:
        return False
    beyond, span = max(known[0] - value, value - known[-1]), known[-1] - known[0]
    steps = abs(np.diff(values[:20]))
    if cell == "0":  # what pandas writes above a column with no name
        continues = abs(values[0]) < 1.5 * steps[:2].max() and steps.max() < span / 3
        return bool(0 not in decimals or (beyond > 3 * span / len(known) and not continues))
    return bool(beyond > 2 * span and abs(value - values[0]) > 3 * steps.max())


def _heading(
    above: Sequence[Row], sample: Sequence[Row], width: int, separator: str, options: ReadOptions
) -> list[str]:
    """Of the rows above the data, the last with a name for each column; units are no names."""
    if separator == " " and "date" in sample[0].kinds[1:2] and above:
        # A date and its time of day are two fields here, and may have one name.
        first, *others = above[-1].cells
        if len(others) == width - 2:
            return [first, "", *others]
    exact = separator == " " or any(row.line.is_comment for row in above)
    full = [r for r in above if len(r.cells) == width or (len(r.cells) > width and not exact)]
    if not full and above and not above[-1].line.is_comment:
        return _short_heading(above[-1], sample[0], separator)
    asked = {folded(key) for key in options.column or () if isinstance(key, str)}
    full = [row for row in full if asked <= set(map(folded, row.cells))] or full
    if not full or options.header is False:
        return []
    heading = max(reversed(full[-3:]), key=_likeness_to_a_heading)
    if width == 1 and heading is not above[-1] and not _UNIT.fullmatch(above[-1].cells[0]):
        raise InputError(
            f"line {above[-1].line.number}: {above[-1].cells[0]!r} is not a finite number; "
            f"if it is no sample, say {say(skip=above[-1].line.number, column=0)}"
        )
    return heading.cells


def _likeness_to_a_heading(row: Row) -> tuple[int, bool]:
    names = [folded(cell) for cell in row.cells if cell and not _UNIT.fullmatch(cell)]
    return len(names), not _TIMES.isdisjoint(names)


def _short_heading(row: Row, data: Row, separator: str) -> list[str]:
    """A line with fewer fields than the data is a title, R's heading, or a sign of stray commas."""
    names_a_time = not _TIMES.isdisjoint(map(folded, row.cells))
    if len(row.cells) == len(data.cells) - 1 and data.line.text[0] == '"' and not names_a_time:
        return ["", *row.cells]  # R gives its row names no heading
    if names_a_time and separator == "," and len(row.cells) > 1:
        raise InputError(
            f"line {data.line.number} has {len(data.cells)} fields under {len(row.cells)} "
            "headings; if its numbers hold commas, save it with semicolons between the fields; "
            f"if line {row.line.number} is no heading, say {say(skip=row.line.number)}"
        )
    return []
