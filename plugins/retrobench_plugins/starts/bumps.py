"""Starts that are random reals with a smooth, uneven density."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import Candidates, Domain, Dynamics, Number
from retrobench_plugins.starts.uniform import flat_between, random_between

_GOLDEN = (math.sqrt(5) - 1) / 2
_CELLS = 10**12
"""A draw picks one of so many equal cells of a side, and then a random real within it."""


class Bumps:
    """Random reals that crowd into `peaks` bell curves, each of deviation `width` of the side.

    The curves are von Mises densities that wrap round each side of the domain. Peak k stands at
    the fractional part of k times the golden ratio.
    """

    cacheable = True

    def __init__(
        self,
        peaks: Annotated[int, Field(ge=1, le=1000)] = 3,
        width: Annotated[float, Field(ge=2e-4, le=1)] = 0.02,
    ) -> None:
        self.peaks, self.width = peaks, width
        self._angles = math.tau * (np.arange(1, peaks + 1) * _GOLDEN % 1)
        self._concentration = (math.tau * width) ** -2

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> list[Number]:
        point = []
        for side in dynamics.domain.sides:
            angle = rng.vonmises(rng.choice(self._angles), self._concentration)
            cell = (side.high - side.low) / _CELLS
            low = side.low + cell * (math.floor(angle / math.tau * _CELLS) % _CELLS)
            point.append(random_between(low, low + cell, rng))
        return point

    def log_density(
        self, domain: Domain, candidates: Candidates, blur: float
    ) -> NDArray[np.float64] | None:
        lows, highs = domain.bounds
        if 3 * blur > self.width * min(highs - lows):
            return None
        angles = math.tau * (candidates.values - lows) / (highs - lows)
        logs = np.full(angles.shape, -np.inf)
        for peak in self._angles:
            logs = np.logaddexp(logs, self._concentration * (np.cos(angles - peak) - 1))
        return logs.sum(axis=1) + flat_between(lows, highs, candidates)
