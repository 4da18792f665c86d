"""Symbolic coding of any series."""

from typing import Annotated

import numpy as np
from pydantic import Field

import retrobench
from retrobench import InputError, Series, SeriesSource


class Symbols:
    """Another series as symbols 0, 1, …: the number of `thresholds` that each value is above."""

    cacheable = True

    def __init__(
        self,
        series: SeriesSource | None = None,
        thresholds: Annotated[list[float], Field(min_length=1)] = [0.5],  # noqa: B006 - never changed
    ) -> None:
        self.series = series or retrobench.plugin("series", "orbit")
        self.thresholds = np.unique(thresholds)

    def generate(self, rng: np.random.Generator) -> Series:
        source = retrobench.series_from(self.series, rng)
        symbols = np.searchsorted(self.thresholds, source.values).astype(float)
        if symbols.min() == symbols.max():
            span = f"{source.values.min():g} to {source.values.max():g}"
            raise InputError(
                f"every value gives the same symbol; choose `thresholds` within {span}"
            )
        return Series(symbols, alphabet=tuple(range(len(self.thresholds) + 1)), notes=source.notes)
