"""A global polynomial model, taken to the limit that the data allow."""

import gmpy2
import numpy as np

from retrobench import Context
from retrobench_plugins.forecasters._closed_loop import Autoregression, Model
from retrobench_plugins.forecasters._delay_forecaster import DelayForecaster
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._polynomial_map import PolynomialMap
from retrobench_plugins.forecasters._polynomial_search import Shape, shapes, structures
from retrobench_plugins.forecasters._selection import MANY_ORIGINS, Holdout
from retrobench_plugins.forecasters._series import Array, Count, latest, training_part
from retrobench_plugins.forecasters._state_space_fit import best_state_space

BITS = 128
_widen = np.frompyfunc(gmpy2.mpfr, 1, 1)


class Polynomial(DelayForecaster):
    """A polynomial of the delay vector: refined if it fits exactly, filtered if there is noise.

    Args:
        lags: The samples in a delay vector. By default they are chosen.
        delay: The steps between those samples. By default it is chosen.
        degree: The degree of the polynomial. By default it is chosen.
    """

    cacheable = True

    def __init__(
        self, lags: Count | None = None, delay: Count | None = None, degree: Count | None = None
    ) -> None:
        super().__init__(lags, delay)
        self.degree = degree

    @property
    def exact(self) -> bool:
        """Whether the fitted polynomial leaves nothing but rounding unexplained."""
        return self._exact is not None

    def fit(self, train: Array, context: Context) -> None:
        self._exact: Shape | None = None
        super().fit(train, context)
        if self._exact:
            with gmpy2.context(precision=BITS):
                series = self.scale.apply(_widen(training_part(train)))
                self.model = _refined(series, self._exact)

    def predict(self, history: Array, steps: int) -> Array:
        if not self._exact:
            return super().predict(history, steps)
        with gmpy2.context(precision=BITS):
            return super().predict(_widen(latest(history, self.model.span)), steps)

    def _learn(self, series: Array, candidates: list[Embedding], context: Context) -> Model:
        found = shapes(series, candidates, self.degree)
        if found[0].exact:
            self._exact = found[0]
            return found[0].fit(series)
        holdout = Holdout(series, MANY_ORIGINS)
        plain = holdout.best(found, lambda shape: shape.fit(holdout.fitting))
        if filterable := structures(found, self.degree):
            filtered = best_state_space(holdout, filterable)
            finalists: list[Model] = [filtered, plain.fit(holdout.fitting)]
            if holdout.best(finalists, lambda model: model) is filtered:
                return filtered
        return plain.fit(series)


def _refined(series: Array, shape: Shape) -> Autoregression:
    """Iterative refinement: fits in float64 what is left over in high precision.

    The solver's own rounding is larger than the data's. Once it is gone, the coefficients average
    the data's rounding away, and are better than any float64.
    """
    vectors, targets = shape.embedding.examples(series)
    rounded = vectors.astype(float)

    def solve(values: Array) -> Array:
        return _widen(PolynomialMap.fit(rounded, values.astype(float), shape.degree).coefficients)

    first = PolynomialMap(shape.degree, solve(targets))
    coefficients = first.coefficients + solve(targets - first(vectors))
    return Autoregression(shape.embedding, PolynomialMap(shape.degree, coefficients))
