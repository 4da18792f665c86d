"""Ruling starts out without their exact orbits: an orbit in floats, and a bound on its error.

Floats follow a chaotic orbit for about 40 steps. A longer one takes its first steps in pairs of
floats, which doubles that.
"""

import operator
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np
from gmpy2 import mpq

from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import FLOATS
from retrobench._numbers.types import Flags, Floats, Values
from retrobench._tracks.retrodiction.inference.drift import (
    CURVATURE,
    magnitude,
    narrowest_side,
    probes,
    rounding,
)
from retrobench._tracks.retrodiction.inference.pairs import PAIRS, Pair, Unsupported

NUDGE = 1e-15
"""How far a float start is moved to each side, so that its orbit passes on each side of a break."""
_SHARP = 1e-4
"""Floats take over from pairs for as many steps as keep a typical bound under this."""
_NEARLY_SHARP = 3
_TOO_ROUGH = 1e-22
_SECANT = 1e-8
_BLOCK = 2**13


@dataclass(frozen=True)
class _Plan:
    paired_steps: int
    pair_error: float
    """The largest error of one step in pairs."""


class Sieve:
    """For orbits of n steps, in which noise can move each step by up to `kick`."""

    def __init__(self, dynamics: Dynamics, n: int, kick: float) -> None:
        self._dynamics, self._n, self._kick = dynamics, n, kick
        self._float_kick = kick + 1.5 * rounding(dynamics)

    @property
    def floats_tell(self) -> bool:
        """Whether orbits in plain floats rule out enough starts to be worth computing."""
        return _steps_within(self._dynamics, self._n, self._float_kick, 0.5, 0.1) == self._n

    def may_end_within(
        self, starts: Floats, remainders: Floats | None, y: Floats, allowed: Floats, both: bool
    ) -> Flags:
        """False for the starts whose orbits end further from y than allowed.

        With the `remainders` that rounding took from the starts, pairs can be used. `both` follows
        each orbit on both sides of any break that it hits.
        """
        plan = None if remainders is None else self.plan
        if not (abs(y) < 1e100).all() or not (plan or self._floats_will_do):
            return np.ones(len(starts), dtype=bool)
        kept = np.zeros(len(starts), dtype=bool)
        with np.errstate(all="ignore"):
            for side in (-1, 1) if both and has_breaks(self._dynamics) else (0,):
                points, bound, steps = starts, np.zeros(len(starts)), self._n
                if plan and remainders is not None:
                    try:
                        points, bound = self._in_pairs(starts, remainders, side, plan)
                        steps -= plan.paired_steps
                    except Unsupported:  # an orbit left the range of the tables
                        return self.may_end_within(starts, None, y, allowed, both)
                points = points + side * NUDGE
                bound += rounding(self._dynamics) + 2 * NUDGE * abs(side)
                for _ in range(steps):
                    points = _step(self._dynamics, points, bound, self._float_kick)
                excess = (abs(points - y) - allowed).max(axis=1)
                kept |= ~(excess > bound) & (excess < np.inf)
        return kept

    @property
    def plan(self) -> _Plan | None:
        """How pairs are used; None if they are not needed, or would not help."""
        return _plan(self._dynamics, self._n, self._kick)

    @property
    def _floats_will_do(self) -> bool:
        """A rough orbit can pass a break on the wrong side, so there pairs are not done without."""
        rough = self.plan is not None and self.plan.paired_steps > _NEARLY_SHARP
        return self.floats_tell and not (rough and has_breaks(self._dynamics))

    def _in_pairs(
        self, starts: Floats, remainders: Floats, side: int, plan: _Plan
    ) -> tuple[Floats, Floats]:
        ends, bounds = np.empty_like(starts), np.full(len(starts), 4 * plan.pair_error)
        for first in range(0, len(starts), _BLOCK):
            block = slice(first, first + _BLOCK)
            lows = remainders[block] + side * 2 * plan.pair_error
            points, bound = list(map(Pair, starts[block].T, lows.T)), bounds[block]
            for _ in range(plan.paired_steps):
                before, points = _highs(points), _pair_step(self._dynamics, points)
                _grow(self._dynamics, before, _highs(points), bound)
                bound += plan.pair_error + self._kick
            ends[block] = _highs(points)
        return ends, bounds


