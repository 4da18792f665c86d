"""What rankers that are built on other rankers share."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from retrobench import (
    Candidates,
    Example,
    GivesProbabilities,
    InputError,
    Learner,
    Problem,
    Ranker,
    Selective,
    offers,
)
from retrobench_plugins.rankers.common import Floats, Probabilistic, normalised

Weights = list[Annotated[float, Field(gt=0, allow_inf_nan=False)]]


class Composed(Probabilistic):
    """A ranker with other plugins as its parts. It has `fit` only if one of them does."""

    def __init__(self, parts: Sequence[object]) -> None:
        self._learners = [part for part in parts if offers(part, Learner)]
        if self._learners:
            self.fit = self._fit

    def _fit(self, examples: Sequence[Example]) -> None:
        for learner in self._learners:
            learner.fit(examples)


class Combining(Composed):
    """A ranker that needs the scores of all its members, so it applies where they all do."""

    def __init__(self, members: Sequence[Ranker]) -> None:
        super().__init__(members)
        self.members = checked_rankers(members)

    def applies(self, problem: Problem) -> bool:
        return all(applies(member, problem) for member in self.members)


def applies(member: object, problem: Problem) -> bool:
    """Whether a plugin takes on this problem."""
    return not offers(member, Selective) or bool(member.applies(problem))


def checked_rankers(members: Sequence[Ranker]) -> Sequence[Ranker]:
    """The members, if each can score candidates."""
    if not all(offers(member, Ranker) for member in members):
        raise InputError("it needs rankers that score candidates, not searchers")
    return members


def log_shares(weights: Weights | None, members: Sequence[Ranker]) -> Floats:
    """The logarithm of each member's share. The shares are equal if no weights are given."""
    weights = [1.0] * len(members) if weights is None else weights
    if not members or len(weights) != len(members):
        raise InputError("it needs at least one member, and one weight for each")
    return normalised(np.log(weights))


def beliefs(ranker: Ranker, problem: Problem, candidates: Candidates, power: float) -> Floats:
    """A ranker's log probabilities. If it gives none, p is in proportion to rank^-power."""
    # The contract promises a ranker that `score` is called before `log_probabilities`.
    scores = checked(ranker.score(problem, candidates), ranker, candidates)
    if offers(ranker, GivesProbabilities):
        return normalised(
            checked_logs(ranker.log_probabilities(problem, candidates), ranker, candidates)
        )
    _, tie, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    return normalised(-power * np.log(np.cumsum(sizes) - (sizes - 1) / 2)[tie])


def checked(returned: ArrayLike, member: object, candidates: Candidates) -> NDArray[np.generic]:
    """A member's answer, if it has one number for each candidate."""
    answer, name = np.asarray(returned), type(member).__name__
    if answer.shape != (len(candidates),) or answer.dtype.kind not in "biufO":
        raise ValueError(
            f"the member {name} must return one number for each of the {len(candidates)} "
            f"candidates, not shape {answer.shape} of {answer.dtype}"
        )
    if (answer != answer).any():
        raise ValueError(f"the member {name} returned NaN")
    return answer


def checked_logs(returned: ArrayLike, member: object, candidates: Candidates) -> Floats:
    """A member's logarithms, if they can be normalised."""
    logs = checked(returned, member, candidates).astype(float)
    if not np.isfinite(logs.max()):
        raise ValueError(
            f"the member {type(member).__name__} must return a finite logarithm, and no +inf"
        )
    return logs
