"""Symbolic coding of any series."""

from typing import Annotated

import numpy as np
from pydantic import Field

import retrobench
from retrobench import InputError, Series, SeriesSource
from retrobench_plugins.series.common import StatedExponent


class Symbols:
    """Another series as symbols 0, 1, …: the number of `thresholds` that each value is above.

    Args:
        series: The series to code. By default it is a random orbit of the logistic map.
        thresholds: The values at which the symbol changes.
        lyapunov: The largest Lyapunov exponent, in nats a sample. By default it is the
            one that `series` states.
    """

    cacheable = True

    def __init__(
        self,
        series: SeriesSource | None = None,
        thresholds: Annotated[list[float], Field(min_length=1)] = [0.5],  # noqa: B006 - never changed
        lyapunov: StatedExponent = None,
    ) -> None:
        self.series = series or retrobench.plugin("series", "orbit")
        self.thresholds = np.unique(thresholds)
        self.lyapunov = lyapunov

    def generate(self, rng: np.random.Generator) -> Series:
        source = retrobench.series_from(self.series, rng)
        symbols = np.searchsorted(self.thresholds, source.values).astype(float)
        if symbols.min() == symbols.max():
            span = f"{source.values.min():g} to {source.values.max():g}"
            raise InputError(
                f"every value gives the same symbol; choose `thresholds` within {span}"
            )
        return Series(
            symbols,
            alphabet=tuple(range(len(self.thresholds) + 1)),
            notes=source.notes,
            lyapunov=self.lyapunov or source.lyapunov,
        )
