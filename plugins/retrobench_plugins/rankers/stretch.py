"""The paper's stretch factor."""

from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import Candidates, Problem, tie_close
from retrobench_plugins.rankers.common import Floats, Probabilistic, finite_stretch

_ROUNDING = 1e-10
_REACH = 6
_NEIGHBOURS = 256


class Stretch(Probabilistic):
    """Least stretched first: p ∝ 1/|det g′|, smoothed over a width `epsilon` if given."""

    cacheable = True

    def __init__(self, epsilon: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0) -> None:
        self.epsilon = epsilon

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        weights = -finite_stretch(candidates)
        if self.epsilon:
            weights = _smeared(candidates.values, weights, self.epsilon)
        return tie_close(weights, _ROUNDING)


def _smeared(values: Floats, log_weights: Floats, width: float) -> Floats:
    """The kernel-weighted mean of the weights around each candidate."""
    from scipy.spatial import KDTree

    weights = np.exp(log_weights - log_weights.max())
    # Cells much finer than the kernel stand for the candidates in them, which bounds the cost.
    fineness = _NEIGHBOURS ** (1 / values.shape[1]) / (2 * _REACH)
    centred = (values - (values.min(axis=0) + values.max(axis=0)) / 2) / width
    cells, cell_of = np.unique(np.rint(centred * fineness), axis=0, return_inverse=True)
    counts, masses = np.bincount(cell_of), np.bincount(cell_of, weights)
    centres = np.stack([np.bincount(cell_of, axis) / counts for axis in centred.T], axis=1)
    tree = KDTree(centres)
    pairs = tree.sparse_distance_matrix(tree, _REACH, output_type="ndarray")
    kernel = np.exp(-(pairs["v"] ** 2) / 2)
    total, count = (
        np.bincount(pairs["i"], kernel * each[pairs["j"]], len(cells)) for each in (masses, counts)
    )
    return np.log(np.maximum(total / count, np.finfo(float).tiny))[cell_of]
