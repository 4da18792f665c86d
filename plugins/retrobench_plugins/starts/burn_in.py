"""Starts that follow the map's own long-run distribution."""

from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import Dynamics, InputError, Number
from retrobench_plugins.starts.uniform import Uniform

_TRIES = 200


class BurnIn:
    """Where a random real is after `steps` steps. Orbits that escape are drawn again."""

    cacheable = True

    def __init__(self, steps: Annotated[int, Field(ge=0, le=10_000)] = 200) -> None:
        self.steps = steps

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> list[Number]:
        for _ in range(_TRIES):
            point = dynamics.land([Uniform().draw(dynamics, rng)], self.steps, places=50)[0]
            if all(abs(x) < 1e100 for x in point) and dynamics.contains(point.astype(float))[0]:
                # Fresh random bits go on where the computed ones end, so the start is not simple.
                return [Number(f"{x:.40f}+random({rng.integers(2**63)})/10^40") for x in point]
        raise InputError(f"all of {_TRIES} orbits escaped within {self.steps} steps")
