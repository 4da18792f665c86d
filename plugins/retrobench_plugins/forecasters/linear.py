"""A long linear autoregression, for cycles of any length and several at once."""

import numpy as np
from scipy.linalg import lstsq
from scipy.signal import lfilter, lfiltic

from retrobench import Context
from retrobench_plugins.forecasters._selection import EXACT
from retrobench_plugins.forecasters._series import (
    SHORTEST,
    Array,
    Count,
    Scale,
    latest,
    training_part,
    triangular_factor,
    windows,
)

MAX_LAGS = 400
MAX_FITTED = 4000
RANK_TOLERANCE = 1e-11
UNIT_ROOT = -2.86  # the 5% point of the Dickey-Fuller statistic, with a constant
EXPLOSIVE = 10  # a statistic this far above 0 is growth beyond doubt


class Linear:
    """Each column as a linear function of its own past, fitted by least squares.

    A column that does not clearly return to its mean is modelled in differences, with a drift.

    Args:
        lags: The most past samples that it reads. By default up to 400 are chosen.
    """

    cacheable = True

    def __init__(self, lags: Count | None = None) -> None:
        self.lags = lags

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train, max(SHORTEST, 4 * (self.lags or 0)), MAX_FITTED)
        self._scale = Scale.of(train)
        self._recurrences = [
            _recurrence(column, self.lags or _best_lags(column))
            for column in self._scale.apply(train).T
        ]

    def predict(self, history: Array, steps: int) -> Array:
        forecast = np.empty((steps, history.shape[1]))
        with np.errstate(all="ignore"):
            for index, (constant, weights) in enumerate(self._recurrences):
                past = self._scale.apply(latest(history, len(weights)))[::-1, index]
                feedback = np.append(1, -weights)
                state = lfiltic([1], feedback, past)
                forecast[:, index] = lfilter([1], feedback, np.full(steps, constant), zi=state)[0]
            return self._scale.undo(forecast)


def _recurrence(column: Array, lags: int) -> tuple[float, Array]:
    """The constant, and the weights of the past samples from the newest back.

    An outlier can make the fit explosive. Unless the data leave no doubt, it then gets fewer lags.
    """
    inputs, changes = _regression(column, lags)
    # With the level as the last input, its t statistic stands in the corner of the triangle.
    triangle = triangular_factor(np.column_stack([np.delete(inputs, 1, 1), inputs[:, 1]]), changes)
    spread = max(abs(triangle[-1, -1]) / np.sqrt(len(inputs) - inputs.shape[1]), EXACT)
    statistic = triangle[-2, -1] * np.sign(triangle[-2, -2]) / spread
    if UNIT_ROOT < statistic < EXPLOSIVE:
        inputs[:, 1] = 0
    constant, level, *slopes = lstsq(inputs, changes[:, 0], cond=RANK_TOLERANCE)[0]
    weights = np.append(slopes, 0) - np.append(0, slopes)
    weights[0] += 1 + level
    doubtful = lags > 1 and statistic < EXPLOSIVE and spread > RANK_TOLERANCE
    if doubtful and abs(np.roots(np.append(1, -weights))).max() > 1 + 1 / len(column):
        return _recurrence(column, lags // 2)
    return constant, weights


def _regression(column: Array, lags: int) -> tuple[Array, Array]:
    """The inputs (1, the last level, and the changes before it) and each next change."""
    pasts = windows(column[:, None], lags + 1)[:, ::-1, 0]
    changes = pasts[:, :-1] - pasts[:, 1:]
    return np.column_stack([np.ones(len(pasts)), pasts[:, 1], changes[:, 1:]]), changes[:, :1]


def _best_lags(column: Array) -> int:
    """By the error on each example when it is left out. One QR decomposition serves all lags.

    Unlike AIC, it sees when many lags rest on few samples, as they do after a long run of zeros.
    """
    inputs, changes = _regression(column, min(MAX_LAGS, len(column) // 4))
    basis = np.linalg.qr(inputs)[0]
    residuals = changes - np.cumsum(basis * (changes.T @ basis), axis=1)
    leverages = np.cumsum(basis**2, axis=1)
    left_out = abs(residuals).clip(EXACT) / (1 - leverages).clip(EXACT)
    return int((left_out[:, 1:] ** 2).mean(axis=0).argmin()) + 1
