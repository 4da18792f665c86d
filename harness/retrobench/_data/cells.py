"""How numbers and dates are written in the cells of a table."""

import contextlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from retrobench._data.options import ReadOptions, say
from retrobench._errors import InputError
from retrobench._numbers.types import Floats

Kind = Literal["number", "date", "gap", "text"]

PLAIN_CHARACTERS = {0x2212: "-", 0xA0: " ", 0x202F: " ", 0x2019: "'", 0xFEFF: ""} | {
    wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)
}
"""Typographic and full-width characters, and the plain ones that they are read as."""
SPREADSHEET_ERROR = r"#[A-Z][A-Z/0]+[!?]?"
GAP = re.compile(rf"|-+|\.|\?|{SPREADSHEET_ERROR}|(?i:n/?a|nan|null|none|[+-]?inf(?:inity)?)")
WITH_A_SIGN = re.compile(r"[+-]?[$€£¥] ?-?[\d.,]+|[+-]?[\d.,]+ ?[%$€£¥]")
"""A sum of money or a percentage. It is refused as a number, not passed over as text."""
TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|\d{{4}}([-/M]|-?W|[- ]?Q)\d\d?|\d\d?/\d{{4}}|\d{{8}}(?=T)"
    rf"|(\d\d?[- ]?|\d{{4}}[- ])?{_MONTH}[- ]?(\d\d?,? )?\d\d(\d\d)?|\d{{4}}[- ]{_MONTH})"
    r"([T ]+\d[\d:.]*( ?[AP]M)? ?(Z|UTC|[+-][\d:]+)?)?"
)
_DAY_FORMATS = (
    *(
        mark.join(order)
        for year in ("%Y", "%y")
        for mark in "/.-"
        for order in (("%d", "%m", year), ("%m", "%d", year))
    ),
    *("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%YM%m", "%m/%Y", "%b %Y", "%b-%Y", "%b-%y"),
    *("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y"),
)
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")


@dataclass(frozen=True)
class NumberStyle:
    """The marks with which a table writes its numbers."""

    decimal: str = "."
    thousands: str = ""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        point = re.escape(self.decimal)
        grouped = rf"|[1-9][0-9]{{0,2}}(?:{re.escape(self.thousands)}[0-9]{{3}})+"
        whole = f"(?:[0-9]+{grouped if self.thousands else ''})"
        return re.compile(
            rf"[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eEdD][+-]?[0-9]+)?"
        )

    @cached_property
    def _as_python(self) -> dict[int, str | None]:
        marks = {"d": "e", "D": "e", self.decimal: ".", self.thousands: ""}
        return {ord(mark): plain or None for mark, plain in marks.items() if mark}

    def fits(self, cell: str) -> bool:
        return bool(self.pattern.fullmatch(cell))

    def value(self, cell: str) -> float:
        """The number in a cell, or NaN if it holds none."""
        return float(cell.translate(self._as_python)) if self.fits(cell) else np.nan

    def values(self, cells: Sequence[str]) -> Floats:
        text = "\n".join(cells) + "\n"
        if re.fullmatch(f"(?:{self.pattern.pattern}\n)++", text):  # far faster than cell by cell
            numbers = np.array(text.translate(self._as_python).split(), float)
            if len(numbers) == len(cells):
                return numbers
        return np.fromiter(map(self.value, cells), float)

    @property
    def advice(self) -> str:
        return say(thousands=self.thousands) if self.thousands else say(decimal=self.decimal)


STYLES = tuple(NumberStyle(*marks) for marks in (".", ",", ".,", ",.", ". ", ", ", ".'", ",'"))
_ANY_NUMBER = re.compile("|".join(style.pattern.pattern for style in STYLES))


def kind_of(cell: str) -> Kind:
    if _ANY_NUMBER.fullmatch(cell) or WITH_A_SIGN.fullmatch(cell):
        return "number"
    if _DATE.fullmatch(cell) or TIME_OF_DAY.fullmatch(cell):
        return "date"
    return "gap" if GAP.fullmatch(cell) else "text"


def allowed_styles(options: ReadOptions) -> list[NumberStyle]:
    return [
        style
        for style in STYLES
        if options.decimal in (None, style.decimal) and options.thousands in (None, style.thousands)
    ]


def number_style(
    columns: Sequence[Sequence[str]],
    places: Sequence[str],
    options: ReadOptions,
    separator: str,
    chosen: int,
) -> NumberStyle:
    """The style that some rows of these columns show. `places` names the rows, for a message.

    A cell rules out the styles that it does not fit. 1,234 and 1.234 fit two that disagree,
    which matters in the first `chosen` columns, or in all if that is 0.
    """
    styles = allowed_styles(options)
    for cell in itertools.chain(*columns):
        styles = [style for style in styles if style.fits(cell)] or styles
    first, mark = styles[0], styles[0].decimal
    rival = next((style for style in styles if style.thousands == mark), None)
    if not rival or (mark == "." and separator == ","):
        return first
    for cells in columns[: chosen or None]:
        marked = [row for row, cell in enumerate(cells) if mark in cell and first.fits(cell)]
        # Three decimals throughout are common. 600 beside 1.638 is not.
        throughout = len(marked) == sum(map(first.fits, cells))
        if marked and not (mark == "." and separator != ";" and throughout):
            raise InputError(
                f"{places[marked[0]]}: in {cells[marked[0]]!r} the {mark!r} could mark decimals "
                f"or thousands; say {first.advice} or {rival.advice}"
            )
    return first


def date_formats(cell: str) -> list[str]:
    """The formats, as pandas names them, that could have written this date."""
    if re.match(r"\d{4}(-\d\d(-\d\d)?|\d{4})(T| \d|$)", cell) and not cell.endswith(("M", "UTC")):
        return ["ISO8601"]
    formats = []
    for day, time in itertools.product(_DAY_FORMATS, _TIME_FORMATS):
        with contextlib.suppress(ValueError):
            datetime.strptime(cell, day + time)
            formats.append(day + time)
    return formats or ["mixed"]


def _quarter_as_month(quarter: re.Match[str]) -> str:
    return f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}"


def dates_in(cells: "pd.Series[str]", format: str) -> pd.DatetimeIndex:
    """NaT where a cell holds no date. Times with offsets take the offset of the last."""
    if format == "mixed":
        cells = cells.str.replace(r"^(\d{4})[- ]?Q([1-4])$", _quarter_as_month, regex=True)
        if cells.str.fullmatch(r"\d{4}-?W\d\d?").any():
            cells, format = cells.str.replace("-", "") + "-1", "%GW%V-%u"
    dates = pd.DatetimeIndex(pd.to_datetime(cells, format=format, errors="coerce", utc=True))
    readable = np.flatnonzero(dates.notna())
    zoned = len(readable) and re.search(r":\d\d[\d.]* ?[Z+U-]", last := cells.iloc[readable[-1]])
    return dates.as_unit("us").tz_convert(pd.Timestamp(last).tz if zoned else None)
