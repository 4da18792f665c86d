"""Ricker's model of a fish stock."""

import math

from retrobench import Arithmetic, InputError, Interval, Number, Values


class Ricker:
    """x → x·exp(r·(1 − x)), from 0 to its greatest value rounded up to a tenth."""

    cacheable = True

    def __init__(self, r: Number = Number(3)) -> None:
        self.r = Number(r)
        if not 1 < (rate := float(self.r)) <= 6:
            raise InputError(f"r must be above 1 and at most 6, not {r}")
        greatest = math.exp(rate - 1) / rate
        self.domain = Interval(0, f"{math.ceil(10 * greatest)}/10")
        self.image = Interval(0, f"{math.floor(1e9 * greatest)}e-9")

    def step(self, x: Values, xp: Arithmetic) -> Values:
        return x * xp.exp(xp.const(self.r) * (1 - x))
