"""What a map plugin states. Only `Map` is required; a map may add any of the others.

Each method is written once, with operators and the functions of `xp`, and is run on arrays of
floats, of exact fractions and of long numbers. In a `Box`, a point is a tuple of arrays.
"""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from retrobench._maps.domain import Domain
from retrobench._numbers.arithmetic import Arithmetic
from retrobench._numbers.types import Values


@runtime_checkable
class Map(Protocol):
    """A map: where its points lie, and one step."""

    @property
    def domain(self) -> Domain:
        """An `Interval`, a `Box` or the `Plane`."""

    def step(self, x: Values, xp: Arithmetic, /) -> Values:
        """The image of each point.

        Args:
            x: The points, which must be left unchanged.
            xp: The arithmetic that they are in.
        """


@runtime_checkable
class MapWithBranches(Map, Protocol):
    """A map that states its preimages. Only on an interval can the harness find them itself."""

    def branches(self, y: Values, xp: Arithmetic, /) -> Sequence[Values]:
        """One array for each solution of step(x) = y. NaN, or a point outside, means none.

        Args:
            y: The points whose preimages are wanted.
            xp: The arithmetic that they are in.
        """


@runtime_checkable
class MapWithDerivative(Map, Protocol):
    """A map that states its derivative. Otherwise the harness differentiates `step`."""

    def derivative(self, x: Values, xp: Arithmetic, /) -> Values:
        """The slope at each point. In a box it is a list of rows, one for each output.

        Args:
            x: The points.
            xp: The arithmetic that they are in.
        """


@runtime_checkable
class MapWithBreaks(Map, Protocol):
    """A map without `branches` that says where it jumps, so that no narrow piece is missed."""

    @property
    def breaks(self) -> Sequence[object]:
        """The points, as numbers or expressions."""


@runtime_checkable
class MapWithLeap(Map, Protocol):
    """A map with a formula for many steps, which speeds up searchers and long orbits."""

    def leap(self, x: Values, n: int, xp: Arithmetic, /) -> Values | None:
        """Where each point is after n steps, or None if the formula does not hold.

        Args:
            x: The points.
            n: The number of steps.
            xp: The arithmetic that the points are in.
        """


@runtime_checkable
class MapWithImage(Map, Protocol):
    """A map that reaches only part of its domain."""

    @property
    def image(self) -> Domain:
        """That part. Noise is folded into it, so that a noisy y has preimages."""
