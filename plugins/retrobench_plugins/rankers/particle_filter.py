"""The paper's particle filter."""

from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import Candidates, Problem
from retrobench_plugins.rankers.common import Floats, Probabilistic

_LARGEST = 1e150


class ParticleFilter(Probabilistic):
    """Random starts run forward and are weighted by how near they land to y.

    A candidate's posterior is the weight of the particles that began nearest to it. The
    likelihood is Gaussian with deviation `bandwidth` (times |y|, if y is large), widened by the
    problem's observation noise. There is one observation, so there is nothing to resample for.

    Args:
        particles: The number of random starts.
        bandwidth: The deviation of the likelihood.
    """

    cacheable = True

    def __init__(
        self,
        particles: Annotated[int, Field(ge=1, le=10**7)] = 10_000,
        bandwidth: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 0.01,
    ) -> None:
        self.particles, self.bandwidth = particles, bandwidth

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        dynamics, rng = problem.dynamics, problem.rng
        points = starts = dynamics.sample(rng, self.particles)
        for _ in range(problem.n):
            points = dynamics.step(points)
            if problem.noise:
                points = dynamics.clip(points + rng.normal(0, problem.noise, points.shape))
        y = np.array([float(min(max(part, -_LARGEST), _LARGEST)) for part in problem.y_coordinates])
        deviation = np.hypot(self.bandwidth * max(1, abs(y).max()), problem.observation_noise)
        with np.errstate(all="ignore"):
            misses = (((points - y) / deviation) ** 2).sum(axis=1)
        landed = np.isfinite(misses)
        weights = np.exp((misses[landed].min(initial=np.inf) - misses[landed]) / 2)
        _, nearest = candidates.nearest(starts[landed])
        # One particle's weight is shared out, since so few cannot rule a candidate out.
        return np.log(np.bincount(nearest, weights, len(candidates)) + 1 / len(candidates))
