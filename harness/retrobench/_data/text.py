"""Tables in text. pandas splits the fields and parses the numbers, a block of lines at a time."""

import io
import itertools
import re
import warnings
from collections.abc import Iterator
from typing import Any, TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from retrobench._data import clocks
from retrobench._data.cells import number_style
from retrobench._data.layout import Layout, layout_of
from retrobench._data.lines import ONE_COLUMN, Block, Line, blocks, fields
from retrobench._data.options import ReadOptions, say
from retrobench._data.separator import separator_of
from retrobench._data.table import Column, RawTable, check_size, named_times, position_of
from retrobench._errors import InputError

_HEAD_LINES, _HEAD_CHARACTERS = 1000, 200_000
"""How much of a file its layout is judged by."""
_SHORTEST_ROW_VECTOR = 8
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
"""Before 3.1, pandas loses a number's last digit unless it is asked not to."""
_TOTAL = re.compile(r"(?i)(grand |sub)?(total|sum|summe|gesamt|mean|average|count)s?:?")


def read_text(stream: TextIO, options: ReadOptions, line_word: str = "line") -> RawTable:
    following = blocks(stream, options)
    opening = next(following, Block(1, ""))
    if row := _row_vector(opening, options):
        return _read_along(row, options, line_word)
    head = _head(opening)
    separator = separator_of(head, options)
    layout = layout_of(head, separator, options)
    reader = _Reader(layout, separator, options, line_word)
    for block in itertools.chain([opening.from_line(layout.sample[0].line.number)], following):
        reader.read(block)
    return reader.table()


def _head(block: Block) -> list[Line]:
    """The first lines. A long run of comments does not count."""
    head, count, size = [], 0, 0
    for line in block.lines():
        head.append(line)
        if not line.is_comment:
            count, size = count + 1, size + len(line.text)
        if count >= _HEAD_LINES or (size > _HEAD_CHARACTERS and count > 20):
            break
    return head


def _row_vector(block: Block, options: ReadOptions) -> Line | None:
    """A file's only line of data, if it is a whole series, with each sample on a line."""
    lines = (line for line in block.lines() if not line.is_comment and line.text.strip())
    few = list(itertools.islice(lines, 3))
    has_a_name = len(few) == 2 and len(few[0].text) < len(few[1].text) / 8
    if len(few) != 1 and not has_a_name:
        return None
    number, text = few[-1].number, few[-1].text.strip(" []")
    separator = separator_of([Line(number, text[:1000])], options)
    text = re.sub(r"\s+" if separator == " " else re.escape(separator), "\n", text.strip())
    return Line(number, text) if text.count("\n") >= _SHORTEST_ROW_VECTOR else None


def _read_along(row: Line, options: ReadOptions, line_word: str) -> RawTable:
    down = {"separator": ONE_COLUMN, "skip": 0, "last_line": None}
    word = f"{line_word} {row.number}, field"
    return read_text(io.StringIO(row.text), options.model_copy(update=down), word)


