"""Getting a checked series out of a series plugin."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from retrobench import _limits
from retrobench._contract.series import Series, SeriesSource
from retrobench._errors import InputError, summary
from retrobench._numbers.types import Floats
from retrobench._plugins.spec import Spec
from retrobench._seeds import generator


def series_from(source: SeriesSource, rng: np.random.Generator) -> Series:
    """What a series plugin generates, as a `Series` of finite float64 values, time × d.

    Args:
        source: An instance of a series plugin.
        rng: The random numbers that it may draw from.
    """
    return checked_series(source.generate(rng))


def checked_series(returned: object) -> Series:
    series = returned if isinstance(returned, Series) else Series(_as_array(returned))
    values = _as_array(series.values)
    if np.iscomplexobj(values) or values.ndim not in (1, 2) or not values.size:
        raise InputError(f"a series is real values, time × d, not {values.dtype} {values.shape}")
    if values.size > _limits.SERIES_VALUES:
        raise InputError(f"a series may have at most {_limits.SERIES_VALUES:,} values")
    values = np.array(values, dtype=float, order="C").reshape(len(values), -1)
    if not (finite := np.isfinite(values).all(axis=1)).all():
        raise InputError(f"sample {finite.argmin()} is not a finite number")
    alphabet = series.alphabet and tuple(sorted({float(symbol) for symbol in series.alphabet}))
    if alphabet and not np.isin(values, alphabet).all():
        raise InputError("it has a value that is not in its alphabet")
    return replace(series, values=values, alphabet=alphabet or None)


def generated(spec: Spec, seed: int) -> Series:
    try:
        return series_from(spec.build(), generator(seed, "series", spec.identity))
    except Exception as error:
        cause = summary(error)
        for path in spec.arguments.values():  # the label may name the file already
            if isinstance(path, Path) and path.name in spec.label:
                cause = cause.removeprefix(f"{path.name}: ")
        raise InputError(f"{spec.label}: {cause}") from None


def _as_array(values: object) -> Floats:
    """A pandas object's times are checked, and are no part of its values."""
    pandas = sys.modules.get("pandas")  # slow to import, and needless unless a plugin has done so
    if pandas and isinstance(values, pandas.Series | pandas.DataFrame):
        from retrobench._data.reading import read_series

        return read_series(values, missing="none").values
    return np.asarray(values)
