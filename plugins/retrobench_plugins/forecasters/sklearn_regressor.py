"""Any scikit-learn regressor as a forecaster."""

import warnings
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags

from retrobench import Context
from retrobench_plugins.estimators import NamedEstimator
from retrobench_plugins.forecasters._closed_loop import Autoregression, Model
from retrobench_plugins.forecasters._delay_forecaster import DelayForecaster
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._series import Array, Count
from retrobench_plugins.forecasters.local_linear import choose_embedding


class SklearnRegressor(DelayForecaster):
    """A scikit-learn regressor, named by its class, from the delay vector to the next sample.

    Args:
        estimator: The name of the regressor's class, such as `SVR`.
        params: The arguments of that class.
        lags: The samples in a delay vector. By default they are chosen.
        delay: The steps between those samples. By default it is chosen.
    """

    cacheable = True

    def __init__(
        self,
        estimator: str = "KNeighborsRegressor",
        params: dict[str, Any] | None = None,
        lags: Count | None = None,
        delay: Count | None = None,
    ) -> None:
        super().__init__(lags, delay)
        self._estimator = NamedEstimator("regressor", estimator, params)

    def _learn(self, series: Array, candidates: list[Embedding], context: Context) -> Model:
        embedding = choose_embedding(series, candidates)
        vectors, successors = embedding.examples(series)
        regressors = [self._fitted(vectors, column, context) for column in successors.T]
        return Autoregression(
            embedding, lambda batch: np.column_stack([r.predict(batch) for r in regressors])
        )

    def predict(self, history: Array, steps: int) -> Array:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return super().predict(history, steps)

    def _fitted(self, vectors: Array, column: Array, context: Context) -> Any:
        regressor = self._estimator.build(context.rng)
        targets = column if get_tags(regressor).target_tags.single_output else column[:, None]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return regressor.fit(vectors, targets)
