"""Starts that are the values of random expressions."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Annotated, Any

import gmpy2
import numpy as np
from pydantic import Field

from retrobench import AnyOf, Dynamics, InputError, Number
from retrobench_plugins.starts.digits import with_mirror

_LEAVES = {str(k): float(k) for k in range(2, 10)} | {"pi": math.pi, "e": math.e}
_UNARY: dict[str, Callable[[float], float]] = {
    name: getattr(math, name) for name in ("sqrt", "cbrt", "log", "exp", "sin", "cos")
}
_BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SMALLEST, _LARGEST = 1e-3, 1e4
"""The sizes between which every part of an expression stays, so that few digits cancel."""


class Expressions:
    """The fractional part of ± a random irrational expression with `size` operations.

    The operations are + − × ÷, sqrt, cbrt, log, exp, sin and cos, on 2 to 9, pi and e.
    """

    cacheable = True

    def __init__(self, size: Annotated[int, Field(ge=1, le=30)] = 3) -> None:
        self.size = size

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> AnyOf:
        while True:
            text, value = _expression(self.size, rng)
            if abs(value - round(value)) > _SMALLEST and _will_do(text := f"frac({text})"):
                return with_mirror(Number(text))


def is_rational(value: Any) -> bool:
    """Whether a gmpy2 number of 256 bits or more is a fraction with a denominator under 2⁶⁴."""
    exact = Fraction(*map(int, value.as_integer_ratio()))
    return abs(exact - exact.limit_denominator(2**64)) < Fraction(1, 2**200)


def _expression(size: int, rng: np.random.Generator) -> tuple[str, float]:
    """The text of an expression with `size` operations, and about what it is worth."""
    if not size:
        return list(_LEAVES.items())[rng.integers(len(_LEAVES))]
    while True:
        try:
            text, value = _operation(size, rng)
        except (ValueError, OverflowError):
            continue
        if _SMALLEST < abs(value) < _LARGEST:
            return text, value


def _operation(size: int, rng: np.random.Generator) -> tuple[str, float]:
    if rng.integers(2):
        name, (text, value) = str(rng.choice(list(_UNARY))), _expression(size - 1, rng)
        return f"{name}({text})", _UNARY[name](value)
    sign, left_size = str(rng.choice(list(_BINARY))), int(rng.integers(size))
    (left, a), (right, b) = _expression(left_size, rng), _expression(size - 1 - left_size, rng)
    return f"({left}{sign}{right})", _BINARY[sign](a, b)


def _will_do(text: str) -> bool:
    """Whether the value is irrational, and is computed with the loss of few bits."""
    try:
        number = Number(text)
    except InputError:
        return False
    with gmpy2.context(precision=128):
        rough = number.value()
    with gmpy2.context(precision=256):
        value = number.value()
        return abs(value - rough) < 2.0**-104 and not is_rational(value)
