"""The base of the forecasters that follow the series with a filterpy filter."""

import warnings
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from retrobench import Context
from retrobench_plugins.forecasters._bookmark import Bookmark
from retrobench_plugins.forecasters._closed_loop import collect
from retrobench_plugins.forecasters._delay_forecaster import DelayForecaster
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._polynomial_search import shapes, structures
from retrobench_plugins.forecasters._selection import MANY_ORIGINS, Holdout
from retrobench_plugins.forecasters._series import Array, Count, latest
from retrobench_plugins.forecasters._state_space import StateSpace
from retrobench_plugins.forecasters._state_space_fit import best_state_space

MEMORY = 100


class FilterForecaster(DelayForecaster, ABC):
    """Fits a state-space model, filters up to the origin, and runs the model on from there."""

    model: StateSpace

    def __init__(self, lags: Count | None = None, degree: Count | None = None) -> None:
        super().__init__(lags, delay=1)
        self.degree = degree

    def _learn(self, series: Array, candidates: list[Embedding], context: Context) -> StateSpace:
        found = shapes(series, candidates, self.degree)
        model = best_state_space(Holdout(series, MANY_ORIGINS), structures(found, self.degree))
        columns = series.shape[1]
        self._observation = np.eye(model.lags * columns)[-columns:]
        self._bookmark = Bookmark(model.lags + MEMORY)
        return model

    def predict(self, history: Array, steps: int) -> Array:
        afresh, samples = self._bookmark.advance(history)
        samples = self.scale.apply(samples)
        if afresh:
            self._start(samples[: self.model.lags])
            samples = samples[self.model.lags :]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            for sample in samples:
                try:
                    self._take_in(sample)
                except ValueError:  # its covariance has overflowed, far from the training data
                    self._start(sample[None])
        return collect(self.model.run_from(self._filter.x[None]), steps, self.scale)

    def _start(self, samples: Array) -> None:
        self._filter = self._new_filter(*self._observation.T.shape)
        self._filter.x = latest(samples, self.model.lags).ravel()
        self._filter.P = self.model.initial_covariance()
        self._filter.Q = self.model.process_covariance()
        self._filter.R = np.diag(self.model.observation_variance)

    def _slopes(self, state: Array) -> Array:
        """The Jacobian of one step of the state."""
        shift = np.eye(len(state))[len(self._observation) :]
        return np.vstack([shift, self.model.transition.jacobians(state[None])[0]])

    @abstractmethod
    def _new_filter(self, state_size: int, columns: int) -> Any:
        """A filterpy filter that knows the model's transition."""

    @abstractmethod
    def _take_in(self, sample: Array) -> None:
        """One prediction and one update of the filter."""
