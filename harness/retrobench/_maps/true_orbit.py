"""Orbits computed with enough bits to be the true ones, and only then rounded to float64.

Iterated in float64 an orbit soon is another one, and a forecaster could copy the rounding.
"""

import numpy as np
from gmpy2 import mpq

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._maps.domain import Point, State, point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import Exact, Precise, elementwise
from retrobench._numbers.types import Floats, Values

_KEPT_BITS = 128
_RUN = 256
"""Steps taken at one precision. An orbit needs fewer bits the fewer steps remain."""


def true_orbit(
    dynamics: Dynamics, start: object, length: int, *, may_escape: bool = False
) -> Floats:
    """The first `length` points of an orbit, as time × d.

    Args:
        dynamics: The map.
        start: An exact point: a number or its text, or a sequence of coordinates.
        length: How many points to give, the start included.
        may_escape: Whether the orbit may leave the domain or the range of floats.
    """
    point = dynamics.domain.point(start)
    with Precise(_KEPT_BITS).active():
        if not dynamics.domain.contains(np.array([[part.value()] for part in point]))[0]:
            raise InputError(f"the start {point_text(point)} is outside {dynamics.domain}")
    leaps = dynamics.leap(dynamics.domain.state([point], xp := Precise(64)), _RUN, xp) is not None
    if length > (limit := _limits.LEAPT_ORBIT if leaps else _limits.STEPPED_ORBIT):
        raise InputError(f"a true orbit of this map may have at most {limit:,} points")
    compute = _leapt if leaps and length > 4 * _RUN else _stepped
    exact = isinstance(dynamics.arithmetic(64, [point]), Exact)
    # Most maps lose about a bit a step. Two precisions that agree show that it was enough.
    rate = min(1.05, dynamics.bits_lost(1000) / 1000)
    while True:
        orbit = compute(dynamics, point, length, rate, 0)
        other = orbit if exact else compute(dynamics, point, length, rate, 64)
        inside = dynamics.contains(orbit) | (orbit == dynamics.domain.bounds[1]).all(axis=1)
        end = length if inside.all() else int(inside.argmin())
        if np.allclose(orbit[: end + 1], other[: end + 1], rtol=1e-15, atol=1e-30, equal_nan=True):
            break
        if (rate := 2 * rate) > 256:
            raise InputError("the orbit does not settle at any precision")
    if end < length and not may_escape:
        raise InputError(
            f"the orbit of {point_text(point)} escapes: it leaves {dynamics.domain} "
            f"or the range of floats at step {end}"
        )
    return orbit


def continuations(dynamics: Dynamics, points: Floats, steps: int) -> Floats:
    """Points × steps × d: what follows each float point, taken as exact."""
    xp = dynamics.arithmetic(_KEPT_BITS + dynamics.bits_lost(steps))
    with xp.active():
        state = dynamics.domain.from_coordinates(
            elementwise(lambda v: xp.convert(mpq(v)), points.T)
        )
    return _run(dynamics, dynamics.forward(state, xp), steps, xp)[0]


def _arithmetic(dynamics: Dynamics, point: Point, steps: int, rate: float, extra: int) -> Precise:
    return dynamics.arithmetic(_KEPT_BITS + int(rate * steps) + extra, [point])


def _stepped(dynamics: Dynamics, point: Point, length: int, rate: float, extra: int) -> Floats:
    state = dynamics.domain.state([point], _arithmetic(dynamics, point, length, rate, extra))
    orbit = np.full((length, dynamics.dimension), np.nan)
    for done in range(0, length, _RUN):
        xp = _arithmetic(dynamics, point, length - done, rate, extra)
        run, state = _run(dynamics, state, min(_RUN, length - done), xp)
        orbit[done : done + _RUN] = run[0]
        if not np.isfinite(run).all():
            break
    return orbit


def _leapt(dynamics: Dynamics, point: Point, length: int, rate: float, extra: int) -> Floats:
    """Leaps to the middle of every stretch, again and again, so few steps need many bits."""
    span = _RUN * 2 ** ((length - 1) // _RUN).bit_length()
    state = dynamics.domain.state([point], _arithmetic(dynamics, point, length, rate, extra))
    while span > _RUN:
        xp = _arithmetic(dynamics, point, min(span, length), rate, extra)
        span //= 2
        middles: Values = dynamics.leap(state, span, xp)
        state = np.stack([state, middles], axis=-1).reshape(len(state), -1)[:, : -(-length // span)]
    runs, _ = _run(dynamics, state, _RUN, _arithmetic(dynamics, point, _RUN, rate, extra))
    return runs.reshape(-1, dynamics.dimension)[:length]


def _run(dynamics: Dynamics, state: State, steps: int, xp: Precise) -> tuple[Floats, State]:
    """Points × steps × d, beginning with the state itself, and the state that follows."""
    visited = np.empty(
        (*state.shape, steps), dtype=complex if dynamics.domain.is_complex else float
    )
    with xp.active():
        for step in range(steps):
            visited[:, :, step] = dynamics.domain.floats(state)
            state = dynamics.forward(state, xp)
    return np.moveaxis(dynamics.domain.coordinates(visited), 0, -1), state
