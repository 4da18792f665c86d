"""One entry that scores where the candidates can be listed, and searches where they cannot."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

import retrobench
from retrobench import (
    Candidates,
    Describer,
    InputError,
    Problem,
    Ranker,
    Searcher,
    offers,
    tie_close,
)
from retrobench_plugins.rankers.combining import (
    Composed,
    Weights,
    applies,
    beliefs,
    checked_logs,
    checked_rankers,
    log_shares,
)
from retrobench_plugins.rankers.common import Floats, log_total
from retrobench_plugins.rankers.evidence import Blur, Evidential, GivesEvidence

_USUAL_MEMBERS = ("mdl", "digit-model", "integer-relation")
_USUAL_SEARCHERS = ("levin",)


class Portfolio(Composed, Evidential):
    """The posterior under a mixture of its members' priors, and its searchers' guesses in turn.

    A member counts for as much as its prior explains y, which it states through `log_evidence`.
    So one that recognises a start outweighs all those that do not. A member without
    `log_evidence` counts as explaining y just as well as an even prior does.

    Args:
        members: The rankers that score. By default `mdl`, `digit-model` and `integer-relation`.
        weights: The prior weight of each member. By default they are equal.
        searchers: The searchers for problems too deep to list. By default `levin`.
    """

    cacheable = True

    def __init__(
        self,
        members: list[Ranker] | None = None,
        weights: Weights | None = None,
        searchers: list[Searcher] | None = None,
    ) -> None:
        if members is None:
            members = list(map(retrobench.ranker, _USUAL_MEMBERS))
        if searchers is None:
            searchers = list(map(retrobench.ranker, _USUAL_SEARCHERS))
        if not all(offers(searcher, Searcher) for searcher in searchers):
            raise InputError("each of its searchers needs a method `search`")
        super().__init__([*members, *searchers])
        self.members, self.searchers = checked_rankers(members), searchers
        self._shares = log_shares(weights, members)

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        total = np.full(len(candidates), -np.inf)
        for member, share in zip(self.members, self._shares, strict=True):
            total = np.logaddexp(total, share + _evidence(member, problem, candidates))
        return tie_close(total, 1e-9)

    def search(self, problem: Problem) -> Iterator[object]:
        searches = [iter(each.search(problem)) for each in self.searchers if applies(each, problem)]
        while searches:
            search = searches.pop(0)
            for guess in itertools.islice(search, 1):
                yield guess
                searches.append(search)

    def describe(
        self, problem: Problem, candidates: Candidates, indices: Sequence[int]
    ) -> list[object | None]:
        """Each candidate as the first member that has a short form for it writes it."""
        forms: list[object | None] = [None] * len(indices)
        for member in self.members:
            if offers(member, Describer) and applies(member, problem):
                found = member.describe(problem, candidates, indices)
                forms = [new if old is None else old for old, new in zip(forms, found, strict=True)]
        return forms


def _evidence(member: Ranker, problem: Problem, candidates: Candidates) -> Floats:
    """A member that declines the problem leaves its share to the even prior."""
    if not applies(member, problem):
        return Blur.of(problem, candidates).even_evidence
    if offers(member, GivesEvidence):
        return checked_logs(member.log_evidence(problem, candidates), member, candidates)
    even = log_total(Blur.of(problem, candidates).even_evidence)
    return beliefs(member, problem, candidates, 1) + even
