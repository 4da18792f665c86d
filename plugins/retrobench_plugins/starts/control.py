"""Starts on which nothing can beat chance."""

import numpy as np

from retrobench import AnyCandidate, Dynamics
from retrobench_plugins.starts.uniform import Uniform


class Control:
    """y is fixed first, from a random real; then the start is drawn evenly from its candidates."""

    cacheable = True

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> AnyCandidate:
        return AnyCandidate(Uniform().draw(dynamics, rng))
