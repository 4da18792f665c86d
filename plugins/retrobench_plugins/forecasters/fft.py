"""Periodic extension through the discrete Fourier transform."""

from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import Context
from retrobench_plugins.forecasters._series import (
    Array,
    Count,
    Scale,
    lagged_products,
    training_part,
)

MAX_WINDOW = 2**16
APERIODIC = 0.5  # a mismatch above this, at every lag, means that there is no period


class Fourier:
    """Extends the Fourier series of the latest whole periods, with an optional low-pass filter.

    A transform repeats its window, so one that is no multiple of the period goes on out of phase.
    With no period in the data, the window is the whole history.

    Args:
        cutoff: The highest frequency that is kept, in cycles a sample.
        period: The period in samples. By default it is found.
    """

    cacheable = True

    def __init__(
        self,
        cutoff: Annotated[float, Field(ge=0, le=0.5)] = 0.5,
        period: Count | None = None,
    ) -> None:
        self.cutoff = cutoff
        self.period = period

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train, needed=self.period or 8, most=MAX_WINDOW)
        series = Scale.of(train).apply(train)
        self._period = self.period or _find_period(series)
        self._cycles = _cycles_to_average(series, self._period) if self._period else 1

    def predict(self, history: Array, steps: int) -> Array:
        period = min(self._period or MAX_WINDOW, len(history))
        spectrum = np.fft.rfft(_mean_cycle(history, period, self._cycles), axis=0)
        spectrum[np.arange(len(spectrum)) / period > self.cutoff] = 0
        return np.fft.irfft(spectrum, period, axis=0)[np.arange(steps) % period]


def _mean_cycle(series: Array, period: int, cycles: int) -> Array:
    """Its spectrum is that of the last `cycles` periods, at the harmonics of the period alone."""
    cycles = min(cycles, len(series) // period)
    return series[-cycles * period :].reshape(cycles, period, -1).mean(axis=0)


def _find_period(series: Array) -> int | None:
    """The shortest lag at which the series matches itself about as well as at any.

    As in the YIN pitch estimator, each lag's mismatch is relative to the mean over shorter lags,
    so that mere smoothness does not pass for a period of 1.
    """
    count = len(series)
    lags = np.arange(1, count - max(4, count // 4) + 1)
    products = lagged_products(series)[lags]
    energy = np.cumsum((series**2).sum(axis=1))
    squares = energy[count - 1 - lags] + energy[-1] - energy[lags - 1] - 2 * products
    mismatch = squares.clip(0) / (count - lags) + 1e-15
    relative = mismatch * lags / np.cumsum(mismatch)
    if relative.min() > APERIODIC:
        return None
    return int(lags[np.argmax(relative <= 1.25 * relative.min() + 1e-10)])


def _cycles_to_average(series: Array, period: int) -> int:
    """More cycles average noise away, but blur a drifting phase: the last quarter decides."""
    cut = len(series) - len(series) // 4
    if cut < 2 * period:
        return 1
    origins = range(cut, len(series), max(period, len(series) // 64))

    def error(cycles: int) -> float:
        misses = [
            _mean_cycle(series[:origin], period, cycles)[: len(series) - origin]
            - series[origin : origin + period]
            for origin in origins
        ]
        return float(np.mean(np.concatenate(misses) ** 2))

    return min((2**power for power in range((cut // period).bit_length())), key=error)