@lru_cache(maxsize=32)
def has_breaks(dynamics: Dynamics) -> bool:
    """Whether the map jumps anywhere along some lines across its domain."""
    low, high = dynamics.domain.bounds
    chords = [(low, high), *zip(*np.split(probes(dynamics)[: 8 * (len(low) - 1)], 2), strict=True)]
    with np.errstate(all="ignore"):
        for one, other in chords:
            moves = abs(np.diff(dynamics.step(np.linspace(one, other, 2**12)), axis=0)).max(axis=1)
            if not moves.max() <= 4 * np.quantile(moves, 0.98):
                return True
    return False


class _Multiplied(np.ndarray[tuple[int], np.dtype[np.float64]]):
    """Takes whole powers by multiplying. numpy needs 50 times as long for a negative base."""

    def __pow__(self, exponent: Values) -> Values:  # type: ignore[override]
        if np.ndim(exponent) == 0 and exponent in range(2, 9):
            return reduce(operator.mul, [self] * int(exponent))
        return super().__pow__(exponent)


def _on_a_line(dynamics: Dynamics, x: Floats) -> Floats:
    return np.asarray(dynamics.map.step(x.view(_Multiplied), FLOATS))


def _grow(dynamics: Dynamics, points: Floats, images: Floats, bound: Floats) -> None:
    """Carries the bounds, in place, through the step from these points to their images."""
    width = narrowest_side(dynamics)
    if dynamics.dimension == 1:  # a secant costs one step, which is less than most derivatives
        run = _SECANT * width
        growth = abs(_on_a_line(dynamics, points[:, 0] + run) - images[:, 0])
        growth += CURVATURE * _SECANT * run + 2 * rounding(dynamics)
        growth *= 1 / run
    elif dynamics.domain.is_complex:
        growth = np.linalg.norm(dynamics.jacobian(points)[:, :, 0], axis=1)
    else:
        growth = abs(dynamics.jacobian(points)).sum(axis=2).max(axis=1)
    growth += CURVATURE / width * bound
    bound *= growth


def _step(dynamics: Dynamics, points: Floats, bound: Floats, kick: float) -> Floats:
    on_a_line = dynamics.dimension == 1
    images = _on_a_line(dynamics, points[:, 0])[:, None] if on_a_line else dynamics.step(points)
    _grow(dynamics, points, images, bound)
    bound += kick * magnitude(images) if dynamics.domain.is_complex else kick
    return images


def _pair_step(dynamics: Dynamics, points: list[Pair]) -> list[Pair]:
    if len(points) == 1:
        return [dynamics.map.step(points[0], PAIRS).normalised()]
    return [part.normalised() for part in dynamics.map.step(tuple(points), PAIRS)]


def _highs(points: list[Pair]) -> Floats:
    return points[0].high[:, None] if len(points) == 1 else np.array([p.high for p in points]).T


@lru_cache(maxsize=256)
def _steps_within(dynamics: Dynamics, n: int, kick: float, limit: float, share: float) -> int:
    """The most steps, up to n, after which this share of bounds are within a limit, in widths."""
    points = probes(dynamics)
    bound, limit = np.full(len(points), kick), limit * narrowest_side(dynamics)
    with np.errstate(all="ignore"):
        for done in range(n):
            points = _step(dynamics, points, bound, kick)
            if np.mean((bound < limit) | ~np.isfinite(points).all(axis=1)) <= share:
                return done
    return n


@lru_cache(maxsize=256)
def _plan(dynamics: Dynamics, n: int, kick: float) -> _Plan | None:
    error = rounding(dynamics)
    in_floats = _steps_within(dynamics, n, kick + 1.5 * error, _SHARP, 0.5)
    if in_floats == n or kick > error or dynamics.domain.is_complex:
        return None
    if not (pair_error := _pair_error(dynamics)) < _TOO_ROUGH:
        return None
    if _steps_within(dynamics, n, kick + pair_error, 0.5, 0.1) < n:
        return None
    return _Plan(n - in_floats, pair_error)


@lru_cache(maxsize=32)
def _pair_error(dynamics: Dynamics) -> float:
    """Measured against the precise step. It is infinite for a map that cannot take pairs."""
    highs = probes(dynamics)
    lows = highs / 3e17
    starts = np.vectorize(mpq, otypes=[object])(np.stack([highs, lows])).sum(axis=0)
    precise = dynamics.land(starts.tolist(), 1, 40).T
    try:
        with PAIRS.active():
            ends = _pair_step(dynamics, list(map(Pair, highs.T, lows.T)))
            errors = [a - b.high - b.low for a, b in zip(precise, ends, strict=True)]
    except Exception:  # a map may do anything with x that arrays allow
        return np.inf
    size = float(abs(dynamics.domain.bounds).max())
    return 2 * float(abs(np.array(errors, dtype=float)).max()) + 1e-31 * size
