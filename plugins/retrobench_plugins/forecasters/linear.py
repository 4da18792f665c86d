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
        lags: How many past samples it reads. By default AICc chooses up to 400.
    """

    cacheable = True

    def __init__(self, lags: Count | None = None) -> None:
        self.lags = lags

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train, max(SHORTEST, 4 * (self.lags or 0)), MAX_FITTED)
        self._scale = Scale.of(train)
        self._recurrences = [self._recurrence(column) for column in self._scale.apply(train).T]

    def predict(self, history: Array, steps: int) -> Array:
        forecast = np.empty((steps, history.shape[1]))
        with np.errstate(all="ignore"):
            for index, (constant, weights) in enumerate(self._recurrences):
                past = self._scale.apply(latest(history, len(weights)))[::-1, index]
                feedback = np.append(1, -weights)
                state = lfiltic([1], feedback, past)
                forecast[:, index] = lfilter([1], feedback, np.full(steps, constant), zi=state)[0]
            return self._scale.undo(forecast)

    def _recurrence(self, column: Array) -> tuple[float, Array]:
        """The constant, and the weights of the past samples from the newest back."""
        inputs, changes = _regression(column, self.lags or _best_lags(column))
        # With the level as the last input, its t statistic stands in the corner of the triangle.
        triangle = triangular_factor(
            np.column_stack([np.delete(inputs, 1, 1), inputs[:, 1]]), changes
        )
        spread = max(abs(triangle[-1, -1]) / np.sqrt(len(inputs) - inputs.shape[1]), EXACT)
        pull = triangle[-2, -1] * np.sign(triangle[-2, -2]) / spread
        if UNIT_ROOT < pull < EXPLOSIVE:
            inputs[:, 1] = 0
        constant, level, *slopes = lstsq(inputs, changes[:, 0], cond=RANK_TOLERANCE)[0]
        weights = np.append(slopes, 0) - np.append(0, slopes)
        weights[0] += 1 + level
        return constant, weights


def _regression(column: Array, lags: int) -> tuple[Array, Array]:
    """The inputs (1, the last level, and the changes before it) and each next change."""
    pasts = windows(column[:, None], lags + 1)[:, ::-1, 0]
    changes = pasts[:, :-1] - pasts[:, 1:]
    return np.column_stack([np.ones(len(pasts)), pasts[:, 1], changes[:, 1:]]), changes[:, :1]


def _best_lags(column: Array) -> int:
    """By AICc. The models are nested, so one QR decomposition serves all."""
    inputs, changes = _regression(column, min(MAX_LAGS, len(column) // 4))
    count, free = len(inputs), np.arange(2, inputs.shape[1] + 1)
    squares = np.cumsum(triangular_factor(inputs, changes)[::-1, -1] ** 2)[::-1][free]
    misfit = count * np.log((squares / count).clip(EXACT**2))
    return int(np.argmin(misfit + 2 * free * count / (count - free - 2))) + 1
