"""What a ranker is handed, and what it must offer."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from retrobench._maps.candidates import Candidates
from retrobench._maps.dynamics import Dynamics, Map


@dataclass(frozen=True)
class Problem:
    """All that a ranker is told: never the start, its family or the run's seed."""

    dynamics: Dynamics
    """The map, ready to apply to float arrays."""
    n: int
    y: Any
    """A gmpy2 number: an mpq, an mpc on the plane, a tuple of mpq in a box."""
    noise: float
    observation_noise: float
    digits: int
    rng: np.random.Generator

    @property
    def map(self) -> Map:
        return self.dynamics.map

    @property
    def y_coordinates(self) -> tuple[Any, ...]:
        """y as d real gmpy2 numbers, whatever the domain."""
        if self.dynamics.domain.is_complex:
            return (self.y.real, self.y.imag)
        return self.y if isinstance(self.y, tuple) else (self.y,)


@dataclass(frozen=True)
class Example:
    """A labelled problem, for a ranker that learns."""

    problem: Problem
    candidates: Candidates
    target: int
    """The index of the true start among the candidates."""


class Ranker(Protocol):
    """Optional: `applies(problem)`, `fit(examples)`, `log_probabilities`, `describe`."""

    def score(self, problem: Problem, candidates: Candidates, /) -> ArrayLike: ...
