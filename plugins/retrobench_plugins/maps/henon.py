"""The Hénon map."""

from retrobench import Arithmetic, Box, InputError, Interval, Number, Values


class Henon:
    """(x, y) → (1 − a·x² + y, b·x). It has one branch, so it serves as a series."""

    cacheable = True
    domain = Box(Interval(-2, 2), Interval(-1, 1))

    def __init__(self, a: Number = Number("1.4"), b: Number = Number("0.3")) -> None:
        self.a, self.b = Number(a), Number(b)
        if self.b == 0:
            raise InputError("b must not be 0")

    def step(self, point: Values, xp: Arithmetic) -> tuple[Values, Values]:
        x, y = point
        return 1 - xp.const(self.a) * x * x + y, xp.const(self.b) * x

    def branches(self, point: Values, xp: Arithmetic) -> list[Values]:
        x = point[1] / xp.const(self.b)
        return [(x, point[0] - 1 + xp.const(self.a) * x * x)]

    def derivative(self, point: Values, xp: Arithmetic) -> list[list[Values]]:
        return [[-2 * xp.const(self.a) * point[0], 1], [xp.const(self.b), 0]]
