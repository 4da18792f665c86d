"""A map plugin, applied to many points at once in any arithmetic."""

import functools
import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import gmpy2
import numpy as np
from gmpy2 import mpq
from numpy.typing import ArrayLike, NDArray

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._maps.domain import Domain, Point, State
from retrobench._numbers.arithmetic import (
    FLOATS,
    Arithmetic,
    Exact,
    NotRational,
    Precise,
    bits_for,
    elementwise,
)
from retrobench._numbers.python_floats import PYTHON_FLOATS
from retrobench._numbers.types import BigNumber, Flags, Floats as Floats

_CACHED = 2**14
"""So many floats stay in the processor's cache from one step to the next."""


class Map(Protocol):
    """What a map plugin states, once, against the arithmetic `xp`.

    Optional: `image`, the domain that noise is folded into, and `leap(x, n, xp)`, which
    gives n steps at once, or None.
    """

    @property
    def domain(self) -> Domain: ...
    def step(self, x: Any, xp: Arithmetic, /) -> Any: ...
    def branches(self, y: Any, xp: Arithmetic, /) -> Sequence[Any]: ...
    def derivative(self, x: Any, xp: Arithmetic, /) -> Any: ...


class Dynamics:
    """A map as methods use it. Arrays of points are points × d, in float64."""

    def __init__(self, map: Map) -> None:
        if not isinstance(getattr(map, "domain", None), Domain):
            raise InputError("a map needs a `domain`: a retrobench.Interval, Box or Plane")
        self.map = map
        self.domain: Domain = map.domain
        self.image: Domain = getattr(map, "image", self.domain)
        self.dimension = self.domain.dimension

    def step(self, points: ArrayLike) -> Floats:
        return self.domain.coordinates(self.forward(self._state(points), FLOATS)).T

    def iterate(self, points: ArrayLike, n: int) -> Floats:
        """Where float starts are after n steps, to the last bit as a Python loop gives it.

        Args:
            points: The starts, as points × d.
            n: The number of steps.
        """
        state = self._state(points).copy()
        with PYTHON_FLOATS.active():
            for first in range(0, state.shape[1], _CACHED):
                block = state[:, first : first + _CACHED]
                x = self._argument(PYTHON_FLOATS.array(block))
                for _ in range(n):
                    x = self.map.step(x, PYTHON_FLOATS)
                block[...] = self._stack(x, block)
        return self.domain.coordinates(state).T

    def preimages(self, points: ArrayLike) -> Floats:
        """Points × branches × d, NaN where a branch has no preimage in the domain."""
        state = self.backward(self._state(points), FLOATS)
        coordinates = np.where(self.domain.contains(state), self.domain.coordinates(state), np.nan)
        return np.moveaxis(coordinates, 0, -1)

    def jacobian(self, points: ArrayLike) -> Floats:
        """Points × d × d."""
        matrix = self.derivative(self._state(points), FLOATS)
        if self.domain.is_complex:
            real, imaginary = matrix[0][0].real, matrix[0][0].imag
            matrix = [[real, -imaginary], [imaginary, real]]
        return np.moveaxis(np.array(matrix, dtype=float), -1, 0)

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        return self.domain.contains(self._state(points))

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Points drawn evenly from the domain (for the plane, from its window)."""
        lows, highs = self.domain.bounds
        return rng.uniform(lows, highs, (count, self.dimension))

    def clip(self, points: Floats) -> Floats:
        """The nearest points of the map's image."""
        return points if self.domain.is_complex else points.clip(*self.image.bounds)

    def land(self, starts: Sequence[object], n: int, places: int) -> NDArray[Any]:
        """Where exact starts are after n steps: starts × d, as gmpy2 numbers good to `places`."""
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

    def forward(self, state: State, xp: Arithmetic) -> State:
        with xp.active():
            return self._stack(self.map.step(self._argument(state), xp), state)

    def leap(self, state: State, n: int, xp: Arithmetic) -> State | None:
        """n steps at once, if the map has the algebra for it."""
        leap = getattr(self.map, "leap", None)
        with xp.active():
            landed = leap(self._argument(state), n, xp) if leap else None
        return None if landed is None else self._stack(landed, state)

    def backward(self, state: State, xp: Arithmetic) -> State:
        """Components × points × branches, inside the domain or not."""
        with xp.active():
            branches = self.map.branches(self._argument(state), xp)
            children = np.empty((*state.shape, len(branches)), dtype=state.dtype)
            for index, branch in enumerate(branches):
                self._fill(children[:, :, index], branch)
        return children

    def derivative(self, state: State, xp: Arithmetic) -> list[Any]:
        """For each component of the image, its slopes as components × points."""
        with xp.active():
            value = self.map.derivative(self._argument(state), xp)
        return [self._stack(row, state) for row in ([value] if len(state) == 1 else value)]

    def log_stretch(self, state: State, xp: Arithmetic) -> Floats:
        """ln |det J| at each point."""
        with xp.active():
            size = abs(_determinant(self.derivative(state, xp)))
            logs = elementwise(gmpy2.log, size) if state.dtype == object else np.log(size)
        return logs.astype(float) * (2 if self.domain.is_complex else 1)

    def arithmetic(self, bits: int, points: Sequence[Point] = (), tolerance: Any = 0) -> Precise:
        """Exact arithmetic if the map and these points allow it, else `bits` of precision."""
        rational = all(part.rational is not None for point in points for part in point)
        return Exact(bits) if rational and self.is_rational else Precise(bits, tolerance)

    @cached_property
    def is_rational(self) -> bool:
        """Whether fractions stay fractions, and grow in length by a bounded amount a step."""
        if self.domain.is_complex:
            return False
        xp, denominator = Exact(64), 2**607 - 1  # long enough to dwarf the map's own constants
        share = mpq(3 * denominator // 7, denominator)
        probe = np.array(
            [[side.low + (side.high - side.low) * share] for side in self.domain.sides]
        )
        try:
            values = [*self.forward(probe, xp).flat, *self.backward(probe, xp).flat]
        except NotRational:
            return False
        return all(
            value != value or (isinstance(value, mpq) and value.denominator < denominator**2)
            for value in values
        )

    @cached_property
    def branch_count(self) -> int:
        return self.backward(self._state(self._probes[:1]), FLOATS).shape[-1]

    def bits_lost(self, n: int) -> int:
        """About the most precision that n steps forward can cost."""
        return math.ceil(n * self._bits_a_step)

    def enumerable(self, n: int) -> bool:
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

    def _argument(self, state: State) -> Any:
        return state[0] if len(state) == 1 else tuple(state)

    def _fill(self, target: State, value: Any) -> None:
        for row, part in zip(target, [value] if len(target) == 1 else value, strict=True):
            row[...] = part

    def _stack(self, value: Any, like: State) -> State:
        state = np.empty(like.shape, dtype=like.dtype)
        self._fill(state, value)
        return state


def _determinant(matrix: Sequence[Any]) -> Any:
    if len(matrix) == 1:
        return matrix[0][0]
    return sum(
        (-1) ** column * entry * _determinant([np.delete(row, column, 0) for row in matrix[1:]])
        for column, entry in enumerate(matrix[0])
    )
