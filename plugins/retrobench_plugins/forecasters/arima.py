"""Autoregressive integrated moving averages."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import NonNegativeInt
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.stattools import kpss

from retrobench import Context
from retrobench_plugins.forecasters._bookmark import Bookmark
from retrobench_plugins.forecasters._series import MIN_SAMPLES, Array, Scale, training_part

MAX_FITTED = 2000
MEMORY = 1000
MAX_DIFFERENCES = 2
ARMA_ORDERS = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (2, 1), (2, 2), (4, 0), (8, 0))


class Arima:
    """An ARIMA(p, d, q) model of each column, fitted by maximum likelihood.

    Args:
        order: p, d and q. By default the KPSS test chooses d, and BIC the others.
    """

    cacheable = True

    def __init__(
        self, order: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt] | None = None
    ) -> None:
        self.order = order

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train, max(MIN_SAMPLES, 4 * sum(self.order or ())), MAX_FITTED)
        self._scale = Scale.of(train)
        self._bookmark = Bookmark(MEMORY)
        # statsmodels warns of every poor starting value and slow convergence, which on chaotic
        # data is the rule. The forecast's own score says how good the fit is.
        with warnings.catch_warnings(action="ignore"):
            self._results = {
                index: self._fitted(column)
                for index, column in enumerate(self._scale.apply(train).T)
                if column.any()  # a constant column has no likelihood
            }

    def predict(self, history: Array, steps: int) -> Array:
        afresh, samples = self._bookmark.advance(history)
        forecast = np.zeros((steps, history.shape[1]))
        with warnings.catch_warnings(action="ignore"):
            for index, result in self._results.items():
                if len(samples):
                    take_in = result.apply if afresh else result.extend
                    self._results[index] = take_in(self._scale.apply(samples)[:, index])
                forecast[:, index] = self._results[index].forecast(steps)
        return self._scale.undo(forecast)

    def _fitted(self, column: Array) -> Any:
        if self.order:
            return ARIMA(column, order=self.order).fit(cov_type="none")
        differences = _differences_needed(column)
        results = []
        for p, q in ARMA_ORDERS:
            with suppress(np.linalg.LinAlgError):  # an order that the data cannot identify
                results.append(ARIMA(column, order=(p, differences, q)).fit(cov_type="none"))
        return min(results, key=lambda result: np.nan_to_num(result.bic, nan=np.inf))


def _differences_needed(column: Array) -> int:
    """How often to difference before the KPSS test accepts stationarity at the 1% level."""
    for differences in range(MAX_DIFFERENCES):
        differenced = np.diff(column, differences)
        if np.ptp(differenced) < 1e-12:
            return differences + 1  # ARIMA has no constant once it differences
        test = kpss(differenced, nlags=int(np.sqrt(len(column))), result_object=True)
        if test.statistic < test.critical_values["1%"]:
            return differences
    return MAX_DIFFERENCES
