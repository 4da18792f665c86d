"""The two forecasts that any method should beat."""

import numpy as np

from retrobench import Context
from retrobench_plugins.forecasters._series import Array


class Persistence:
    """Repeats the last observation."""

    cacheable = True

    def fit(self, train: Array, context: Context) -> None:
        """There is nothing to learn."""

    def predict(self, history: Array, steps: int) -> Array:
        return np.tile(history[-1], (steps, 1))


class Mean:
    """Repeats the mean of the training part."""

    cacheable = True

    def fit(self, train: Array, context: Context) -> None:
        self._mean = train.mean(axis=0)

    def predict(self, history: Array, steps: int) -> Array:
        return np.tile(self._mean, (steps, 1))
