"""Lorenz's method of analogues."""

from scipy.spatial import KDTree

from retrobench import Context
from retrobench_plugins.forecasters._closed_loop import Autoregression, Model
from retrobench_plugins.forecasters._delay_forecaster import DelayForecaster
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._selection import MANY_ORIGINS, Holdout
from retrobench_plugins.forecasters._series import Array


class Analogue(DelayForecaster):
    """Says what followed the nearest context in the training part.

    Args:
        lags: The samples in a delay vector. By default they are chosen.
        delay: The steps between those samples. By default it is chosen.
    """

    cacheable = True

    def _learn(self, series: Array, candidates: list[Embedding], context: Context) -> Model:
        holdout = Holdout(series, MANY_ORIGINS)
        return _lookup(series, holdout.best(candidates, lambda e: _lookup(holdout.fitting, e)))


def _lookup(series: Array, embedding: Embedding) -> Autoregression:
    contexts, successors = embedding.examples(series)
    tree = KDTree(contexts)
    return Autoregression(embedding, lambda vectors: successors[tree.query(vectors)[1]])
