"""Running a map on values that carry their slopes, which differentiates it in any arithmetic.

The same run can note each *decision* that the map takes: a comparison, a floor, the sign under
an absolute value. A map is smooth for as long as none of its decisions changes.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from retrobench._numbers.arithmetic import Arithmetic
from retrobench._numbers.types import BigNumber, Values


@dataclass(frozen=True)
class Decision:
    """`outcome` is a whole number k that says k ≤ `gauge` < k + 1, or only the gauge's sign."""

    gauge: Values
    outcome: Values


class Dual(NDArrayOperatorsMixin):
    """Values and their slopes. Operators reach it as numpy's ufuncs."""

    def __init__(self, xp: "Tracing", value: Values, slope: Values) -> None:
        self.xp, self.value, self.slope = xp, value, slope

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Values, **_: object) -> Any:
        if method != "__call__" or ufunc not in _RULES:
            raise TypeError(f"numpy.{ufunc.__name__} does not run in every arithmetic")
        return _RULES[ufunc](*map(self.xp.lift, inputs))

    def __array_function__(self, function: object, _: object, args: Any, __: object) -> Any:
        return self.xp.where(*args) if function is np.where else NotImplemented


class Tracing(Arithmetic):
    """The arithmetic `inner`, on duals. With `deciding`, it lists the decisions taken."""

    def __init__(self, inner: Arithmetic, *, deciding: bool = False) -> None:
        super().__init__()
        self.inner, self._deciding = inner, deciding
        self.bits, self.tolerance, self.nan = inner.bits, inner.tolerance, inner.nan
        self.decisions: list[Decision] = []

    def const(self, value: object) -> Values:
        return self.inner.const(value)

    def convert(self, value: BigNumber) -> Values:
        return self.inner.convert(value)

    def lift(self, value: Values) -> Dual:
        """A constant as a dual. Its slope is the one object `_FLAT`, so rules can skip it."""
        return value if isinstance(value, Dual) else Dual(self, value, _FLAT)

    def decide(self, gauge: Values) -> Values:
        """Notes the sign of a gauge, and returns it: as 0 if only rounding keeps it from 0."""
        if self.tolerance:
            gauge = self.inner.where(abs(gauge) <= self.tolerance, 0, gauge)
        if self._deciding:
            self.decisions.append(Decision(gauge, np.where(gauge >= 0, 0, -1)))
        return gauge

    def decide_if_real(self, gauge: Values) -> None:
        """Notes where a function stops being defined. Complex maps are never asked to decide."""
        if self._deciding:
            self.decide(gauge)

    def where(self, condition: Values, yes: Values, no: Values) -> Values:
        one, other, where = self.lift(yes), self.lift(no), self.inner.where
        value = where(condition, one.value, other.value)
        return Dual(self, value, where(condition, one.slope, other.slope))

    def floor(self, x: Values) -> Values:
        gauge = self.lift(x).value
        whole = self.inner.floor(gauge)
        if self._deciding:
            self.decisions.append(Decision(gauge, whole))
        return whole

    def _apply(self, name: str, x: Values) -> Values:
        function = getattr(self.inner, name)
        if not isinstance(x, Dual):
            return function(x)
        if name in _EDGES and self._deciding:
            self.decide(_EDGES[name](self.inner, x.value))
        value = function(x.value)
        return Dual(self, value, _times(x.slope, _SLOPES[name](self.inner, x.value, value)))


_FLAT = 0

_SLOPES: dict[str, Callable[[Arithmetic, Values, Values], Values]] = {
    "sqrt": lambda xp, x, y: 1 / (2 * y),
    "cbrt": lambda xp, x, y: 1 / (3 * y * y),
    "exp": lambda xp, x, y: y,
    "log": lambda xp, x, y: 1 / x,
    "sin": lambda xp, x, y: xp.cos(x),
    "cos": lambda xp, x, y: -xp.sin(x),
    "tan": lambda xp, x, y: 1 + y * y,
    "tanh": lambda xp, x, y: 1 - y * y,
    "asin": lambda xp, x, y: 1 / xp.sqrt(1 - x * x),
    "acos": lambda xp, x, y: -1 / xp.sqrt(1 - x * x),
    "atan": lambda xp, x, y: 1 / (1 + x * x),
}
"""The slope of each function y at x."""

