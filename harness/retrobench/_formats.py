"""The formats of printed output."""

from typing import Literal

Format = Literal["terminal", "markdown", "latex", "csv", "json"]
