"""A table as it was saved, before anything is known of what its columns mean."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from retrobench import _limits
from retrobench._data import cells
from retrobench._data.cells import NumberStyle
from retrobench._data.options import ColumnKey, ReadOptions
from retrobench._errors import InputError
from retrobench._numbers.types import Floats

Content = Literal["numbers", "dates", "times of day", "text", "nothing"]
Rows = slice | NDArray[np.intp]
Cell = tuple[int, str]
"""A row of the table, from 0, and the text in it."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PARTS_OF_A_YEAR = {
    name: number
    for names in (_MONTHS, ("q1", "q2", "q3", "q4"))
    for number, name in enumerate(names, 1)
}


@dataclass(eq=False)
class Column:
    """One column, which is filled a block of rows at a time so that no text need be kept."""

    name: str | None
    """None if the table has no heading."""
    position: int
    """From 0, or -1 for the index of a pandas object."""
    content: Content
    formats: Sequence[str] = ()
    """For dates: each format that they might be written in."""
    first_gap: Cell | None = None
    first_stray: Cell | None = None
    """The first cell that is neither a gap nor what the column holds."""
    _numbers: bytearray = field(default_factory=bytearray)
    """It grows in place, where a list of blocks would have to be copied."""
    _dates: dict[str, list[pd.DatetimeIndex]] = field(default_factory=dict)

    def __str__(self) -> str:
        if self.name:
            return repr(self.name)
        return "the index" if self.position < 0 else str(self.position)

    @property
    def words(self) -> str:
        """The heading as words in lower case: "time s" for Time_s, TimeS or Time (s)."""
        parted = re.sub("(?<=[a-z])(?=[A-Z])", " ", self.name or "")
        return " ".join(re.findall(r"[^\W_]+", folded(parted)))

    @classmethod
    def like(cls, name: str | None, position: int, sample: Sequence[str]) -> "Column":
        """An empty column, for cells of the kind that most of the sample is."""
        kinds = Counter(kind for cell in sample if (kind := cells.kind_of(cell)) != "gap")
        if not kinds:
            return cls(name, position, "numbers" if any(sample) else "nothing")
        usual = "number" if 2 * kinds["number"] >= kinds.total() else kinds.most_common(1)[0][0]
        if usual == "date":
            first = next(cell for cell in sample if cells.kind_of(cell) == "date")
            if cells.TIME_OF_DAY.fullmatch(first):
                return cls(name, position, "times of day")
            return cls(name, position, "dates", cells.date_formats(first))
        return cls(name, position, "numbers" if usual == "number" else "text")

    @cached_property
    def numbers(self) -> Floats:
        """NaN where a cell has none. Times of day are in seconds, and months' names 1 to 12."""
        return np.frombuffer(self._numbers, np.float64)

    @cached_property
    def readings(self) -> list[pd.DatetimeIndex]:
        """The dates, in each format that reads as many of them as any does."""
        readings = []
        while self._dates:
            blocks = self._dates.pop(next(iter(self._dates)))
            zone = next((block.tz for block in reversed(blocks) if block.tz), None)
            joined = pd.DatetimeIndex(
                np.concatenate([block.to_numpy("M8[us]") for block in blocks])
            )
            readings.append(joined.tz_localize("UTC").tz_convert(zone) if zone else joined)
        fewest = min(np.sum(reading.isna()) for reading in readings)
        return [reading for reading in readings if np.sum(reading.isna()) == fewest]

    def add_numbers(self, numbers: Floats) -> None:
        self._numbers += np.ascontiguousarray(numbers, np.float64).data

    def add_dates(self, dates: pd.DatetimeIndex, format: str = "") -> None:
        self._dates.setdefault(format, []).append(dates.as_unit("us"))

    def add_text(self, texts: "pd.Series[str]", style: NumberStyle, options: ReadOptions) -> None:
        texts = texts.fillna("").str.strip()
        if self.content == "dates":
            for format in self.formats:
                self.add_dates(cells.dates_in(texts, format), format)
        elif self.content == "times of day":
            times = pd.DatetimeIndex(
                pd.to_datetime("2000-01-01 " + texts, format="mixed", errors="coerce")
            )
            seconds = (times - pd.Timestamp("2000-01-01")).total_seconds().to_numpy(float)
            self.add_numbers(np.where(texts != "", seconds, np.nan).astype(float))
        elif self.content == "text":
            self.add_numbers(np.asarray(texts.str[:3].str.lower().map(_PARTS_OF_A_YEAR), float))
        else:
            self._add_written_numbers(texts.tolist(), style, options)

    def _add_written_numbers(
        self, texts: list[str], style: NumberStyle, options: ReadOptions
    ) -> None:
        numbers = style.values(texts)
        for row in np.flatnonzero(~np.isfinite(numbers)).tolist():
            cell = (len(self._numbers) // numbers.itemsize + row, texts[row])
            if cells.GAP.fullmatch(texts[row]) or texts[row] in (options.missing_code or ()):
                self.first_gap = self.first_gap or cell
            else:
                self.first_stray = self.first_stray or cell
        self.add_numbers(numbers)


@dataclass(frozen=True)
class RawTable:
    columns: list[Column]
    """Those that were read: a reader may pass over what is neither chosen nor a time."""
    chosen: list[Column] | None
    """Those that `column` names."""
    times: list[Column] | None
    """Those that `time` names."""
    length: int
    lines: NDArray[np.int32] | None = None
    """For a file with lines, the number of each row's."""
    empty: NDArray[np.bool_] | None = None
    """Which rows have nothing in any cell."""
    line_word: str = "row"
    passed_over: Sequence[str] = ()
    """The columns that hold no numbers and were not read."""

    def line(self, row: int) -> int:
        return int(row if self.lines is None else self.lines[row])

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.line(row)}"


