"""A map plugin, applied to many points at once in any arithmetic."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from functools import cached_property

import gmpy2
import numpy as np
from gmpy2 import mpq
from numpy.typing import ArrayLike, NDArray

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._maps.contract import Map, MapWithImage
from retrobench._maps.domain import Domain, Point, State
from retrobench._maps.inverse import Inverse
from retrobench._maps.map_code import MapCode
from retrobench._numbers.arithmetic import (
    FLOATS,
    Arithmetic,
    Exact,
    NotRational,
    Precise,
    bits_for,
    determinant,
    elementwise,
)
from retrobench._numbers.careful import CarefulExact, carefully
from retrobench._numbers.types import BigNumber, Flags, Floats, Rational

_LONG = 2**607 - 1
"""A denominator long enough to dwarf a map's own constants."""
_RATIONAL_PROBES = 21


class Dynamics(MapCode):
    """A map as methods use it. Arrays of points are points × d, in float64.

    Args:
        map: The map plugin. What it leaves out of `branches` and `derivative` is worked out.
    """

    def __init__(self, map: Map) -> None:
        super().__init__(map)
        self.image: Domain = map.image if isinstance(map, MapWithImage) else self.domain
        self.dimension = self.domain.dimension

    def step(self, points: ArrayLike) -> Floats:
        """The image of each point.

        Args:
            points: Points × d.
        """
        return self.domain.coordinates(self.forward(self._state(points), FLOATS)).T

    def iterate(self, points: ArrayLike, n: int) -> Floats:
        """Where float starts are after n steps, to the last bit as a Python loop gives it.

        Args:
            points: The starts, as points × d.
            n: The number of steps.
        """
        return self.domain.coordinates(self.forward_as_python(self._state(points), n)).T

    def preimages(self, points: ArrayLike) -> Floats:
        """Points × branches × d, NaN where a branch has no preimage in the domain.

        Args:
            points: Points × d.
        """
        state = self.backward(self._state(points), FLOATS)
        coordinates = np.where(self.domain.contains(state), self.domain.coordinates(state), np.nan)
        return np.moveaxis(coordinates, 0, -1)

    def jacobian(self, points: ArrayLike) -> Floats:
        """Points × d × d: row i holds the slopes of output i.

        Args:
            points: Points × d.
        """
        matrix = self.derivative(self._state(points), FLOATS)
        if self.domain.is_complex:
            real, imaginary = matrix[0, 0].real, matrix[0, 0].imag
            matrix = np.array([[real, -imaginary], [imaginary, real]])
        return np.moveaxis(matrix, -1, 0)

    def contains(self, points: ArrayLike) -> Flags:
        """Which points lie in the domain.

        Args:
            points: Points × d.
        """
        return self.domain.contains(self._state(points))

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Points drawn evenly from the domain (for the plane, from its window).

        Args:
            rng: The source of random numbers.
            count: How many points to draw.
        """
        lows, highs = self.domain.bounds
        return rng.uniform(lows, highs, (count, self.dimension))

    def clip(self, points: Floats) -> Floats:
        """The nearest points of the map's image.

        Args:
            points: Points × d.
        """
        return points if self.domain.is_complex else points.clip(*self.image.bounds)

    def land(self, starts: Sequence[object], n: int, places: int) -> NDArray[BigNumber]:
        """Where exact starts are after n steps, as starts × d gmpy2 numbers.

        Args:
            starts: Numbers or their text; in a box, a sequence of coordinates for each start.
            n: The number of steps.
            places: The decimal places to which the result is good.
        """
        points = [self.domain.point(start) for start in starts]
        xp = self.arithmetic(bits_for(places) + self.bits_lost(n) + 32, points)
        state = self.domain.state(points, xp)
        if (landed := self.leap(state, n, xp)) is None:
            landed = functools.reduce(lambda state, _: self.forward(state, xp), range(n), state)
        with xp.active():
            return self.domain.coordinates(landed).T

    def lands_on(
        self,
        starts: Sequence[object],
        n: int,
        y: Sequence[BigNumber],
        places: int = 30,
        within: object = 0,
    ) -> Flags:
        """Which exact starts lie in the domain and are at y after n steps.

        Args:
            starts: Numbers or their text; in a box, a sequence of coordinates for each start.
            n: The number of steps.
            y: Its d real coordinates, such as `problem.y_coordinates`.
            places: The decimal places (or digits, if y is large) to which an orbit must meet y.
            within: How much further off it may be: one number, or one for each coordinate.
        """
        points = [self.domain.point(start) for start in starts]
        xp = Precise(bits_for(places) + 64)
        with xp.active():
            landed = self.domain.contains(self.domain.state(points, xp))
            ends = self.land(list(itertools.compress(points, landed)), n, places + 10)
            target = np.array(y, dtype=object)
            allowed = np.array(within, dtype=object) + max(1, *abs(target)) * gmpy2.exp10(-places)
            landed[landed.copy()] = (abs(ends - target) <= allowed).all(axis=1)
        return landed

    # What follows works on states, for the harness.

    def backward(self, state: State, xp: Arithmetic) -> State:
        """Components × points × branches, inside the domain or not."""
        if self.inverse:
            return self.inverse.preimages(state, xp)
        return self._stated_preimages(state, xp)

    @cached_property
    def inverse(self) -> Inverse | None:
        """What stands in for `branches`, unless the map states them."""
        return None if self._branches else Inverse(self)

    def log_stretch(self, state: State, xp: Arithmetic) -> Floats:
        """`ln |det J|` at each point."""
        with xp.active():
            size = abs(determinant(self.derivative(state, xp)))
            logs = elementwise(gmpy2.log, size) if state.dtype == object else np.log(size)
        return logs.astype(float) * (2 if self.domain.is_complex else 1)

    def arithmetic(
        self, bits: int, points: Sequence[Point] = (), tolerance: Rational = 0
    ) -> Precise:
        """Exact arithmetic if the map and these points allow it, else `bits` of precision."""
        rational = all(part.rational is not None for point in points for part in point)
        return Exact(bits) if rational and self.is_rational else Precise(bits, tolerance)

    @cached_property
    def is_rational(self) -> bool:
        """Whether fractions stay fractions, and grow in length by a bounded amount a step."""
        if self.domain.is_complex or not self._keeps_fractions_short(self.forward):
            return False
        if self._branches:
            return self._keeps_fractions_short(self.backward)
        try:
            return bool(self.inverse and self.inverse.is_rational)
        except InputError:  # a map whose preimages cannot be listed still serves as a series
            return False

    def _keeps_fractions_short(self, apply: Callable[[State, Arithmetic], State]) -> bool:
        shares = [mpq(k * _LONG // _RATIONAL_PROBES, _LONG) for k in range(1, _RATIONAL_PROBES)]
        sides = self.domain.sides
        probes = np.array(
            [[side.low + (side.high - side.low) * s for s in shares] for side in sides]
        )
        try:
            values = carefully(lambda state: apply(state, CarefulExact(64)), probes)
        except (NotRational, TypeError):
            return False
        return all(
            value != value or (isinstance(value, mpq) and value.denominator < _LONG**2)
            for value in values.flat
        )

    @cached_property
    def branch_count(self) -> int:
        """The most preimages that one y may have."""
        return self.backward(self._state(self._probes[:1]), FLOATS).shape[-1]

    def bits_lost(self, n: int) -> int:
        """About the most precision that n steps forward can cost."""
        return math.ceil(n * self._bits_a_step)

    def enumerable(self, n: int) -> bool:
        """Whether the candidates at depth n are few enough to list."""
        return self.branch_count**n <= _limits.CANDIDATES

    @cached_property
    def _bits_a_step(self) -> float:
        slopes = np.linalg.norm(self.jacobian(self._probes), axis=(1, 2))
        return math.log2(np.max(slopes, initial=2, where=np.isfinite(slopes)))

    @cached_property
    def _probes(self) -> Floats:
        return self.sample(np.random.default_rng(0), 512)

    def _state(self, points: ArrayLike) -> State:
        coordinates = np.asarray(points, dtype=float).reshape(-1, self.dimension).T
        with np.errstate(invalid="ignore"):
            return self.domain.from_coordinates(coordinates)
