"""Kernel ridge regression, for measured series that no polynomial fits."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from retrobench import Context
from retrobench_plugins.forecasters._closed_loop import Autoregression, Model
from retrobench_plugins.forecasters._delay_forecaster import DelayForecaster
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._selection import Holdout
from retrobench_plugins.forecasters._series import Array, Count, spread_out

WIDTH = 0.3  # of the kernel, as a share of the spread of the delay vectors
RIDGES = (1.0, 1e-2, 1e-4, 1e-6)
SCREENING_CENTRES = 400  # for choosing the embedding
SCREENING_RIDGE = 1e-4
ORIGINS = 256


class KernelRidge(DelayForecaster):
    """A sum of Matérn kernels, centred on delay vectors of the training part."""

    cacheable = True

    def __init__(
        self, lags: Count | None = None, delay: Count | None = None, centres: Count = 2000
    ) -> None:
        super().__init__(lags, delay)
        self.centres = centres

    def _learn(self, series: Array, candidates: list[Embedding], context: Context) -> Model:
        holdout, few = Holdout(series, ORIGINS), min(self.centres, SCREENING_CENTRES)
        embedding = holdout.best(
            candidates, lambda each: _fitter(holdout.fitting, each, few)(SCREENING_RIDGE)
        )
        ridge = holdout.best(RIDGES, _fitter(holdout.fitting, embedding, self.centres))
        return _fitter(series, embedding, self.centres)(ridge)


def _fitter(series: Array, embedding: Embedding, count: int) -> Callable[[float], Model]:
    """From a ridge to its model. The work that all ridges share is done once."""
    vectors, targets = embedding.examples(series)
    width = WIDTH * np.sqrt(vectors.var(axis=0).sum()) or 1
    centres = np.unique(vectors[spread_out(len(vectors), count)], axis=0)

    def kernels(batch: Array) -> Array:
        distances = cdist(batch, centres) / width
        return (1 + distances * (1 + distances / 3)) * np.exp(-distances)

    level, features, penalty = targets.mean(axis=0), kernels(vectors), kernels(centres)
    gram, cross = features.T @ features, features.T @ (targets - level)
    gram[np.diag_indices_from(gram)] *= 1 + 1e-12  # centres may all but coincide

    def fitted(ridge: float) -> Model:
        weights = np.linalg.solve(gram + ridge * penalty, cross)
        return Autoregression(embedding, lambda batch: kernels(batch) @ weights + level)

    return fitted
