"""Starts that are simple fractions."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from gmpy2 import mpq
from pydantic import Field

from retrobench import AnyOf, Domain, Dynamics
from retrobench_plugins.starts.grid import Product


class Fractions:
    """Fractions inside the domain, in lowest terms, with denominators from 2 to `denominator`."""

    cacheable = True

    def __init__(self, denominator: Annotated[int, Field(ge=2, le=1000)] = 100) -> None:
        self.denominator = denominator

    def members(self, domain: Domain) -> Sequence[Any]:
        axes = [_fractions(side.low, side.high, self.denominator) for side in domain.sides]
        return axes[0] if len(axes) == 1 else Product(axes)


class LongFractions:
    """Fractions in (0, 1), in lowest terms, whose denominators have `digits` digits."""

    cacheable = True

    def __init__(self, digits: Annotated[int, Field(ge=2, le=18)] = 6) -> None:
        self.digits = digits

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> AnyOf:
        q = int(rng.integers(10 ** (self.digits - 1), 10**self.digits))
        while math.gcd(p := int(rng.integers(1, q)), q) > 1:
            pass
        return AnyOf([mpq(p, q), mpq(q - p, q)])


@lru_cache(maxsize=8)
def _fractions(low: Any, high: Any, largest: int) -> tuple[Any, ...]:
    return tuple(
        mpq(p, q)
        for q in range(2, largest + 1)
        for p in range(math.floor(low * q) + 1, math.ceil(high * q))
        if math.gcd(p, q) == 1
    )
