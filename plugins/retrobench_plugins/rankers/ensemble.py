"""A ranker that averages the probabilities of others."""

import numpy as np

import retrobench
from retrobench import Candidates, Problem, Ranker
from retrobench_plugins.rankers.combining import Combining, Weights, beliefs, log_shares
from retrobench_plugins.rankers.common import Floats, Probabilistic

_USUAL_WEIGHTS = [10.0, 1.0, 10.0]
"""The first choices of `bdm` are seldom right, and at an equal share would displace others."""


class _ByLength(Probabilistic):
    """A ranker whose scores are code lengths, with p ∝ exp(−rate·length).

    Unlike 1/rank, this is nearly flat when no candidate stands out, so other members decide.
    """

    def __init__(self, name: str, rate: float) -> None:
        self._ranker, self._rate = retrobench.ranker(name), rate

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        return -self._rate * np.asarray(self._ranker.score(problem, candidates), dtype=float)


class Ensemble(Combining):
    """A mixture of its members' probabilities; by default zlib-decimal's, bdm's and stretch's.

    Args:
        members: Any rankers that score. If one gives no probabilities, they are taken to be in
            proportion to 1/rank. The default members' come from their code lengths.
        weights: Each member's share. By default they are 10, 1 and 10 for the default members, and
            equal for any others.
    """

    cacheable = True

    def __init__(self, members: list[Ranker] | None = None, weights: Weights | None = None) -> None:
        if members is None:
            members = [
                _ByLength("zlib-decimal", 1),
                _ByLength("bdm", 0.1),
                retrobench.ranker("stretch"),
            ]
            weights = _USUAL_WEIGHTS if weights is None else weights
        super().__init__(members)
        self._shares = log_shares(weights, members)

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        total = np.full(len(candidates), -np.inf)
        for member, share in zip(self.members, self._shares, strict=True):
            total = np.logaddexp(total, beliefs(member, problem, candidates, 1) + share)
        return total
