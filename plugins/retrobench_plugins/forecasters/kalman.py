"""The linear Kalman filter."""

from typing import Any

import numpy as np
from filterpy.kalman import KalmanFilter

from retrobench_plugins.forecasters._filter_forecaster import FilterForecaster
from retrobench_plugins.forecasters._series import Array, Count


class Kalman(FilterForecaster):
    """A Kalman filter on a linear model, whose dynamics and noise are fitted to the data.

    Args:
        lags: The samples in the filter's state. By default they are chosen.
    """

    cacheable = True

    def __init__(self, lags: Count | None = None) -> None:
        super().__init__(lags, degree=1)

    def _new_filter(self, state_size: int, columns: int) -> Any:
        origin = np.zeros(state_size)
        kalman = KalmanFilter(state_size, columns)
        kalman.F = self._slopes(origin)
        kalman.B = self.model.advance(origin[None]).T  # the constant term, as a control input
        kalman.H = self._observation
        return kalman

    def _take_in(self, sample: Array) -> None:
        self._filter.predict(u=np.ones(1))
        self._filter.update(sample)
