"""The baseline."""

import numpy as np
from numpy.typing import NDArray

from retrobench import Candidates, Problem


class RandomOrder:
    """The candidates in a random order."""

    cacheable = True

    def score(self, problem: Problem, candidates: Candidates) -> NDArray[np.float64]:
        return problem.rng.random(len(candidates))
