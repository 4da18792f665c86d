"""Exact fractions that are safe to hand to code that nobody has tried on them."""

import math
import operator
from collections.abc import Callable
from typing import Any

import gmpy2
from gmpy2 import mpq

from retrobench._numbers.arithmetic import Exact, NotRational, elementwise
from retrobench._numbers.types import BigNumber, Rational, Values

_LONGEST = 2**18
"""Bits of a fraction. Newton's method triples them at each step, and soon no product ends."""


def _plain(value: object) -> BigNumber:
    return value.fraction if isinstance(value, Careful) else value


def _length(fraction: Rational) -> int:
    return max(fraction.numerator.bit_length(), fraction.denominator.bit_length())


def _method(operation: Callable[..., BigNumber]) -> Callable[..., Any]:
    def method(*operands: object) -> object:
        try:
            result = operation(*map(_plain, operands))
        except ZeroDivisionError:
            return gmpy2.nan()
        return Careful(result) if isinstance(result, mpq) else result

    return method


def _both_ways(operation: Callable[..., BigNumber]) -> tuple[Any, Any]:
    return _method(operation), _method(lambda right, left: operation(left, right))


def _power(base: BigNumber, exponent: BigNumber) -> BigNumber:
    if isinstance(base, mpq) and _length(base) * abs(exponent) > _LONGEST:
        raise NotRational
    return base**exponent


class Careful:
    """A fraction that raises NotRational when it grows too long, and divides by 0 to NaN."""

    def __init__(self, fraction: Rational) -> None:
        if _length(fraction) > _LONGEST:
            raise NotRational
        self.fraction = fraction

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(_power)
    __lt__, __gt__ = _both_ways(operator.lt)
    __le__, __ge__ = _both_ways(operator.le)
    __eq__, __ne__ = _method(operator.eq), _method(operator.ne)
    __neg__, __pos__, __abs__ = _method(operator.neg), _method(operator.pos), _method(abs)
    __floor__, __ceil__, __round__ = _method(math.floor), _method(math.ceil), _method(round)
    __float__, __int__, __bool__ = _method(float), _method(int), _method(bool)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.fraction, name)

    def __mpq__(self) -> Rational:
        return self.fraction


class CarefulExact(Exact):
    """Exact arithmetic whose constants are careful too, for a first trial of a map."""

    def convert(self, value: BigNumber) -> Values:
        return Careful(super().convert(value))


def carefully(function: Callable[[Values], Values], fractions: Values) -> Values:
    """`function` of an array of fractions, each of which is made careful for the call."""
    guarded = elementwise(
        lambda value: Careful(value) if isinstance(value, mpq) else value, fractions
    )
    return elementwise(_plain, function(guarded))
