"""Where the table is in a text file: its separator, its heading and its first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retrobench._data.cells import STYLES, Kind, NumberStyle, allowed_styles, kind_of
from retrobench._data.lines import ONE_COLUMN, Line, fields
from retrobench._data.options import ReadOptions, say
from retrobench._data.table import folded
from retrobench._errors import InputError

_VALUES = ("number", "date")
_UNIT = re.compile(r"[(\[].*")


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
    def pattern(self) -> tuple[tuple[int, Kind], ...]:
        """Where it has numbers and dates."""
        return tuple((i, kind) for i, kind in enumerate(self.kinds) if kind in _VALUES)


@dataclass(frozen=True)
class Layout:
    names: list[str | None]
    """One for each column."""
    sample: list[Row]
    """The first rows of data."""

    def cells(self, position: int) -> list[str]:
        return [row.cells[position] if position < len(row.cells) else "" for row in self.sample]


def separator_of(head: Sequence[Line], options: ReadOptions) -> str:
    """What is between the fields of most lines of data."""
    if options.separator:
        return options.separator
    lines = [line for line in head if not line.is_comment and line.text.strip(',;| \t"')]
    data = [line for line in lines if re.search(r"\d", line.text)]
    data = data[len(data) // 4 :]  # the first may be a title
    texts = [re.sub(r'"[^"]*"', "0", line.text).strip() for line in data]
    for separator in "\t;|":
        if 2 * sum(separator in text for text in texts) > len(texts):
            return " " if separator == "\t" and _aligned_by_blanks(texts) else separator
    if 2 * sum(kind_of(line.text.strip(' \t"')) == "number" for line in data) > len(data):
        return _separator_or_mark(lines, options)
    if 2 * sum("," in text for text in texts) <= len(texts) or options.decimal == ",":
        return " " if not all('",' in line.text or ',"' in line.text for line in data) else ","
    words = [word for text in texts for word in text.split()]
    whole = all(kind_of(word) in _VALUES and "," not in word[0] + word[-1] for word in words)
    return " " if whole and len(words) > len(texts) else ","


def _aligned_by_blanks(texts: Sequence[str]) -> bool:
    """Whether tabs only pad the columns: they come in runs, and every line has as many words."""
    counts = {len(text.split()) for text in texts}
    return len(counts) == 1 and len({text.count("\t") for text in texts}) > 1


def _separator_or_mark(lines: Sequence[Line], options: ReadOptions) -> str:
    """For lines such as 12,5 or 1 234, which are one number or two."""
    numbers = [line for line in lines if kind_of(line.text.strip()) == "number"]
    texts = [line.text.strip() for line in numbers]
    mark = next((mark for mark in " ," if any(mark in text for text in texts)), None)
    if not mark:
        return ONE_COLUMN
    styles = [style for style in allowed_styles(options) if all(map(style.fits, texts))]
    above = [line for line in lines if line.number < numbers[0].number]
    starts_earlier = above and all(kind == "number" for kind in Row.of(above[-1], mark).kinds)
    keys = options.column or []
    if not styles or starts_earlier or len(keys) > 1 or any(key in (1, -1) for key in keys):
        return mark
    if mark in (options.decimal, options.thousands) or any(mark not in text for text in texts):
        return ONE_COLUMN
    if options.decimal and mark == ",":
        return mark
    if above and (mark == "," or len(fields(above[-1], mark)) != 2):
        return mark if len(fields(above[-1], mark)) > 1 else ONE_COLUMN
    if styles[0] == NumberStyle(",") and any(re.search(r",0\d|^-0,", text) for text in texts):
        return ONE_COLUMN
    raise InputError(
        f"line {numbers[0].number}: {texts[0]!r} could be one number or two; "
        f"say {styles[0].advice} for one, or {say(separator=mark)} for two"
    )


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
    has_heading = start and len(rows[start - 1].cells) >= width
    if not has_heading and _numbers_are_names(rows[start], rows[start + 1 :], usual, options):
        return start + 1
    return start


def _is_full_heading(rows: Sequence[Row], index: int, steady: int) -> bool:
    """Whether a row of words heads the table, although rows like data stand above it."""
    labelled = all(row.kinds[0] == "text" for row in rows[steady:index])
    return labelled and len(rows[index].cells) == len(rows[index + 1].cells) > 1


def _could_be_data(row: Row, usual: Sequence[tuple[int, Kind]], width: int, separator: str) -> bool:
    if all(kind == "gap" for kind in row.kinds):
        return True
    if separator == ONE_COLUMN:  # "about 0.5" is a spoilt sample, and "Run 7" a title
        return row.kinds == ("number",) or bool(
            re.fullmatch(r"(\w+ )?-?\d+[.,]\d+( ?\S+)?", row.cells[0])
        )
    if separator == " " and len(row.cells) != width:
        return "text" not in row.kinds or any(re.fullmatch(r"-?\d+[.,]\d+", c) for c in row.cells)
    return bool(set(row.pattern) & set(usual))


def _numbers_are_names(
    first: Row, rest: Sequence[Row], usual: Sequence[tuple[int, Kind]], options: ReadOptions
) -> bool:
    """Whether a first row that holds numbers is a heading. Refuses it if that cannot be told."""
    cells = dict(enumerate(first.cells))
    asked = {folded(key) for key in options.column or () if isinstance(key, str)}
    if asked and asked <= set(map(folded, first.cells)):
        return True
    numbers = {i: cells[i] for i, kind in first.pattern if kind == "number"}
    below = {i: [r.cells[i] for r in rest if r.kinds[i : i + 1] == ("number",)] for i in numbers}
    odd = [_unlike(cell, below[i]) for i, cell in numbers.items()]
    whole = all(cell.isdigit() for cell in numbers.values())
    leading = usual[0][0]
    if leading in cells and leading not in numbers and first.kinds[leading] != "date" and numbers:
        # A word or a blank stands above the times, as in "date,2023" and in pandas' ",0".
        if whole or all(odd):
            return True
    elif not odd or not all(odd) or "date" in first.kinds or len(set(numbers.values())) < len(odd):
        return False
    raise InputError(
        f"line {first.line.number}: {first.line.text.strip()[:60]!r} could be a heading or a "
        f"sample; say {_header_advice(first, True)} or {_header_advice(first, False)}"
    )


def _header_advice(row: Row, header: bool) -> str:
    skip = row.line.number - 1
    return say(skip=skip, header=header) if skip else say(header=header)


def _unlike(cell: str, below: Sequence[str]) -> bool:
    """Whether a number differs from those below it, in its size or in how it is written."""
    if len(below) < 8:
        return False
    style = max(STYLES[:4], key=lambda style: sum(map(style.fits, below[:20])))
    value, values = style.value(cell), style.values(below)
    low, high = np.nanmin(values), np.nanmax(values)
    beyond = max(low - value, value - high)
    leap = abs(value - values[0]) > 3 * abs(np.diff(values[:20])).max()
    decimals = {len(each.partition(style.decimal)[2]) for each in below}
    if cell.isdigit() and 0 not in decimals and (len(decimals) == 1 or leap or value == 0):
        return True
    return bool(leap and low < high and beyond > (0 if cell == "0" else 2 * (high - low)))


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
    if not full and above and len(above[-1].cells) == width - 1 and sample[0].line.text[0] == '"':
        return ["", *above[-1].cells]  # R gives its row names no heading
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
    return len(names), not {"t", "time", "date", "timestamp", "year"}.isdisjoint(names)
