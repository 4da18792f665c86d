"""How far rounding and noise carry an orbit from where floats say that it goes."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from gmpy2 import mpq

from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.types import Flags, Floats

CURVATURE = 6
"""An error e also grows by about this times e², which is all that is left at a critical point."""
_BLURRED = 0.2
"""An orbit whose deviation passes this share of the domain could be anywhere."""
_PROBES = 64


@dataclass(frozen=True)
class Scatter:
    """A Gaussian around the end of each orbit, with covariance deviation² × shape."""

    ends: Floats
    deviations: Floats
    shapes: Floats
    blurred: Flags
    """Which orbits noise has spread over the whole domain."""


def probes(dynamics: Dynamics) -> Floats:
    """A few typical starts, always the same."""
    return dynamics.sample(np.random.default_rng(0), _PROBES)


@lru_cache(maxsize=32)
def narrowest_side(dynamics: Dynamics) -> float:
    return float(min(side.high - side.low for side in dynamics.domain.sides))


@lru_cache(maxsize=32)
def rounding(dynamics: Dynamics) -> float:
    """About the largest error of one step in floats, measured against the precise step."""
    lows = dynamics.domain.bounds[0]
    points = probes(dynamics)
    points = points - (points - lows) / 3e6  # small draws would leave their last bits unused
    precise = dynamics.land([list(map(mpq, point)) for point in points.tolist()], 1, 20)
    with np.errstate(all="ignore"):
        errors = abs(dynamics.step(points) - precise.astype(float))
    least = math.ulp(float(abs(dynamics.domain.bounds).max())) / 2
    return least + float(errors.max(initial=0, where=np.isfinite(errors)))


def float_orbit(dynamics: Dynamics, starts: Floats, n: int) -> Iterator[Floats]:
    """The starts, and then the points after each of n steps."""
    yield starts
    for _ in range(n):
        yield (starts := dynamics.step(starts))


def scatter(dynamics: Dynamics, orbit: Iterable[Floats], noise: float) -> Scatter:
    """Carries the noise of each step along orbits, to first order."""
    d, width, steps = dynamics.dimension, narrowest_side(dynamics), iter(orbit)
    points = next(steps)
    deviations, blurred = np.zeros(len(points)), np.zeros(len(points), dtype=bool)
    shapes = np.broadcast_to(np.eye(d), (len(points), d, d))
    with np.errstate(all="ignore"):
        for following in steps:
            slopes, points = dynamics.jacobian(points), following
            added = noise + CURVATURE / width * deviations**2
            if d == 1:
                deviations = np.hypot(slopes[:, 0, 0] * deviations, added)
            else:
                deviations, shapes = _carried(slopes, deviations, shapes, added)
            size = width * magnitude(points) if dynamics.domain.is_complex else width
            blurred |= ~(deviations <= _BLURRED * size)
    return Scatter(points, deviations, shapes, blurred)


def _carried(
    slopes: Floats, deviations: Floats, shapes: Floats, added: Floats
) -> tuple[Floats, Floats]:
    """One step of a covariance. Its size is kept apart, since the square of 1e-200 is no float."""
    d = slopes.shape[1]
    stretched = slopes @ shapes @ slopes.swapaxes(1, 2)
    grown = np.hypot(deviations * np.sqrt(np.trace(stretched, axis1=1, axis2=2) / d), added)
    old, new = ((part / grown)[:, None, None] ** 2 for part in (deviations, added))
    return grown, old * stretched + new * np.eye(d)


def magnitude(points: Floats) -> Floats:
    """About the size of each point of the plane, and at least 1."""
    return np.maximum(abs(points[:, 0]) + abs(points[:, 1]), 1)
