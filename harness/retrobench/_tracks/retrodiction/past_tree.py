"""The rules that hold where the candidates are too many to list."""

from collections.abc import Hashable

import gmpy2
import numpy as np

from retrobench._errors import InputError
from retrobench._maps.domain import Point
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.forest import Observation
from retrobench._numbers.arithmetic import Precise, bits_for, elementwise
from retrobench._numbers.types import Whole
from retrobench._tracks.retrodiction.question import Setting

_PROBES = 256
_FORGOTTEN = 0.4
"""Noise that moves three orbits in four by this share of the domain leaves y no trace of them."""


def precisely(point: Point, setting: Setting) -> tuple[list[float], tuple[Whole, ...]]:
    """Each real coordinate as a float, and in units of the last of `digits` places."""
    with gmpy2.context(precision=bits_for(setting.digits) + 64):
        values = [part.value() for part in point]
        if setting.dynamics.domain.is_complex:
            values = [gmpy2.mpc(values[0]).real, gmpy2.mpc(values[0]).imag]
        floats = [float(gmpy2.mpfr(value)) for value in values]
        return floats, tuple(round(value * 10**setting.digits) for value in values)


def guess_key(point: Point, setting: Setting) -> Hashable:
    """What two guesses share if they are the same start: `digits` places, or their float64."""
    if setting.arithmetic == "float64":
        return tuple(setting.dynamics.domain.rounded([point])[0].tolist())
    return precisely(point, setting)[1]


def own_preimage(start: Point, observation: Observation, setting: Setting) -> Point | None:
    """The preimage of a noisy y that is found by walking back beside the start's own orbit."""
    dynamics, domain = setting.dynamics, setting.dynamics.domain
    xp = Precise(bits_for(observation.places) + dynamics.bits_lost(setting.n))
    with xp.active():
        orbit = [domain.state([start], xp)]
        for _ in range(setting.n - 1):
            orbit.append(dynamics.forward(orbit[-1], xp))
        state = domain.from_coordinates(elementwise(xp.convert, np.array([observation.y]).T))
        for point in reversed(orbit):
            children = dynamics.backward(state, xp)[:, 0]
            if not (children := children[:, domain.contains(children)]).size:
                return None
            state = children[:, [abs(children - point).max(axis=0).argmin()]]
    return domain.point(state[:, 0])


def check_y_remembers(dynamics: Dynamics, n: int, noise: float, observation_noise: float) -> None:
    """Refuses noise that n steps stretch over the whole domain, so that y forgets the start."""
    rng = np.random.default_rng(0)
    points, width = dynamics.sample(rng, _PROBES), np.ptp(dynamics.image.bounds, axis=0).max()
    moved, deepest = np.zeros_like(points), -1
    with np.errstate(all="ignore"):
        for step in range(n + 1):
            seen = moved + observation_noise * rng.standard_normal(points.shape)
            sizes = np.maximum(width, abs(points).max(axis=1))  # an orbit on the plane may escape
            shares = np.nan_to_num(np.linalg.norm(seen, axis=1) / sizes, nan=0)
            if np.sort(shares)[_PROBES // 4] >= _FORGOTTEN:
                break
            moved = np.einsum("pij,pj->pi", dynamics.jacobian(points), moved)
            moved += noise * rng.standard_normal(points.shape)
            points, deepest = dynamics.step(points), step
    if deepest < n:
        advice = f"use n = {deepest} at most, or less noise" if deepest >= 0 else "use less noise"
        raise InputError(
            f"at n = {n} the noise has spread over the whole domain, so y says nothing about "
            f"the start; {advice}"
        )
