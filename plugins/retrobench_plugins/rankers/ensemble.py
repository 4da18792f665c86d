"""A ranker that averages the probabilities of others."""

import numpy as np

import retrobench
from retrobench import Candidates, Problem, Ranker
from retrobench_plugins.rankers.combining import Combining, Weights, beliefs, log_shares
from retrobench_plugins.rankers.common import Floats

_USUAL = {"zlib-decimal": 12.0, "bdm": 1.0, "stretch": 6.0}
"""Under equal weights, the first choice of `bdm` would displace those of `zlib-decimal`, though
it is seldom right. `stretch` spreads its share thinly, so a large share displaces little."""


class Ensemble(Combining):
    """A mixture of its members' probabilities; by default zlib-decimal's, bdm's and stretch's.

    Args:
        members: Any rankers that score. If one gives no probabilities, they are taken to be in
            proportion to 1/rank.
        weights: Each member's share. By default they are 12, 1 and 6 for the default members, and
            equal for any others.
    """

    cacheable = True

    def __init__(self, members: list[Ranker] | None = None, weights: Weights | None = None) -> None:
        if members is None:
            members = list(map(retrobench.ranker, _USUAL))
            weights = list(_USUAL.values()) if weights is None else weights
        super().__init__(members)
        self._shares = log_shares(weights, members)

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        total = np.full(len(candidates), -np.inf)
        for member, share in zip(self.members, self._shares, strict=True):
            total = np.logaddexp(total, beliefs(member, problem, candidates, 1) + share)
        return total
