"""The options that settle how data is read, and how a message recommends one."""

import json
import shlex
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from retrobench._validation import OneOrMore, Settings, Whole

ColumnKey = int | str
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}


class ReadOptions(Settings):
    """How to read a series. Each option is needed only where the data is ambiguous.

    Args:
        column: The series' column, or a list of them, each a heading or a position from 0.
            The default is every column of numbers that is no time, index or calendar column.
        time: The column, or columns, of times. "order" puts the rows in order of time but
            accepts any steps. "none" takes the rows as they stand.
        missing: What to do about missing samples: "refuse", "interpolate", "previous" (repeat
            the last value) or "drop". "none" says that blank lines are only spacing, and that a
            value far outside the rest is real.
        missing_code: Numbers or words that stand for a missing sample.
        header: Whether the first line, after `skip` and any comments, is a heading.
        skip: How many lines at the top to pass over.
        last_line: The number of the last line to read.
        separator: The character between fields, or "comma", "semicolon", "tab" or "space".
        decimal: The decimal mark, "." or ",".
        thousands: The mark between thousands: ",", ".", " " or "'".
        encoding: The text's encoding, by its name in Python.
        sheet: The name of a workbook's sheet.
    """

    column: OneOrMore[ColumnKey] | None = None
    time: OneOrMore[ColumnKey] | None = None
    missing: Literal["refuse", "interpolate", "previous", "drop", "none"] = "refuse"
    missing_code: OneOrMore[float | str] | None = None
    header: StrictBool | None = None
    skip: Annotated[Whole, Field(ge=0)] = 0
    last_line: Annotated[Whole, Field(ge=1)] | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    thousands: Literal[",", ".", " ", "'"] | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None

    @field_validator("time", mode="before")
    @classmethod
    def _false_is_none(cls, time: object) -> object:
        return "none" if time is False else time

    @field_validator("missing", mode="before")
    @classmethod
    def _not_a_code(cls, missing: object) -> object:
        if any(map(str.isdigit, str(missing))):
            both = say(missing_code=missing, missing="interpolate")
            raise ValueError(f"it says what to do about missing samples; for a code, say {both}")
        return missing

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        separator = _SEPARATORS.get(given or "", given)
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
            raise ValueError(
                f"give one character, or comma, semicolon, tab or space; not {given!r}"
            )
        return separator

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "x".encode(encoding)
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}") from None
        return encoding

    @model_validator(mode="after")
    def _marks_differ(self) -> Self:
        if self.decimal and self.decimal == self.thousands:
            raise ValueError("`decimal` and `thousands` cannot be the same mark")
        return self


def say(**options: object) -> str:
    """Options as a suite writes them, and then as the command line does."""
    keys = ", ".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in options.items())
    flags = " ".join(_flag(key.replace("_", "-"), value) for key, value in options.items())
    return f"`{keys}` ({flags})"


def _flag(name: str, value: object) -> str:
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    values = value if isinstance(value, list) else [value]
    texts = (str(each) if str(each).isprintable() else ascii(each)[1:-1] for each in values)
    return " ".join(f"--{name} {shlex.quote(text)}" for text in texts)
