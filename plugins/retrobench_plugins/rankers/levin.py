"""Searchers: they never see the candidates, so they run at any depth."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import Likelihood, Number, Problem
from retrobench_plugins.rankers.common import Floats, blocks
from retrobench_plugins.rankers.language import backward
from retrobench_plugins.rankers.language.plugin import ShortDescriptions
from retrobench_plugins.rankers.language.points import TABLED, Points, listed

Tries = Annotated[int, Field(ge=1, le=10**10)]
_BEFORE_TRACING = 16
"""Trying so many descriptions for each step costs about as much as working back from y."""
_PATIENCE = 4
"""A guess waits until no later one could be more than this many bits likelier."""


class SimplestFirst:
    """The simplest numbers in order, without a look at y: the baseline for searchers.

    Args:
        tries: How many descriptions to guess.
    """

    cacheable = True

    def __init__(self, tries: Tries = 2**17) -> None:
        self.tries = tries

    def search(self, problem: Problem) -> Iterator[list[Number]]:
        for block in listed(problem.dynamics.domain, self.tries):
            yield from map(block.exact, range(len(block)))


class Levin(ShortDescriptions):
    """Tries descriptions shortest first, and yields those whose orbit lands on y.

    On a map that keeps fractions exact it also works back from y, which reaches much longer
    descriptions. With noise, a guess that lands closer to y can overtake a shorter one.

    Args:
        tries: How many descriptions to try.
    """

    cacheable = True

    def __init__(self, tries: Tries = 2**17) -> None:
        self.tries = tries

    def search(self, problem: Problem) -> Iterator[list[Number]]:
        likelihood = Likelihood(problem)
        if problem.noise or problem.observation_noise:
            guesses = _likeliest_first(likelihood, self._weighed(likelihood))
        else:
            guesses = self._landing(likelihood)
        given = set()
        for guess in guesses:
            if (key := tuple(guess)) not in given:
                given.add(key)
                yield guess

    def _landing(self, likelihood: Likelihood) -> Iterator[list[Number]]:
        problem, tried = likelihood.problem, 0
        traceable = problem.arithmetic == "exact" and backward.can_trace(problem)
        for block, chances in self._weighed(likelihood):
            yield from map(block.exact, np.flatnonzero(chances).tolist())
            tried += len(block)
            if traceable and tried >= min(_BEFORE_TRACING * problem.n, self.tries):
                traceable = False
                yield from backward.traced(problem)

    def _weighed(self, likelihood: Likelihood) -> Iterator[tuple[Points, Floats]]:
        """Batches of descriptions, with the chance of y from each."""
        domain, tried = likelihood.problem.dynamics.domain, 0
        for block in listed(domain, self.tries):
            verdicts = likelihood.screen(
                block.values, block.remainders, across_breaks=tried < TABLED
            )
            # Exact orbits are dear, so few are computed past an early hit.
            dear = np.count_nonzero(verdicts.undecided)
            for part in blocks(len(block), math.ceil(len(block) / (1 + dear // (64 + tried // 8)))):
                batch, chances = block[part], verdicts.chances[part]
                if len(undecided := np.flatnonzero(verdicts.undecided[part])):
                    starts = batch.precise(domain, undecided, likelihood.bits)
                    chances[undecided] = likelihood.of(starts).chances
                yield batch, chances
            tried += len(block)


def _likeliest_first(
    likelihood: Likelihood, weighed: Iterable[tuple[Points, Floats]]
) -> Iterator[list[Number]]:
    """In order of description length plus the bits by which a guess falls short of the best fit."""
    waiting: list[tuple[float, int, Points, int]] = []
    arrivals = itertools.count()
    for batch, chances in weighed:
        index = np.flatnonzero(chances)
        costs = batch.bits[index] - np.log2(chances[index] / likelihood.best_chance)
        for cost, each in zip(costs.round(2).tolist(), index.tolist(), strict=True):
            heapq.heappush(waiting, (cost, next(arrivals), batch, each))
        while waiting and waiting[0][0] <= batch.bits[-1] + _PATIENCE:
            *_, batch_held, each = heapq.heappop(waiting)
            yield batch_held.exact(each)
    yield from (batch.exact(each) for *_, batch, each in sorted(waiting))
