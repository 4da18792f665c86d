"""What the functions of the API accept."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from retrobench._plugins.call_syntax import split_list

PluginFiles = Sequence[Path | str] | Path | str


def listed(value: object) -> list[Any]:
    """One thing or several, as a list."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def names(value: str | Iterable[str] | None) -> list[str]:
    """Names given one by one, or joined by commas."""
    texts = [value] if isinstance(value, str) else value or []
    return [name for text in texts for name in split_list(text)]
