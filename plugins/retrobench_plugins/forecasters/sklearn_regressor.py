"""Any scikit-learn regressor as a forecaster."""

import difflib
import warnings
from functools import cache
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags
from sklearn.utils.discovery import all_estimators

from retrobench import Context, InputError
from retrobench_plugins.forecasters._closed_loop import Autoregression, Model
from retrobench_plugins.forecasters._delay_forecaster import DelayForecaster
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._series import Array, Count
from retrobench_plugins.forecasters.local_linear import choose_embedding


class SklearnRegressor(DelayForecaster):
    """A scikit-learn regressor, named by its class, from the delay vector to the next sample."""

    def __init__(
        self,
        estimator: str = "KNeighborsRegressor",
        params: dict[str, Any] | None = None,
        lags: Count | None = None,
        delay: Count | None = None,
    ) -> None:
        super().__init__(lags, delay)
        self._class = _regressor_class(estimator)
        self.params = params or {}
        try:
            regressor = self._class(**self.params)
            if hasattr(regressor, "_parameter_constraints"):
                regressor._validate_params()  # or a bad value would surface only in `fit`
        except (TypeError, ValueError) as error:
            raise InputError(f"bad params for {estimator}: {error}") from error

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
        regressor = self._class(**self.params)
        if "random_state" in regressor.get_params() and "random_state" not in self.params:
            # Sharing the bit generator leaves it untouched unless the regressor really draws.
            regressor.set_params(random_state=np.random.RandomState(context.rng.bit_generator))
        targets = column if get_tags(regressor).target_tags.single_output else column[:, None]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return regressor.fit(vectors, targets)


@cache
def _regressor_class(name: str) -> Any:
    known = dict(all_estimators(type_filter="regressor"))
    if name not in known:
        nearest = difflib.get_close_matches(name.rpartition(".")[2], known, n=1, cutoff=0)[0]
        raise InputError(f"unknown scikit-learn regressor {name!r}; did you mean {nearest!r}?")
    return known[name]