_EDGES: dict[str, Callable[[Arithmetic, Values], Values]] = {
    "sqrt": lambda xp, x: x,
    "log": lambda xp, x: x,
    "tan": lambda xp, x: xp.cos(x),
    "asin": lambda xp, x: 1 - x * x,
    "acos": lambda xp, x: 1 - x * x,
}
"""What changes sign where each function has a pole or stops being defined."""


def _times(factor: Values, slope: Values) -> Values:
    """A product in which 0 outweighs an infinite slope, as it does in x·√x at 0."""
    if slope is _FLAT or factor is _FLAT:
        return _FLAT
    product = factor * slope
    undefined = np.asarray(product != product)
    return np.where(undefined & (factor == 0), factor, product) if undefined.any() else product


def _plus(one: Values, other: Values) -> Values:
    return other if one is _FLAT else one if other is _FLAT else one + other


def _add(a: Dual, b: Dual) -> Dual:
    return Dual(a.xp, a.value + b.value, _plus(a.slope, b.slope))


def _subtract(a: Dual, b: Dual) -> Dual:
    return Dual(a.xp, a.value - b.value, _plus(a.slope, -b.slope))


def _multiply(a: Dual, b: Dual) -> Dual:
    slope = _plus(_times(a.value, b.slope), _times(b.value, a.slope))
    return Dual(a.xp, a.value * b.value, slope)


def _divide(a: Dual, b: Dual) -> Dual:
    a.xp.decide_if_real(b.value)
    quotient = a.value / b.value
    return Dual(a.xp, quotient, _plus(a.slope, -_times(quotient, b.slope)) / b.value)


def _power(base: Dual, exponent: Dual) -> Dual:
    xp, power = base.xp, exponent.value
    if not (isinstance(power, int) and power >= 0):
        xp.decide_if_real(base.value)
    value, slope = base.value**power, _FLAT
    if base.slope is not _FLAT:
        slope = _times(base.slope, _times(power, base.value ** (power - 1)))
    if exponent.slope is not _FLAT:
        slope = _plus(slope, value * xp.inner.log(base.value) * exponent.slope)
    return Dual(xp, value, slope)


def _absolute(a: Dual) -> Dual:
    value = a.xp.decide(a.value)
    return Dual(a.xp, abs(value), a.xp.inner.where(value >= 0, a.slope, -a.slope))


def _floor_divide(a: Dual, b: Dual) -> Values:
    return a.xp.floor(_divide(a, b))


def _comparison(holds: Callable[[Values, int], Values]) -> Callable[[Dual, Dual], Values]:
    return lambda a, b: holds(a.xp.decide(a.value - b.value), 0)


_RULES: dict[np.ufunc, Callable[..., Values]] = {
    np.add: _add,
    np.subtract: _subtract,
    np.multiply: _multiply,
    np.divide: _divide,
    np.power: _power,
    np.square: lambda a: a * a,
    np.negative: lambda a: Dual(a.xp, -a.value, -a.slope),
    np.positive: lambda a: a,
    np.absolute: _absolute,
    np.floor: lambda a: a.xp.floor(a),
    np.floor_divide: _floor_divide,
    np.remainder: lambda a, b: a - b * _floor_divide(a, b),
    np.sign: lambda a: a.xp.sign(a),
    np.minimum: lambda a, b: a.xp.minimum(a, b),
    np.maximum: lambda a, b: a.xp.maximum(a, b),
    np.less: _comparison(operator.lt),
    np.less_equal: _comparison(operator.le),
    np.greater: _comparison(operator.gt),
    np.greater_equal: _comparison(operator.ge),
    np.equal: _comparison(operator.eq),
    np.not_equal: _comparison(operator.ne),
}
