"""A ranker that combines others."""

from typing import Annotated

import numpy as np
from pydantic import Field

import retrobench
from retrobench import Candidates, InputError, Problem, Ranker
from retrobench_plugins.rankers.combining import Combining, beliefs
from retrobench_plugins.rankers.common import Floats

_USUAL = ("zlib-decimal", "bdm", "stretch")


class Ensemble(Combining):
    """A mixture of its members' probabilities; by default zlib-decimal's, bdm's and stretch's."""

    cacheable = True

    def __init__(
        self,
        members: list[Ranker] | None = None,
        weights: list[Annotated[float, Field(gt=0, allow_inf_nan=False)]] | None = None,
    ) -> None:
        super().__init__(list(map(retrobench.ranker, _USUAL)) if members is None else members)
        self.weights = [1.0] * len(self.members) if weights is None else weights
        if not self.members or len(self.weights) != len(self.members):
            raise InputError("it needs at least one member, and one weight for each")

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        total = np.full(len(candidates), -np.inf)
        for member, weight in zip(self.members, self.weights, strict=True):
            total = np.logaddexp(total, beliefs(member, problem, candidates, 1) + np.log(weight))
        return total
