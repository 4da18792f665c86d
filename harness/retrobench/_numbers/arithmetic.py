"""The namespace `xp` that a map is handed: one statement of a map runs in each of these."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import gmpy2
import numpy as np
from gmpy2 import mpc, mpfr, mpq

from retrobench._numbers.number import Number
from retrobench._numbers.types import BigNumber, Rational, Values

_HUGE_BITS = 2**16


def bits_for(places: int) -> int:
    """The binary precision that holds so many decimal places."""
    return math.ceil(places * math.log2(10))


def elementwise(function: Callable[..., object], *arrays: Values) -> Values:
    return np.frompyfunc(function, len(arrays), 1)(*arrays)


def determinant(matrix: Values) -> Values:
    """By cofactors along the first two axes, which works for every kind of number."""
    if len(matrix) == 1:
        return matrix[0, 0]
    return sum(
        (-1) ** column * entry * determinant(np.delete(matrix[1:], column, axis=1))
        for column, entry in enumerate(matrix[0])
    )


class NotRational(Exception):
    """A map asked exact arithmetic for an irrational value."""


class Arithmetic:
    """The `xp` that a map is handed. This one works on floats; the other kinds extend it.

    Operators and comparisons are Python's own. An undefined value is NaN. The functions `abs`,
    `floor`, `sign`, `sqrt`, `cbrt`, `exp`, `log`, `sin`, `cos`, `tan`, `tanh`, `asin`, `acos` and
    `atan` each take an array x, and give the function of every element.
    """

    bits = 53
    tolerance: Rational = 0
    """How far rounding may have moved a value past an edge at which it belongs."""
    nan: Values = math.nan

    def __init__(self) -> None:
        self._constants: dict[tuple[type, object], Values] = {}

    @contextmanager
    def active(self) -> Iterator[None]:
        """Operators on this arithmetic's values belong inside this block."""
        with np.errstate(all="ignore"), gmpy2.context(precision=max(self.bits, 128)):
            yield

    def const(self, value: object) -> Values:
        """A constant, exact as typed: `xp.const("1/3")`, `xp.const(self.mu)`.

        Args:
            value: A number, an expression or a `Number`.
        """
        key = (type(value), value)
        if key not in self._constants:
            with self.active():
                self._constants[key] = self.convert(Number(value).value())
        return self._constants[key]

    def convert(self, value: BigNumber) -> Values:
        """An mpq, mpfr or mpc as this arithmetic's own kind of number."""
        return complex(value) if isinstance(value, mpc) else float(value)

    def array(self, values: Values) -> Values:
        """An array of this arithmetic's numbers, as a map is handed it."""
        return values

    def _apply(self, name: str, x: Values) -> Values:
        return getattr(np, name)(x)

    def _clamped(self, x: Values, low: float, high: float) -> Values:
        return x

    @property
    def pi(self) -> Values:
        return self.const("pi")

    def where(self, condition: Values, yes: Values, no: Values) -> Values:
        """For each point, one of two values. Both are computed for every point.

        Args:
            condition: An array of truth values, such as `x < 0`.
            yes: The values where it holds.
            no: The values where it does not.
        """
        yes, no = (self.const(v) if isinstance(v, int) else v for v in (yes, no))
        return np.where(condition, yes, no)

    def abs(self, x: Values) -> Values:
        return abs(x)

    def floor(self, x: Values) -> Values:
        return np.floor(x)

    def sign(self, x: Values) -> Values:
        return self.where(x > 0, 1, self.where(x < 0, -1, 0))

    def minimum(self, one: Values, other: Values) -> Values:
        """The lesser of `one` and `other` at each point."""
        return self.where(other < one, other, one)

    def maximum(self, one: Values, other: Values) -> Values:
        """The greater of `one` and `other` at each point."""
        return self.where(other > one, other, one)

    def sqrt(self, x: Values) -> Values:
        return self._apply("sqrt", self._clamped(x, 0, math.inf))

    def cbrt(self, x: Values) -> Values:
        return self._apply("cbrt", x)

    def exp(self, x: Values) -> Values:
        return self._apply("exp", x)

    def log(self, x: Values) -> Values:
        return self._apply("log", x)

    def sin(self, x: Values) -> Values:
        return self._apply("sin", x)

    def cos(self, x: Values) -> Values:
        return self._apply("cos", x)

    def tan(self, x: Values) -> Values:
        return self._apply("tan", x)

    def tanh(self, x: Values) -> Values:
        return self._apply("tanh", x)

    def atan(self, x: Values) -> Values:
        return self._apply("atan", x)

    def asin(self, x: Values) -> Values:
        return self._apply("asin", self._clamped(x, -1, 1))

    def acos(self, x: Values) -> Values:
        return self._apply("acos", self._clamped(x, -1, 1))


class Precise(Arithmetic):
    """Object arrays of mpfr or mpc with `bits` of precision."""

    nan = gmpy2.nan()

    def __init__(self, bits: int, tolerance: Rational = 0) -> None:
        super().__init__()
        self.bits = bits
        self.tolerance = tolerance

    def convert(self, value: BigNumber) -> Values:
        return mpc(value) if isinstance(value, mpc) else mpfr(value)

    def _apply(self, name: str, x: Values) -> Values:
        if name in ("sin", "cos", "tan"):
            # One such call on an orbit that has escaped would take hours, and no signal ends it.
            x = np.where(abs(x) < mpfr(2) ** (self.bits + _HUGE_BITS), x, self.nan)
        return elementwise(getattr(gmpy2, name), x)

    def _clamped(self, x: Values, low: float, high: float) -> Values:
        def clamp(value: BigNumber) -> BigNumber:
            if isinstance(value, mpc) or not (value < low or value > high):
                return value
            edge = low if value < low else high
            return mpfr(edge) if abs(value - edge) <= self.tolerance else value

        return elementwise(clamp, x) if self.tolerance else x

    def floor(self, x: Values) -> Values:
        return elementwise(gmpy2.floor, x + self.tolerance)


class Exact(Precise):
    """Object arrays of mpq, for maps whose step and branches are rational."""

    def convert(self, value: BigNumber) -> Values:
        if not isinstance(value, mpq):
            raise NotRational
        return value

    def _apply(self, name: str, x: Values) -> Values:
        raise NotRational

    def floor(self, x: Values) -> Values:
        return elementwise(lambda value: mpq(math.floor(value)) if value == value else value, x)


FLOATS = Arithmetic()
