"""Shifts: multiply, and keep the fractional part."""

import math

from retrobench import Arithmetic, InputError, Interval, Number, Values


class Beta:
    """x → beta·x mod 1 on [0, 1)."""

    cacheable = True
    domain = Interval(0, 1, open_high=True)

    def __init__(self, beta: Number = Number("1.8")) -> None:
        self.beta = Number(beta)
        if not 1 < float(self.beta) <= 100:
            raise InputError(f"beta must be above 1 and at most 100, not {beta}")
        self._count = math.ceil(self.beta.value())

    def step(self, x: Values, xp: Arithmetic) -> Values:
        stretched = xp.const(self.beta) * x
        return stretched - xp.floor(stretched)

    def branches(self, y: Values, xp: Arithmetic) -> list[Values]:
        width = 1 / xp.const(self.beta)
        first = y * width
        return [first, *(first + k * width for k in range(1, self._count))]

    def derivative(self, x: Values, xp: Arithmetic) -> Values:
        return xp.const(self.beta)

    def leap(self, x: Values, n: int, xp: Arithmetic) -> Values:
        return x * self._count**n % 1 if self.beta == self._count else None


class Bernoulli(Beta):
    """x → 2x mod 1 on [0, 1)."""

    def __init__(self) -> None:
        super().__init__(Number(2))
