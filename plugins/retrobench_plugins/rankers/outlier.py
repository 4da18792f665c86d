"""The paper's second approach, with any measure of being an outlier."""

import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors

from retrobench import Candidates, Problem, tie_close
from retrobench_plugins.estimators import NamedEstimator
from retrobench_plugins.rankers.common import Floats, blocks

_FEWEST = 4


class Outlier:
    """Strongest outlier first, by any scikit-learn detector fitted on the candidates.

    Args:
        detector: The name of the detector's class.
        params: The arguments of that class.
    """

    cacheable = True

    def __init__(
        self, detector: str = "LocalOutlierFactor", params: dict[str, Any] | None = None
    ) -> None:
        self.detector = NamedEstimator("outlier detector", detector, params)

    def score(self, problem: Problem, candidates: Candidates) -> Floats:
        values = candidates.values
        if len(values) < _FEWEST:
            return np.zeros(len(values))
        detector = self.detector.build(problem.rng)
        if isinstance(detector, LocalOutlierFactor):
            return tie_close(-_local_outlier_factors(detector, values), 1e-8)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # on few candidates
            detector.fit(values)
        scores = [detector.score_samples(values[block]) for block in blocks(len(values))]
        return tie_close(np.concatenate(scores), 1e-8)


class _Neighbours(NamedTuple):
    """The nearest other points to each point of a block."""

    block: slice
    distances: Floats
    indices: NDArray[np.intp]


def _local_outlier_factors(detector: LocalOutlierFactor, values: Floats) -> Floats:
    """What `detector.fit` computes, without holding every point's neighbours at once.

    Each of the three stages needs the stage before it to be done for a point's neighbours. The
    points are in ascending order, so a block seldom waits long for that.
    """
    settings = {
        key: detector.get_params()[key]
        for key in NearestNeighbors().get_params()
        if key != "radius"
    }
    finder = NearestNeighbors(
        **settings | {"n_neighbors": min(detector.n_neighbors, len(values) - 1)}
    )
    radii, densities, factors = np.empty((3, len(values)))

    def with_radii() -> Iterator[_Neighbours]:
        for near in _neighbours(finder, values):
            radii[near.block] = near.distances[:, -1]
            yield near

    def with_densities() -> Iterator[_Neighbours]:
        for near in _once_ready(with_radii()):
            reach = np.maximum(near.distances, radii[near.indices])
            densities[near.block] = 1 / (reach.mean(axis=1) + 1e-10)
            yield near

    for near in _once_ready(with_densities()):
        factors[near.block] = (densities[near.indices] / densities[near.block, None]).mean(axis=1)
    return factors


def _neighbours(finder: NearestNeighbors, values: Floats) -> Iterator[_Neighbours]:
    finder.fit(values)
    for block in blocks(len(values)):
        distances, indices = finder.kneighbors(values[block], finder.n_neighbors + 1)
        others = indices != block.start + np.arange(len(indices))[:, None]
        others[others.all(axis=1), 0] = False  # among many equal points, one stands for the point
        yield _Neighbours(
            block, *(each[others].reshape(len(each), -1) for each in (distances, indices))
        )


def _once_ready(stream: Iterator[_Neighbours]) -> Iterator[_Neighbours]:
    """Holds each block back until the blocks of all its neighbours have come."""
    waiting: deque[_Neighbours] = deque()
    for latest in stream:
        waiting.append(latest)
        while waiting and waiting[0].indices.max() < latest.block.stop:
            yield waiting.popleft()
