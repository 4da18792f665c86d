"""A random feature map, which fits clean data more finely than a kernel can."""

from typing import ClassVar

import numpy as np

from retrobench import Context
from retrobench_plugins.forecasters._climb import Ladders, Setting
from retrobench_plugins.forecasters._ridge import ridge_solution
from retrobench_plugins.forecasters._series import Array, Count
from retrobench_plugins.forecasters._smooth_forecaster import Function, SmoothForecaster


class RandomFeatures(SmoothForecaster):
    """A sum of tanh units with random inputs from the delay vector, for the next increment.

    A kernel matrix holds products of features, so solving it loses twice as many digits as the QR
    decomposition of the features themselves. On clean data each digit is 2.3 Lyapunov times.

    Args:
        lags: The samples in a delay vector. By default they are chosen.
        delay: The steps between those samples. By default it is chosen.
        units: The number of units, or half the number of examples if that is less.
    """

    cacheable = True

    LADDERS: ClassVar[Ladders] = {
        "width": (0.5, 1, 2, 4, 8, 16),
        "ridge": (1e-28, 1e-24, 1e-20, 1e-16, 1e-12, 1e-8, 1e-6, 1e-4, 1e-2),
        "whitening": (0, 0.5, 1),
    }
    SCREENED = ((4, 1e-24), (2, 1e-16), (1, 1e-6))
    TRIALS = 9

    def __init__(
        self, lags: Count | None = None, delay: Count | None = None, units: Count = 1500
    ) -> None:
        super().__init__(lags, delay)
        self.units = units

    def search(self, train: Array, context: Context) -> None:
        self._seed = context.rng.integers(2**63)
        super().search(train, context)

    def _regression(self, points: Array, targets: Array, setting: Setting) -> Function:
        units = min(self.units, len(points) // 2)
        drawn = np.random.default_rng(self._seed).standard_normal((units, points.shape[1] + 1)).T
        biases, inputs = drawn[0].copy(), drawn[1:].copy()

        def features(batch: Array) -> Array:
            return np.tanh(batch @ inputs + biases)

        penalty = np.sqrt(setting.ridge * units) * np.eye(units)
        weights = ridge_solution(features(points), targets, penalty)
        return lambda batch: features(batch) @ weights
