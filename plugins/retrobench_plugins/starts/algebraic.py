"""Starts that are roots of polynomials with whole coefficients."""

import math
from typing import Annotated

import gmpy2
import numpy as np
from gmpy2 import mpfr
from pydantic import Field

from retrobench import AnyOf, Dynamics
from retrobench_plugins.starts.digits import PLACES, with_mirror, written_out
from retrobench_plugins.starts.expression import is_rational

_BITS = 4 * PLACES
_NEWTON_STEPS = 8


class Algebraic:
    """An irrational root in (0, 1) of a random polynomial of `degree`.

    No coefficient is larger than `height` in size.
    """

    cacheable = True

    def __init__(
        self,
        degree: Annotated[int, Field(ge=2, le=40)] = 3,
        height: Annotated[int, Field(ge=1, le=10**12)] = 10,
    ) -> None:
        self.degree, self.height = degree, height

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> AnyOf:
        while True:
            coefficients = rng.integers(-self.height, self.height + 1, self.degree + 1).tolist()
            if coefficients[-1] and (digits := _digits_of_a_root(coefficients, rng)):
                break
        start = written_out(digits, rng)
        mirror_is_a_member = max(map(abs, _mirrored(coefficients))) <= self.height
        return with_mirror(start) if mirror_is_a_member else AnyOf([start])


def _digits_of_a_root(coefficients: list[int], rng: np.random.Generator) -> str | None:
    """The places of one root in (0, 1), if it is simple and irrational. Constant term first."""
    roots = np.roots(coefficients[::-1])
    inside = np.sort(roots.real[(roots.imag == 0) & (abs(roots.real - 0.5) < 0.5 - 1e-6)])
    if not len(inside):
        return None
    with gmpy2.context(precision=_BITS):
        x = mpfr(rng.choice(inside))
        for _ in range(_NEWTON_STEPS):
            value = slope = mpfr(0)
            for coefficient in reversed(coefficients):
                value, slope = value * x + coefficient, slope * x + value
            x -= (correction := value / slope)
        if not abs(correction) < gmpy2.exp10(-PLACES) or is_rational(x):
            return None
        return str(int(gmpy2.floor(x * 10**PLACES))).zfill(PLACES)


def _mirrored(coefficients: list[int]) -> list[int]:
    """The coefficients of p(1 − x)."""
    return [
        (-1) ** k * sum(math.comb(j, k) * each for j, each in enumerate(coefficients))
        for k in range(len(coefficients))
    ]
