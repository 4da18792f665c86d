"""Arithmetic on pairs of floats, good to about 30 digits at a tenth of the cost of gmpy2.

A number is the sum of a float and a much smaller one. Sums and products recover their own
rounding error (the methods of Knuth and of Dekker), and keep it in the smaller float.
"""

import math
from functools import cache, cached_property

import gmpy2
import numpy as np

from retrobench._numbers.arithmetic import Arithmetic
from retrobench._numbers.types import BigNumber, Values

_SPLITTER = 2.0**27 + 1
_NODES, _RANGE = 256, 32
"""exp, sin and cos are tabulated this often in each unit, up to this size of argument."""
_PAIRED_TERMS, _TERMS = 4, 10


class Unsupported(Exception):
    """The map uses something that pairs cannot do."""


class Pair:
    """An array of numbers, each `high + low`."""

    __array_ufunc__ = None  # numpy then leaves its operators to this class

    def __init__(self, high: Values, low: Values = 0.0) -> None:
        self.high, self.low = high, low

    def normalised(self) -> "Pair":
        """The same numbers, with `high` the nearest float to each."""
        high = self.high + self.low
        return Pair(high, self.low - (high - self.high))

    @cached_property
    def _halves(self) -> tuple[Values, Values]:
        """Two floats that add up to `high`, and are short enough to multiply exactly."""
        scaled = _SPLITTER * self.high
        upper = scaled - (scaled - self.high)
        return upper, self.high - upper

    @property
    def _is_power_of_two(self) -> bool:
        return np.ndim(self.high) == 0 and not self.low and abs(math.frexp(self.high)[0]) == 0.5

    def __add__(self, other: Values) -> "Pair":
        other = _pair(other)
        high = self.high + other.high
        taken = high - self.high
        return Pair(
            high, (self.high - (high - taken)) + (other.high - taken) + self.low + other.low
        )

    def __sub__(self, other: Values) -> "Pair":
        other = _pair(other)
        high = self.high - other.high
        taken = high - self.high
        return Pair(
            high, (self.high - (high - taken)) - (other.high + taken) + self.low - other.low
        )

    def __mul__(self, other: Values) -> "Pair":
        other = _pair(other)
        for factor, rest in ((self, other), (other, self)):
            if factor._is_power_of_two:
                return Pair(factor.high * rest.high, factor.high * rest.low)
        high, (a, b), (c, d) = self.high * other.high, self._halves, other._halves
        error = (a * c - high) + a * d + b * c + b * d
        return Pair(high, error + self.high * other.low + self.low * other.high)

    def __truediv__(self, other: Values) -> "Pair":
        other = _pair(other).normalised()
        if np.ndim(other.high) == 0 and np.ndim(self.high):
            return self * (1 / other)
        rough = self.high / other.high
        left = self - other * rough
        return Pair(rough, (left.high + left.low) / other.high)

    def __pow__(self, exponent: Values) -> "Pair":
        power = _pair(exponent)
        if np.ndim(power.high) or power.low or 2 * power.high % 1 or not 0 < power.high <= 64:
            raise Unsupported
        product = PAIRS.sqrt(self) if power.high % 1 else self
        for _ in range(math.ceil(power.high) - 1):
            product = product * self
        return product

    def __mod__(self, other: Values) -> "Pair":
        return self - PAIRS.floor(self / other) * other

    def __neg__(self) -> "Pair":
        return Pair(-self.high, -self.low)

    def __abs__(self) -> "Pair":
        sign = np.sign(self.high + self.low)
        return Pair(sign * self.high, sign * self.low)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Values) -> "Pair":
        return _pair(other) - self

    def __rtruediv__(self, other: Values) -> "Pair":
        return _pair(other) / self

    def _less(self, other: Values) -> Values:
        other = _pair(other)
        return (self.high - other.high) + (self.low - other.low)

    def __lt__(self, other: Values) -> Values:
        return self._less(other) < 0

    def __le__(self, other: Values) -> Values:
        return self._less(other) <= 0

    def __gt__(self, other: Values) -> Values:
        return self._less(other) > 0

    def __ge__(self, other: Values) -> Values:
        return self._less(other) >= 0


class Pairs(Arithmetic):
    """The `xp` of a map that is handed a `Pair`."""

    bits = 106

    def convert(self, value: BigNumber) -> Pair:
        return Pair(high := float(value), float(value - gmpy2.mpq(high)))

    def where(self, condition: Values, yes: Values, no: Values) -> Pair:
        yes, no = _pair(yes), _pair(no)
        return Pair(np.where(condition, yes.high, no.high), np.where(condition, yes.low, no.low))

    def floor(self, x: Values) -> Pair:
        x = _pair(x).normalised()
        whole = np.floor(x.high)
        return Pair(whole - ((whole == x.high) & (x.low < 0)))

    def _apply(self, name: str, x: Values) -> Pair:
        x = _pair(x).normalised()
        if name == "sqrt":
            root = np.sqrt(x.high)
            left = x - Pair(root) * root
            return Pair(root, np.where(root > 0, (left.high + left.low) / (2 * root), 0))
        if name not in ("exp", "sin", "cos") or not np.all(abs(x.high) <= _RANGE):
            raise Unsupported
        nodes = np.rint(x.high * _NODES)
        offset = Pair(x.high - nodes / _NODES) + x.low
        highs, lows = (each[:, nodes.astype(np.intp)] for each in _taylor_terms(name))
        total = Pair(np.polynomial.polynomial.polyval(offset.high, highs[_PAIRED_TERMS:], False))
        for term in reversed(range(_PAIRED_TERMS)):
            total = total * offset + Pair(highs[term], lows[term])
        return total


PAIRS = Pairs()


def _pair(value: Values) -> Pair:
    return value if isinstance(value, Pair) else Pair(value * 1.0)


@cache
def _taylor_terms(name: str) -> tuple[Values, Values]:
    """Terms × nodes. Negative nodes are at the end, where a negative index finds them."""
    reach = _NODES * _RANGE

    def tabulated(function: str) -> Pair:
        with PAIRS.active():
            nodes = (gmpy2.mpfr(node) / _NODES for node in [*range(reach + 1), *range(-reach, 0)])
            values = np.array(list(map(getattr(gmpy2, function), nodes)), dtype=object)
            return Pair(high := values.astype(float), (values - high).astype(float))

    if name == "exp":
        derivatives = [tabulated("exp")] * 4
    else:
        sine, cosine = tabulated("sin"), tabulated("cos")
        derivatives = [sine, cosine, -sine, -cosine, sine][name == "cos" :]
    terms = [(derivatives[k % 4] / math.factorial(k)).normalised() for k in range(_TERMS)]
    return np.array([t.high for t in terms]), np.array([t.low for t in terms[:_PAIRED_TERMS]])
