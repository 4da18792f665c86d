"""What rankers that are built on other rankers share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from retrobench import Candidates, Example, InputError, Problem, Ranker
from retrobench_plugins.rankers.common import Floats, Probabilistic, normalised


class Combining(Probabilistic):
    """It applies where all its members do, and learns if any of them does."""

    def __init__(self, members: Sequence[Ranker]) -> None:
        if not all(hasattr(member, "score") for member in members):
            raise InputError("it needs rankers that score candidates, not searchers")
        self.members: Sequence[Any] = members
        if any(hasattr(member, "fit") for member in members):
            self.fit = self._fit

    def applies(self, problem: Problem) -> bool:
        return all(each.applies(problem) for each in self.members if hasattr(each, "applies"))

    def _fit(self, examples: Sequence[Example]) -> None:
        for member in self.members:
            if hasattr(member, "fit"):
                member.fit(examples)


def beliefs(ranker: Any, problem: Problem, candidates: Candidates, power: float) -> Floats:
    """A ranker's log probabilities; if it gives none, those of p ∝ rank^-power."""
    if hasattr(ranker, "log_probabilities"):
        return normalised(np.asarray(ranker.log_probabilities(problem, candidates), dtype=float))
    scores = np.asarray(ranker.score(problem, candidates))
    if (scores != scores).any():
        raise ValueError("a member returned NaN")
    _, tie, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    return normalised(-power * np.log(np.cumsum(sizes) - (sizes - 1) / 2)[tie])
