"""Trying a language's descriptions, shortest first, in every way that y may have been computed."""

import math
from collections.abc import Callable

import numpy as np

from retrobench._contract.language import Described
from retrobench._contract.rankers import Problem
from retrobench._numbers.arithmetic import Precise
from retrobench._numbers.types import Indices
from retrobench._tracks.retrodiction.inference.posterior import (
    EXACT,
    FLOAT64,
    Ending,
    Posterior,
    Way,
)

DEFAULT_TRIES = 10**7
NOTICEABLE = 1e-3
"""A description that could not reach this probability is not worth trying."""
_SHORT = 2**17
"""Orbits of so many first descriptions are followed on both sides of a break."""
_TRIED_IN_COLLAPSE = 2**14
_SIEVED = 64
"""Up to this depth, the sieve leaves few exact orbits to compute."""


class Sweep:
    """Adds what it finds to a posterior, and leaves in each way how far it went and why."""

    def __init__(self, posterior: Posterior, tries: int) -> None:
        self._posterior, self._tries = posterior, tries
        share = max(tries, DEFAULT_TRIES) / len(posterior.ways)
        self._exact_orbits = math.ceil(share * _exact_orbits_a_try(posterior.problem))
        self._best = (0.0, 0.0)
        """The weight and the length of the likeliest description that it has found."""

    def run(self, progress: Callable[[int], None]) -> None:
        """`progress` is called with the number of descriptions tried so far."""
        posterior, listed = self._posterior, 0
        for block in posterior.language.listed(posterior.domain, self._tries):
            for way in posterior.ways:
                way.ending = way.ending or self._ending(way, float(block.bits.min()))
            if not (going := [way for way in posterior.ways if not way.ending]):
                return
            # One sieve serves all the ways: that of the last, or of exact orbits, is the widest.
            widest = [way for way in going if way.name != FLOAT64 or way.likelihood.problem.noise]
            kept = np.arange(len(block))
            if widest and len(going) > 1:
                sieve = widest[-1].likelihood.sieve
                kept = np.flatnonzero(sieve(block.values, across_breaks=listed < _SHORT))
            for way in going:
                self._try(way, block, kept, across_breaks=listed < _SHORT)
            progress(listed := listed + len(block))
        for way in posterior.ways:
            way.ending = way.ending or Ending.LIMIT

    def _ending(self, way: Way, bits: float) -> Ending | None:
        posterior = self._posterior
        if not way.tried:  # starts that were traced back from y are known to be the shortest
            return Ending.SETTLED if posterior.traced and posterior.settled else None
        if 2 ** (1 - bits) * way.prior * way.likelihood.best_chance < NOTICEABLE * posterior.total:
            return Ending.TOO_LONG
        # The length of the best find is finished, so that its twins are met.
        if posterior.settled and bits > self._best[1] + 1e-6:
            return Ending.SETTLED
        in_vain = way.name != EXACT and way.tried >= _TRIED_IN_COLLAPSE and not way.hits
        return Ending.UNREACHABLE if in_vain and posterior.coincidence.floats_collapse else None

    def _try(self, way: Way, block: Described, kept: Indices, across_breaks: bool) -> None:
        likelihood, end = way.likelihood, len(block)
        verdicts = likelihood.screen(
            block.values[kept], lambda: block.remainders(kept), across_breaks=across_breaks
        )
        chances, blurred = verdicts.chances, verdicts.blurred
        if way.name == FLOAT64 and not likelihood.problem.noise:
            other = np.flatnonzero((block.computed[kept] != block.values[kept]).any(axis=1))
            computed = likelihood.screen(block.computed[kept[other]]).chances
            chances[other] = np.maximum(chances[other], computed)
        undecided = np.flatnonzero(verdicts.undecided)
        if len(undecided) > self._exact_orbits:
            end, way.ending = int(kept[undecided[self._exact_orbits]]), Ending.LIMIT
            undecided = undecided[: self._exact_orbits]
        self._exact_orbits -= len(undecided)
        exact = likelihood.of(block.precise(kept[undecided], likelihood.bits))
        chances[undecided], blurred[undecided] = exact.chances, exact.blurred
        way.tried += end
        way.covered += np.exp2(-block.bits[:end]).sum() - np.exp2(-block.bits[kept[blurred]]).sum()
        for hit in np.flatnonzero((chances > 0) & ~blurred):
            point = self._posterior.domain.point(block.point(int(kept[hit])))
            match = self._posterior.record(point, way, float(chances[hit]))
            self._best = max(self._best, (match.weight, float(block.bits[kept[hit]])))
            way.hits += 1


def _exact_orbits_a_try(problem: Problem) -> float:
    """Exact orbits cost far more than float ones, so fewer are allowed than there are tries.

    The costs are in rough microseconds. They are fixed, so that an answer is the same on any
    machine.
    """
    dynamics, n = problem.dynamics, problem.n
    bits, xp = 200 + dynamics.bits_lost(n), Precise(64)
    middle = dynamics.domain.point(dynamics.domain.bounds.mean(axis=0))
    if dynamics.leap(dynamics.domain.state([middle], xp), n, xp) is None:
        cost = 8 + n * dynamics.dimension**2 * (1 + bits / 1500)
    else:
        cost = 8 if dynamics.is_rational else 8 + bits / 25
    # Working back from y covers the fractions and decimals of a map that keeps them exact.
    traceable = dynamics.dimension == 1 and dynamics.is_rational and not problem.noise
    return (0.06 if traceable and n > _SIEVED else 1.2) / cost
