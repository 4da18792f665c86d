"""Searchers: they never see the candidates, so they run at any depth."""

import math
from collections.abc import Iterator
from typing import Annotated

import gmpy2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import Number, Problem
from retrobench_plugins.rankers.common import Floats
from retrobench_plugins.rankers.language.points import simplest_points

Tries = Annotated[int, Field(ge=1, le=2**21)]
_DEVIATIONS = 5
_ROUNDING = 1e-15
_FLOAT_DEPTH = 64
"""Past this depth floats say nothing of where a chaotic orbit lands."""


class SimplestFirst:
    """The simplest numbers in order, without a look at y: the baseline for searchers."""

    cacheable = True

    def __init__(self, tries: Tries = 2**17) -> None:
        self.tries = tries

    def search(self, problem: Problem) -> Iterator[list[Number]]:
        points = simplest_points(problem.dynamics.domain, self.tries)
        return map(points.exact, range(len(points)))


class Levin:
    """Tries descriptions shortest first, and yields those whose orbit lands on y."""

    cacheable = True

    def __init__(self, tries: Tries = 2**17) -> None:
        self.tries = tries

    def search(self, problem: Problem) -> Iterator[list[Number]]:
        points = simplest_points(problem.dynamics.domain, self.tries)
        first = 0
        while first < len(points):
            # Batches grow, so that little is done past an early hit.
            size = 64 + first // 8 if problem.n > _FLOAT_DEPTH else min(256 + first, 8192)
            possible = first + np.flatnonzero(
                _may_land(problem, points.values[first : first + size])
            )
            starts = list(map(points.exact, possible.tolist()))
            yield from starts if problem.noise or not starts else _landing(problem, starts)
            first += size


def _may_land(problem: Problem, starts: Floats) -> NDArray[np.bool_]:
    """False where float orbits rule a start out, allowing for their rounding and for noise."""
    dynamics = problem.dynamics
    y = np.array([float(gmpy2.mpfr(part)) for part in problem.y_coordinates])
    if problem.n > _FLOAT_DEPTH or not (abs(y) < 1e100).all():
        return np.ones(len(starts), dtype=bool)
    # An orbit through a break of the map could fall on its wrong side, so both are followed.
    points = np.concatenate([starts - _ROUNDING, starts + _ROUNDING])
    variance = np.full(len(points), (4 * _ROUNDING) ** 2)
    with np.errstate(all="ignore"):
        for _ in range(problem.n):
            growth = (dynamics.jacobian(points) ** 2).sum(axis=(1, 2)) / (
                1 + dynamics.domain.is_complex
            )
            points = dynamics.step(points)
            rounding = _ROUNDING**2 * np.maximum(1, (points**2).sum(axis=1))
            # The square term stands for the curvature, which is all there is at a critical point.
            variance = (
                growth * variance + 32 * np.minimum(variance, 1) ** 2 + problem.noise**2 + rounding
            )
        misses = ((points - y) ** 2).sum(axis=1)
        allowed = _DEVIATIONS**2 * (variance + problem.observation_noise**2)
        return ((misses <= allowed) & (misses < np.inf)).reshape(2, -1).any(axis=0)


def _landing(problem: Problem, starts: list[list[Number]]) -> list[list[Number]]:
    places = max(problem.digits, 30)
    ends = problem.dynamics.land(starts, problem.n, places + 2)
    with gmpy2.context(precision=math.ceil(places * math.log2(10)) + 64):
        y = np.array(problem.y_coordinates, dtype=object)
        allowed = max(1, *abs(y)) * gmpy2.exp10(-places) + _DEVIATIONS * problem.observation_noise
        landed = (abs(ends - y) <= allowed).all(axis=1)
    return [start for start, hit in zip(starts, landed, strict=True) if hit]
