"""Rankers whose weights are on one scale, so that a mixture of them is again a posterior."""

import math
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from retrobench import Candidates, Problem
from retrobench_plugins.rankers.common import Floats, Probabilistic, blocks, finite_stretch

_FLOAT_ROUNDING = 2.0**-54


@runtime_checkable
class GivesEvidence(Protocol):
    """A ranker that says how well its prior explains y, and not only which candidate it prefers."""

    def log_evidence(self, problem: Problem, candidates: Candidates, /) -> Floats:
        """For each candidate, ln(density of the prior there) + least log stretch − its own.

        The density is blurred by the noise, or else by 10^-digits or 2⁻⁹⁶, whichever is larger.
        """


class Evidential(Probabilistic):
    """A ranker whose `log_weights` are on the scale of `GivesEvidence`."""

    def log_evidence(self, problem: Problem, candidates: Candidates) -> Floats:
        return -self.score(problem, candidates)


def resolution(problem: Problem) -> float:
    """The least blur at which evidence is stated."""
    return max(10.0**-problem.digits, 2.0**-96)


@dataclass(frozen=True)
class Blur:
    """What the dynamics and the noise say of each candidate, before any prior."""

    spread: Floats
    """The deviation of the true start from the candidate; 0 if y is exact."""
    even_evidence: Floats
    """The log evidence of a prior that is even over the domain."""

    @classmethod
    def of(cls, problem: Problem, candidates: Candidates) -> "Blur":
        """Counts the rounding of float64 arithmetic as noise."""
        rounding = _FLOAT_ROUNDING * (problem.arithmetic == "float64")
        if problem.noise or problem.observation_noise or rounding:
            spread, stretch = carried_back(problem, candidates, math.hypot(problem.noise, rounding))
            spread = np.hypot(spread, rounding * abs(candidates.values).max(axis=1))
        else:
            spread, stretch = np.zeros(len(candidates)), finite_stretch(candidates)
        volume = math.prod(side.high - side.low for side in problem.dynamics.domain.sides)
        return cls(spread, stretch.min() - stretch - math.log(volume))


def carried_back(problem: Problem, candidates: Candidates, noise: float) -> tuple[Floats, Floats]:
    """How far noise may have moved each candidate from the start, and its log stretch.

    Args:
        problem: Gives the map, the depth and the observation noise.
        candidates: The preimages of y.
        noise: The deviation of the error that each step adds.
    """
    dynamics, d = problem.dynamics, problem.dynamics.dimension
    spread, stretch = np.empty(len(candidates)), np.zeros(len(candidates))
    for block in blocks(len(candidates)):
        orbits = np.clip(candidates.orbits[block], -1e50, 1e50)
        variance = np.full(len(orbits), problem.observation_noise**2)
        for time in reversed(range(problem.n)):
            variance += noise**2
            slopes = dynamics.jacobian(orbits[:, time])
            growth = slopes[:, 0, 0] ** 2 if d == 1 else abs(np.linalg.det(slopes)) ** (2 / d)
            # At a critical point the slope is 0, and an error e comes back as about √e.
            growth = np.maximum(growth, 4 * np.sqrt(variance) + 1e-300)
            variance /= growth
            stretch[block] += np.log(growth) * (d / 2)
        spread[block] = np.sqrt(variance)
    return spread, stretch
