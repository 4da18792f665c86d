"""Finding the season of a series that may also have a trend and noise."""

import numpy as np

from retrobench_plugins.forecasters._series import Array

LONGEST = 400  # samples; enough for a year of days


def likely_periods(column: Array) -> list[int]:
    """At most two periods that are worth a seasonal model.

    Differences show a sharp season under a wandering level. What a moving average leaves shows a
    smooth season under noise.
    """
    periods = range(2, min(LONGEST, (len(column) - 1) // 2) + 1)
    sharp = [_evidence(np.diff(column), period) for period in periods]
    smooth = [_evidence(_detrended(column, period), period) for period in periods]
    return sorted({periods[int(np.argmax(each))] for each in (sharp, smooth) if max(each) > 0})


def seasonal_pattern(column: Array, period: int) -> Array:
    """The mean departure from the trend at each phase, from that of the first sample on."""
    means = np.roll(_phase_means(_detrended(column, period), period), period // 2)
    return means - means.mean()


def _detrended(column: Array, period: int) -> Array:
    """The series less its centred mean over one period, from sample `period // 2` on."""
    weights = np.ones(period) if period % 2 else np.convolve(np.ones(period), [0.5, 0.5])
    return column[period // 2 : -(period // 2)] - np.convolve(column, weights / period, "valid")


def _phase_means(values: Array, period: int) -> Array:
    phases = np.arange(len(values)) % period
    return np.bincount(phases, values) / np.bincount(phases)


def _evidence(values: Array, period: int) -> float:
    """How much a mean for each phase lowers the small-sample AIC; positive if it is worth it."""
    count = len(values)
    if count <= period + 2:
        return -np.inf
    left = values - np.resize(_phase_means(values, period), count)
    gain = count * np.log((values.var() + 1e-24) / (left.var() + 1e-24))
    return float(gain - 2 * period * count / (count - period - 1))
