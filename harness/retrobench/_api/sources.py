"""The series that `diagnose` and `forecast` are given, in any of its forms."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from retrobench._contract.series import Series
from retrobench._errors import InputError
from retrobench._plugins import registry
from retrobench._plugins.resolving import spec_from
from retrobench._plugins.series import checked_series, generated

if TYPE_CHECKING:
    from retrobench._data.samples import Samples


@dataclass(frozen=True)
class Given:
    label: str
    series: Series
    samples: "Samples | None" = None
    """What was read, if the series is a file or data in memory."""


def given_series(source: object, reading: Mapping[str, object]) -> Given:
    """`reading` holds the options for data, which a plugin does not take."""
    options = {key: value for key, value in reading.items() if value is not None}
    if isinstance(column := options.get("column"), tuple | list) and not column:
        del options["column"]
    if isinstance(source, Series) and not options:
        return Given("series", checked_series(source))
    if isinstance(source, Series | list | tuple | range) or hasattr(source, "__array__"):
        return _read("series", source, options)
    known = registry.current()
    name = source.partition("(")[0] if isinstance(source, str) else None
    is_series, is_map = name in known.entries("series"), name in known.entries("map")
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _names_a_file(source, name)):
        return _read(Path(source).name, source, options)
    if options:
        raise InputError(f"`{next(iter(options))}` is for a data file or an array")
    label = source if isinstance(source, str) else None
    if (is_map and not is_series) or hasattr(source, "step"):
        source = {"use": "orbit", "map": source}
    spec = spec_from("series", {"label": label} | source if isinstance(source, dict) else source)
    return Given(spec.label, generated(spec, seed=0))


def _names_a_file(text: str, name: str | None) -> bool:
    known = registry.current()
    if name in known.entries("series") or name in known.entries("map"):
        return not text.endswith(")") and name != text  # such as "sine(2).csv"
    return bool(Path(text).suffix and not text.endswith(")")) or os.path.lexists(text)


def _read(label: str, source: object, options: Mapping[str, object]) -> Given:
    from retrobench._data.reading import read_series  # pandas is slow to import

    samples = read_series(source.values if isinstance(source, Series) else source, **options)
    if isinstance(source, Series):  # its map needs every column
        series = replace(source, values=samples.values, dynamics=None)
        return Given(label, checked_series(series), samples)
    return Given(label, Series(samples.values), samples)
