"""Twins are starts whose orbits merge, so that no y can tell them apart."""

import math
from collections.abc import Hashable, Sequence

import gmpy2
import numpy as np

from retrobench._contract.rankers import Problem
from retrobench._maps.domain import Point
from retrobench._numbers.number import Number
from retrobench._seeds import generator
from retrobench._tracks.retrodiction.inference.likelihood import MERGING_STEPS
from retrobench._tracks.retrodiction.inference.posterior import Posterior, identity

_RELATIVES = 2**10
_LESS_LIKELY = 64
"""Relatives whose prior is this many times smaller than their start's are left out."""
_LONGER_TWINS = 0.1
"""About the weight of the twins that are too long to trace, as a share of those traced."""
_PATHS = 32
_DEEPEST = 128
"""Past this depth, the typical preimage of a fraction has no prior to speak of."""


def meeting_points(problem: Problem, points: Sequence[Point]) -> list[Hashable]:
    """For each start, a value that it shares with its twins alone."""
    ends = problem.dynamics.land(points, min(problem.n, MERGING_STEPS), 30)
    with gmpy2.context(precision=200):
        return [tuple(f"{gmpy2.mpfr(part) + 3:.24g}" for part in end) for end in ends]


def trace(posterior: Posterior, problem: Problem, wanted: int) -> None:
    """Weighs the starts that the language finds by working back from y.

    It reads the `wanted` number, and beyond that all that are not far longer than the shortest.
    """
    points: list[Point] = []
    best, cut_short = 0.0, True
    for point in map(posterior.domain.point, posterior.language.traced(problem)):
        best = max(best, prior := posterior.prior(point))
        if len(points) >= wanted and prior * _RELATIVES < best:
            cut_short = False
            break
        points.append(point)
    matches = posterior.weigh(points, related=True)
    if cut_short and len(matches) >= _RELATIVES:
        usual = float(np.median([match.weight for match in matches]))
        posterior.unlisted = _LONGER_TWINS * usual * len(matches)
    posterior.traced = len(matches)


def relatives(posterior: Posterior, point: Point) -> list[Point]:
    """Described starts whose orbits soon merge with this one's. A search may stop among them."""
    dynamics, domain = posterior.problem.dynamics, posterior.domain
    steps = min(posterior.problem.n, int(math.log(_RELATIVES, max(dynamics.branch_count, 2))))
    values = dynamics.iterate(domain.rounded([point]), steps)
    for _ in range(steps):
        values = dynamics.preimages(values).reshape(-1, dynamics.dimension)
        values = values[np.isfinite(values).all(axis=1)]
    if not len(values):
        return []
    found = posterior.language.near(domain, values)
    short = np.flatnonzero(np.exp2(-found.bits) * _LESS_LIKELY >= posterior.prior(point))
    return [domain.point(found.point(index)) for index in short.tolist()]


def unlisted_prior(posterior: Posterior, y: Sequence[object]) -> float:
    """The prior of the exact preimages of y that are not among the matches, from random ones.

    On a map that keeps fractions exact, every preimage of a fraction has a description. If they
    are all equally long, the few that were found must not share the probability among them.
    """
    dynamics, n = posterior.problem.dynamics, posterior.problem.n
    if not dynamics.is_rational or n > _DEEPEST or posterior.problem.noise:
        return 0
    rng, xp = generator("preimages"), dynamics.arithmetic(64)
    state, counts = np.array([y] * _PATHS, dtype=object).T, np.ones(_PATHS)
    for _ in range(n):
        children = dynamics.backward(state, xp)
        inside = dynamics.domain.contains(children)
        chosen = (inside * rng.uniform(1, 2, inside.shape)).argmax(axis=1)
        alive = np.flatnonzero(inside.any(axis=1))
        state, counts = children[:, alive, chosen[alive]], (counts * inside.sum(axis=1))[alive]
    points = [tuple(map(Number, coordinates)) for coordinates in state.T]
    return sum(
        count * posterior.prior(point) / _PATHS
        for point, count in zip(points, counts.tolist(), strict=True)
        if identity(point) not in posterior.matches
    )
