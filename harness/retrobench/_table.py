"""A table of plain text, before it is laid out for any one format."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Self

NO_VALUE = "-"


class Styled(str):
    """A cell's text, with what a page adds to it. Other formats see the text alone."""

    tone: float
    """The cell's background, from −1, which is bad, to 1, which is good."""
    kind: str
    """A class of the page's style sheet."""
    link: str

    def __new__(cls, text: str, *, tone: float = 0, kind: str = "", link: str = "") -> Self:
        cell = super().__new__(cls, text)
        cell.tone, cell.kind, cell.link = tone, kind, link
        return cell


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    """A line break in a header is a hint; formats without one use a space."""
    rows: list[list[str]]
    labels: int = 1
    """How many leading columns name the row. They repeat if the table is split."""
    notes: list[str] = field(default_factory=list)
    prose: bool = False
    """Whether the other columns are sentences, to wrap, rather than numbers, to align."""


def number_text(value: float | None, style: str = "plain") -> str:
    """`style` is plain, share (a percentage) or small (significant digits)."""
    if value is None or value != value:
        return NO_VALUE
    size = abs(value)
    if size == math.inf:
        return str(value)
    if style == "share":
        return f"{value:.1%}"
    if size >= 10**8 or (style == "small" and 0 < size < 0.001):
        return f"{Decimal(value):.{2 if size > 1 else 1}e}".replace("e+", "e")
    if style == "small" and size < 1:
        return f"{value:.2g}"
    return f"{value:z.{2 if size < 99.995 else 1 if size < 10**4 else 0}f}"


def counted(count: int, noun: str) -> str:
    """A count with its noun: 1 cell, 1,024 cells."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
