"""A table of plain text, before it is laid out for any one format."""

import math
from dataclasses import dataclass, field
from decimal import Decimal

NO_VALUE = "-"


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
    return f"{value:z.{2 if size < 100 else 1 if size < 10**4 else 0}f}"
