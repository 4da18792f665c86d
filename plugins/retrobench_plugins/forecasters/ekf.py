"""The extended Kalman filter."""

from typing import Any

from filterpy.kalman import ExtendedKalmanFilter

from retrobench_plugins.forecasters._filter_forecaster import FilterForecaster
from retrobench_plugins.forecasters._series import Array


class ExtendedKalman(FilterForecaster):
    """An extended Kalman filter on a polynomial model, fitted to the data with its noise.

    Args:
        lags: The samples in the filter's state. By default they are chosen.
        degree: The degree of the polynomial. By default it is chosen.
    """

    cacheable = True

    def _new_filter(self, state_size: int, columns: int) -> Any:
        return ExtendedKalmanFilter(state_size, columns)

    def _take_in(self, sample: Array) -> None:
        ekf, observation = self._filter, self._observation
        following = self.model.advance(ekf.x[None])[0]
        ekf.F = self._slopes(ekf.x)
        ekf.predict()
        ekf.x = following  # filterpy moves the mean by F too, which suits only the covariance
        ekf.update(sample, HJacobian=lambda _: observation, Hx=observation.dot)
