"""A map with two turning points."""

from retrobench import Arithmetic, InputError, Interval, Number, Values


class Cubic:
    """x → a·x³ + (1 − a)·x on [−1, 1], for a up to 4."""

    cacheable = True
    domain = Interval(-1, 1)

    def __init__(self, a: Number = Number("3.8")) -> None:
        self.a = Number(a)
        if not 0 < float(self.a) <= 4 or (self.a.rational or 0) > 4:
            raise InputError(f"a must be above 0 and at most 4, not {a}")

    def step(self, x: Values, xp: Arithmetic) -> Values:
        a = xp.const(self.a)
        return a * x**3 + (1 - a) * x