def check_size(values: int) -> None:
    if values > _limits.SERIES_VALUES:
        raise InputError(f"a series may have at most {_limits.SERIES_VALUES:,} values")


def check_upright(rows: int, columns: int) -> None:
    if rows < 16 and columns > 10 * rows + 20:
        raise InputError(
            f"it has {rows} row(s) of {columns:,} values, but time must run down the rows; "
            "transpose it"
        )


def named_times(options: ReadOptions) -> list[ColumnKey]:
    return [] if options.time in (None, ["none"], ["order"]) else options.time or []


def folded(name: object) -> str:
    """A heading, without the differences that nobody means."""
    return (
        unicodedata.normalize("NFKC", str(name).translate(cells.PLAIN_CHARACTERS)).strip().lower()
    )


def position_of(key: ColumnKey, names: Sequence[str | None]) -> int:
    """A whole number is a position or, past the last one, a heading such as 2023."""
    # Under pandas' heading ",0", the column 0 is the one of that name, and not the index.
    if (
        isinstance(key, int)
        and 0 <= key < len(names)
        and not (names[key] == "" and str(key) in names)
    ):
        return key
    found = [i for i, name in enumerate(names) if name == str(key).strip()]
    found = found or [i for i, name in enumerate(names) if name and folded(name) == folded(key)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{len(found)} columns are named {key!r}; give a position from 0")
    if isinstance(key, int):
        raise InputError(f"its columns are 0 to {len(names) - 1}, so there is no {key}")
    if not (headings := [name for name in names if name]):
        raise InputError(f"it has no heading, so give the column {key!r} as a position from 0")
    nearest = difflib.get_close_matches(key, headings, n=1, cutoff=0)[0]
    known = listing(map(repr, headings))
    raise InputError(f"it has no column {key!r}; did you mean {nearest!r}? (it has {known})")


def listing(things: Iterable[object], most: int = 8) -> str:
    texts = list(map(str, things))
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
