"""Where a map's points lie.

The harness holds many points as a *state*: an array of components × points. A real or a
complex number is one component; a point of a `Box` has one for each side. *Coordinates* are
always real, so a complex component is two.
"""

from collections.abc import Iterable
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpc, mpq
from numpy.typing import NDArray

from retrobench._errors import InputError
from retrobench._numbers.arithmetic import Arithmetic, elementwise
from retrobench._numbers.number import Number, complex_text
from retrobench._numbers.types import BigNumber, Rational

State = NDArray[Any]
Point = tuple[Number, ...]
"""One exact point, as a number for each component."""


class Domain:
    """A product of intervals, and the base of `Interval`, `Box` and `Plane`."""

    sides: tuple["Interval", ...]
    """An interval for each coordinate. Random points are drawn from these."""
    is_complex = False

    @property
    def dimension(self) -> int:
        return len(self.sides)

    @property
    def components(self) -> int:
        return 1 if self.is_complex else self.dimension

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The sides' lower ends, and their upper ends."""
        return np.array([(side.low, side.high) for side in self.sides], dtype=float).T

    def point(self, value: object) -> Point:
        """A number, or a sequence of coordinates, as an exact point."""
        many = isinstance(value, list | tuple | np.ndarray)
        parts = tuple(map(Number, value if many else [value]))  # type: ignore[call-overload]
        if self.is_complex and len(parts) == 2:
            return (Number(complex_text(*parts)),)
        if len(parts) != self.components:
            raise InputError(
                f"{point_text(parts)} has {len(parts)} coordinate(s), "
                f"and the map's points have {self.dimension}"
            )
        if not self.is_complex and any(part.is_complex for part in parts):
            raise InputError(f"{point_text(parts)} is complex, and the map's domain is {self}")
        return parts

    def state(self, points: list[Point], xp: Arithmetic) -> State:
        """Exact points in a precise or exact arithmetic."""
        convert = mpc if self.is_complex else xp.convert
        with xp.active():
            values = [[convert(part.value()) for part in point] for point in points]
        return np.array(values, dtype=object).reshape(-1, self.components).T

    def coordinates(self, state: State) -> NDArray[Any]:
        if not self.is_complex:
            return state
        if state.dtype == object:
            return np.stack([elementwise(get, state[0]) for get in _PARTS])
        return np.stack([state[0].real, state[0].imag])

    def streams(self, state: State) -> list[Iterable[BigNumber]]:
        """The coordinates of a precise state, to be read once."""
        rows = state.tolist()
        return [map(get, rows[0]) for get in _PARTS] if self.is_complex else rows

    def from_coordinates(self, coordinates: NDArray[Any]) -> State:
        if not self.is_complex:
            return coordinates
        if coordinates.dtype == object:
            return elementwise(mpc, *coordinates)[None]
        return (coordinates[0] + 1j * coordinates[1])[None]

    def rounded(self, points: list[Point]) -> NDArray[np.float64]:
        """Exact points as points × d, each coordinate the nearest float."""
        values = np.array([[complex(part) for part in point] for point in points], dtype=complex)
        return (values.view(float) if self.is_complex else values.real).reshape(-1, self.dimension)

    def floats(self, state: State) -> State:
        """The state rounded to float64 or complex128; what is too large becomes infinite."""
        if state.dtype == object and not self.is_complex:
            state = state * gmpy2.mpfr(1)  # float() of a huge mpq would raise
        return state.astype(complex if self.is_complex else float)

    def contains(self, state: State, tolerance: Rational = 0) -> NDArray[np.bool_]:
        """Which points are inside, taking a point within `tolerance` of an end to be on it."""
        inside = np.ones(state.shape[1:], dtype=bool)
        for side, x in zip(self.sides, state, strict=True):
            low, high = side.low - tolerance, side.high + tolerance
            edge = side.high - open_end_tolerance(tolerance)
            if state.dtype != object:
                low, high, edge = float(low), float(high), float(edge)
            inside &= (x >= low) & ((x < edge) if side.open_high else (x <= high))
        return inside

    def margin(self, state: State) -> NDArray[np.float64]:
        """How far inside each float point is; negative if it is outside."""
        gaps = [
            np.minimum(x - float(side.low), float(side.high) - x)
            for side, x in zip(self.sides, state, strict=True)
        ]
        return np.minimum.reduce(gaps)

    def fold(self, state: State) -> State:
        """Points reflected back inside at the ends."""
        folded = []
        for side, x in zip(self.sides, state, strict=True):
            low, high = (side.low, side.high) if state.dtype == object else side.bounds[:, 0]
            width = high - low
            folded.append(high - abs((x - low) % (2 * width) - width))
        return np.stack(folded)

    def __str__(self) -> str:
        return " × ".join(
            f"[{Number(side.low)}, {Number(side.high)}{')' if side.open_high else ']'}"
            for side in self.sides
        )


class Interval(Domain):
    """The reals from `low` to `high`. The map is handed an array.

    Args:
        low: The lower end, which belongs to the interval: a rational number or its text.
        high: The upper end.
        open_high: Whether the upper end is left out, as it is for a map taken mod 1.
    """

    def __init__(self, low: object, high: object, *, open_high: bool = False) -> None:
        self.low, self.high = Number(low).rational, Number(high).rational
        if self.low is None or self.high is None or self.low >= self.high:
            raise InputError(f"an interval needs rational ends in order, not {low} and {high}")
        self.open_high = open_high
        self.sides = (self,)


class Box(Domain):
    """A product of two or more intervals. The map is handed a tuple of arrays.

    Args:
        first: The range of the first coordinate.
        second: The range of the second.
        more: The ranges of any others.
    """

    def __init__(self, first: Interval, second: Interval, *more: Interval) -> None:
        self.sides = (first, second, *more)


class Plane(Domain):
    """The complex numbers. The map is handed an array of them.

    Args:
        window: Random points have coordinates between −window and window.
    """

    is_complex = True

    def __init__(self, window: object = 1) -> None:
        side = Interval(-mpq(Number(window).rational), window)
        self.sides = (side, side)

    def contains(self, state: State, tolerance: Rational = 0) -> NDArray[np.bool_]:
        if state.dtype == object:
            return elementwise(gmpy2.is_finite, state[0]).astype(bool)
        return np.isfinite(state[0])

    def margin(self, state: State) -> NDArray[np.float64]:
        return np.where(np.isnan(state[0]), np.nan, np.inf)

    def fold(self, state: State) -> State:
        return state

    def __str__(self) -> str:
        return "the complex plane"


def open_end_tolerance(tolerance: Rational) -> Rational:
    """A tolerance, kept so fine that the last floats before an open end are not taken for it."""
    return min(tolerance, mpq(1, 10**40))


def point_text(point: Point) -> str:
    return ",".join(map(str, point))


_PARTS = mpc.real.__get__, mpc.imag.__get__