class _Reader:
    """Fills the columns that are wanted from one block after another."""

    def __init__(self, layout: Layout, separator: str, options: ReadOptions, word: str) -> None:
        self._separator, self._options, self._word = separator, options, word
        self._width = len(layout.names)
        every = [Column.like(name, i, layout.cells(i)) for i, name in enumerate(layout.names)]
        self._chosen = [every[position_of(key, layout.names)] for key in options.column or ()]
        self._times = [every[position_of(key, layout.names)] for key in named_times(options)]
        for column in self._chosen:
            column.content = "numbers"
        numeric = dict.fromkeys(self._chosen + [c for c in every if c.content == "numbers"])
        places = [f"{word} {row.line.number}" for row in layout.sample]
        samples = [layout.cells(column.position) for column in numeric]
        self._style = number_style(samples, places, options, separator, len(self._chosen))
        self._columns = [c for c in every if self._is_wanted(c, layout.cells(c.position))]
        self._text = [str(c) for c in every if c.content == "text" and c not in self._columns]
        self._lines: list[NDArray[np.int32]] = []
        self._empty: list[NDArray[np.bool_]] = []
        self._last: Block | None = None

    def _is_wanted(self, column: Column, sample: list[str]) -> bool:
        if column in self._chosen + self._times or (
            column.content == "numbers" and not self._chosen
        ):
            return True
        if column.content == "nothing" and column.name and not self._chosen:
            return True  # its numbers may begin further down
        return clocks.might_tell_time(column, self._style.values(sample))

    def read(self, block: Block) -> None:
        numbers = block.first + np.arange(block.text.count("\n"), dtype=np.int32)
        may_have_comments = any(mark in block.text for mark in "#%`")
        frame = None if may_have_comments else self._split(block.text, len(numbers))
        if frame is None:
            if not (lines := list(self._data_lines(block))):
                return
            numbers = np.array([line.number for line in lines], np.int32)
            frame = self._split("\n".join(line.text for line in lines), len(lines))
            frame = self._split_line_by_line(lines) if frame is None else frame
        self._lines.append(numbers)
        self._empty.append(frame.isna().all(axis=1).to_numpy())
        self._last = self._last if self._empty[-1].all() else block
        # Up to six columns may turn out to be a calendar, and no part of the series.
        least_columns = len(self._chosen) or max(1, len(self._columns) - 6)
        check_size(sum(map(len, self._lines)) * least_columns)
        for column in self._columns:
            cells = frame[column.position]
            if cells.dtype == float:
                column.add_numbers(cells.to_numpy())
            else:
                column.add_text(cells, self._style, self._options)

    def table(self) -> RawTable:
        lines, empty = np.concatenate(self._lines), np.concatenate(self._empty)
        length = len(empty) - int(empty[::-1].argmin())
        self._refuse_a_total(int(lines[length - 1]))
        chosen, times = self._chosen or None, self._times or None
        return RawTable(self._columns, chosen, times, length, lines, empty, self._word, self._text)

    def _split(self, text: str, count: int) -> pd.DataFrame | None:
        """With the wanted numbers parsed or, failing that, as text. None if a line is amiss."""
        wanted = {column.position for column in self._columns if column.content == "numbers"}
        for numeric in (wanted, set()):
            frame = self._parsed(text, numeric)
            if frame is not None and len(frame) != count:
                break
            if frame is not None and self._is_regular(frame):
                return frame
        return None

    def _parsed(self, text: str, numeric: set[int]) -> pd.DataFrame | None:
        try:
            with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
                return pd.read_csv(
                    io.BytesIO(text.encode()),
                    sep=r"\s+" if self._separator == " " else self._separator,
                    names=range(self._width + 1),  # the spare field shows a line that is too long
                    index_col=False,
                    dtype={i: float if i in numeric else object for i in range(self._width)}
                    | {self._width: float},
                    decimal=self._style.decimal,
                    skipinitialspace=True,
                    keep_default_na=False,
                    na_values=[""],
                    **_EXACT,
                )
        except (ValueError, pd.errors.ParserWarning):
            return None

    def _is_regular(self, frame: pd.DataFrame) -> bool:
        """Whether every line has the fields that it should, and every wanted number is finite."""
        numbers = frame.iloc[:, : self._width].select_dtypes(float).to_numpy()
        surplus = frame[self._width].notna().any()
        short = self._separator == " " and frame[self._width - 1].isna().any()
        return bool(np.isfinite(numbers).all() and not surplus and not short)

    def _data_lines(self, block: Block) -> Iterator[Line]:
        """Blank lines count only in a single column, where they may be missing samples."""
        for line in block.lines():
            if line.text.strip() and not line.is_comment:
                yield line
            elif self._width == 1 and not line.is_comment:
                yield Line(line.number, '""')

    def _split_line_by_line(self, lines: list[Line]) -> pd.DataFrame:
        """Slow, but it can name a line that has too many fields or too few."""
        rows = [fields(line, self._separator) for line in lines]
        for line, row in zip(lines, rows, strict=True):
            # With blanks between the fields there is no telling which one a short line lacks.
            if len(row) > self._width or (self._separator == " " and 0 < len(row) < self._width):
                raise InputError(
                    f"{self._word} {line.number} has {len(row)} fields, where the others have "
                    f"{self._width}; mend it or, if the table ends above it, say "
                    f"{say(last_line=line.number - 1)}"
                )
        padded = (
            [cell or None for cell in row] + [None] * (self._width - len(row)) for row in rows
        )
        return pd.DataFrame(padded, dtype=object)

    def _refuse_a_total(self, number: int) -> None:
        assert self._last
        for cell in fields(next(self._last.from_line(number).lines()), self._separator):
            if _TOTAL.fullmatch(cell):
                raise InputError(
                    f"{self._word} {number}: the row {cell!r} is no sample; "
                    f"say {say(last_line=number - 1)}"
                )
