"""The paper's second approach, and the baseline that is its opposite."""

import numpy as np

from retrobench import Candidates, Problem, tie_close
from retrobench_plugins.rankers.common import Floats, Probabilistic, neighbour_distances

_ROUNDING = 2.0**-48


class Density(Probabilistic):
    """Farthest from its nearest neighbour first, with the paper's probability code p ∝ Sᵈ."""

    cacheable = True

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        return problem.dynamics.dimension * np.log(_spacing(candidates))


class HighDensity:
    """Closest to its nearest neighbour first."""

    cacheable = True

    def score(self, problem: Problem, candidates: Candidates) -> Floats:
        return _spacing(candidates)


def _spacing(candidates: Candidates) -> Floats:
    values = candidates.values
    tolerance = _ROUNDING * max(1, abs(values).max())
    return np.maximum(tie_close(neighbour_distances(values), tolerance), tolerance)
