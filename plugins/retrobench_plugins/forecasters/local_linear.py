"""Farmer and Sidorowich's local linear prediction."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.spatial import KDTree

from retrobench import Context
from retrobench_plugins.forecasters._closed_loop import Autoregression, Model
from retrobench_plugins.forecasters._delay_forecaster import DelayForecaster
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._selection import Holdout
from retrobench_plugins.forecasters._series import Array, Count

NEIGHBOURS_PER_COEFFICIENT = (2, 4, 8, 16, 32)
RIDGE = 1e-6  # relative to the spread of the neighbourhood
COINCIDENT = 1e-20  # a squared spread below this is rounding, and gives no slope


class LocalLinear(DelayForecaster):
    """Fits a linear map to the nearest training contexts, anew at each step.

    Args:
        lags: The samples in a delay vector. By default they are chosen.
        delay: The steps between those samples. By default it is chosen.
        neighbours: How many contexts each map is fitted to. By default it is chosen.
    """

    cacheable = True

    def __init__(
        self,
        lags: Count | None = None,
        delay: Count | None = None,
        neighbours: Annotated[int, Field(ge=2)] | None = None,
    ) -> None:
        super().__init__(lags, delay)
        self.neighbours = neighbours

    def _learn(self, series: Array, candidates: list[Embedding], context: Context) -> Model:
        holdout = Holdout(series)
        embedding = _best_embedding(holdout, candidates, self.neighbours)
        coefficients = embedding.lags * series.shape[1] + 1
        sizes = [ratio * coefficients for ratio in NEIGHBOURS_PER_COEFFICIENT]
        neighbours = self.neighbours or holdout.best(
            sizes, lambda size: _local_model(holdout.fitting, embedding, size)
        )
        return _local_model(series, embedding, neighbours)


def choose_embedding(series: Array, candidates: list[Embedding]) -> Embedding:
    """The embedding in which local linear maps forecast best, for models too slow to try each."""
    holdout = Holdout(series)
    best = _best_embedding(holdout, candidates, None)
    pairs = np.hstack(best.examples(holdout.fitting))
    distinct = len(np.unique(pairs.round(9), axis=0))
    if 2 * distinct > len(pairs):
        return best
    # A series that repeats itself is learnt by rote in too few lags for a smooth model. A
    # neighbourhood several times as large as its repeats shows where it is smooth.
    richer = [embedding for embedding in candidates if embedding >= best]
    short = Holdout(series[-8 * (distinct + max(embedding.span for embedding in richer)) :])
    return _best_embedding(short, richer, 8 * len(short.fitting) // distinct)


def _best_embedding(
    holdout: Holdout, candidates: list[Embedding], neighbours: int | None
) -> Embedding:
    return holdout.best(candidates, lambda e: _local_model(holdout.fitting, e, neighbours))


def _local_model(series: Array, embedding: Embedding, neighbours: int | None) -> Autoregression:
    contexts, successors = embedding.examples(series)
    width = contexts.shape[1]
    count = min(neighbours or 4 * (width + 1), len(contexts))
    tree = KDTree(contexts)
    pairs = np.hstack([contexts, successors])
    identity = np.eye(width)

    def step(vectors: Array) -> Array:
        near = pairs[tree.query(vectors, count)[1]]
        centre = near.sum(axis=1, keepdims=True) / count
        near -= centre
        moments = near[..., :width].mT @ near
        gram, cross = moments[..., :width], moments[..., width:]
        ridge = RIDGE * gram.trace(axis1=1, axis2=2) + COINCIDENT
        slopes = np.linalg.solve(gram + ridge[:, None, None] * identity, cross)
        return (centre[..., width:] + (vectors[:, None] - centre[..., :width]) @ slopes)[:, 0]

    return Autoregression(embedding, step)
