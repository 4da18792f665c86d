"""What every forecaster does to a series: check its length, cut it and scale it."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import Field

Array = NDArray[Any]
Count = Annotated[int, Field(ge=1)]

MIN_SAMPLES = 32
SHORTEST = 16  # for the methods that hold no samples back
MAX_SAMPLES = 10_000


def training_part(train: Array, needed: int = MIN_SAMPLES, most: int = MAX_SAMPLES) -> Array:
    """The latest samples, which are all that is fitted on. Refuses too few."""
    if len(train) < needed:
        raise ValueError(f"needs at least {needed} training samples, but got {len(train)}")
    return train[-max(most, needed) :]


def latest(history: Array, count: int) -> Array:
    """The last `count` samples; a shorter history is padded with its first."""
    return history[np.arange(len(history) - count, len(history)).clip(0)]


def windows(series: Array, length: int) -> Array:
    """Every run of `length` samples, as a view: run × time × d."""
    return sliding_window_view(series, length, axis=0).swapaxes(1, 2)


def lagged_products(series: Array) -> Array:
    """For each lag from 0: the sum, over times and columns, of a sample times the lagged one."""
    power = abs(np.fft.rfft(series, 2 * len(series), axis=0)) ** 2
    return np.fft.irfft(power.sum(axis=1))[: len(series)]


def triangular_factor(inputs: Array, targets: Array) -> Array:
    """R of the QR of [inputs, targets]: all that least squares needs, in a small matrix."""
    return np.asarray(np.linalg.qr(np.hstack([inputs, targets]), mode="r"))


def bounded(values: Array, limit: float) -> Array:
    """Clipped to ±limit, NaN included."""
    return np.fmax(np.fmin(values, limit), -limit)


def spread_out(count: int, most: int) -> Array:
    """At most `most` of the indices below `count`, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def scattered(count: int, most: int) -> Array:
    """At most `most` of the indices below `count`, spaced so unevenly that they fit no period."""
    golden = (5**0.5 - 1) / 2
    return np.sort(np.argsort(np.arange(count) * golden % 1)[:most])


@dataclass(frozen=True)
class Scale:
    """Takes each column's training range to [-1, 1], and a constant column to 0."""

    centre: Array
    radius: Array

    @classmethod
    def of(cls, train: Array) -> Self:
        low, high = train.min(axis=0), train.max(axis=0)
        return cls(low / 2 + high / 2, np.where(high > low, high / 2 - low / 2, 1.0))

    def apply(self, values: Array) -> Array:
        return (values - self.centre) / self.radius

    def undo(self, scaled: Array) -> Array:
        return scaled * self.radius + self.centre
