"""The paper's stretch factor."""

from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import Candidates, Problem, tie_close
from retrobench_plugins.rankers.common import Floats, Probabilistic, finite_stretch
from retrobench_plugins.rankers.gaussian_kernel import GaussianKernel

_ROUNDING = 1e-10


class Stretch(Probabilistic):
    """Least stretched first: p ∝ 1/|det g′|, where g is all n steps of the map.

    Args:
        epsilon: If above 0, p is averaged under a Gaussian of this deviation around a candidate.
    """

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
    weights, kernel = np.exp(log_weights - log_weights.max()), GaussianKernel(values, width)
    means = kernel.sums(weights) / kernel.sums(np.ones(len(values)))
    return np.log(np.maximum(means, np.finfo(float).tiny))
