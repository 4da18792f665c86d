"""A series as states: vectors of its recent values, at a pace that suits it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from retrobench._numbers.types import Floats, Indices

_SAMPLES = 20_000
"""The most that are used, once the series is thinned."""
_COLUMNS = 6
_CHANGE = 0.3
"""The delay is the lag at which the mean square change is this share of its value by chance."""
_SAMPLES_A_DELAY = 3
_SPIKY = 2
"""The skewness from which a column counts as spikes."""


@dataclass(frozen=True)
class Paced:
    """A standardized series, thinned if it was sampled far faster than it changes."""

    values: Floats
    delay: int
    """Thinned samples from one value of a state to the next."""
    stride: int
    """Samples of the original series for each one of these."""

    @classmethod
    def of(cls, values: Floats) -> "Paced":
        """No column may be constant."""
        values = standardized(values)
        lag = _time_scale(values)
        stride = max(1, lag // _SAMPLES_A_DELAY)
        length = min(len(values) // stride, _SAMPLES)
        values = values[len(values) - length * stride :]
        # Rounding makes different states equal. Spreading each value over its step parts them.
        step = [np.diff(np.unique(column[:_SAMPLES])).min(initial=1) for column in values.T]
        values = values.reshape(length, stride, -1).mean(axis=1)
        values += np.random.default_rng(0).uniform(-0.5, 0.5, values.shape) * step / stride
        if values.shape[1] > _COLUMNS:
            values = values @ np.linalg.eigh(values.T @ values)[1][:, -_COLUMNS:]
        return cls(values / values.std(), max(1, round(lag / stride)), stride)

    def states(self, lags: int) -> tuple[Indices, Floats]:
        """The times that have a state and a next value, and their states, newest value first."""
        times = np.arange((lags - 1) * self.delay, len(self.values) - self.delay)
        return times, np.hstack([self.values[times - lag * self.delay] for lag in range(lags)])

    def neighbours(self, states: Floats, asked: Indices, count: int) -> Indices:
        """For each asked state, the nearest others that are not on the same pass."""
        same_pass = 2 * self.delay if self.delay > 1 else 0
        _, near = KDTree(states).query(states[asked], count + 1 + 2 * same_pass)
        too_close = abs(near - asked[:, None]) <= same_pass
        return np.take_along_axis(near, np.argsort(too_close, stable=True)[:, :count], axis=1)


def standardized(values: Floats) -> Floats:
    values = values / abs(values).max(axis=0)  # so that no square overflows
    values -= values.mean(axis=0)
    return values / values.std(axis=0)


def without_spikes(values: Floats) -> Floats | None:
    """The logarithm of each column that is mostly flat between spikes. None if there is none.

    Any smooth and monotone function of a column has the same exponents.
    """
    skews = (standardized(values) ** 3).mean(axis=0)
    spiky = abs(skews) > _SPIKY
    if not spiky.any():
        return None
    upright = values * np.sign(skews)
    heights = (upright - upright.min(axis=0))[:, spiky] / np.ptp(values, axis=0)[spiky]
    upright[:, spiky] = np.log(heights + 1e-3)
    return np.where(spiky, upright, values)


def _time_scale(values: Floats) -> int:
    lag = 1
    while lag < len(values) // 20:
        every = slice(None, None, len(values) // _SAMPLES * 2 + 1)
        if np.mean((values[lag:][every] - values[:-lag][every]) ** 2) / 2 > _CHANGE:
            break
        lag += 1 + lag // 16
    return lag
