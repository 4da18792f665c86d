"""The Hénon map."""

from typing import Any

from retrobench import Arithmetic, Box, InputError, Interval, Number


class Henon:
    """(x, y) → (1 − a·x² + y, b·x). It has one branch, so it serves as a series."""

    cacheable = True
    domain = Box(Interval(-2, 2), Interval(-1, 1))

    def __init__(self, a: Number = Number("1.4"), b: Number = Number("0.3")) -> None:
        self.a, self.b = Number(a), Number(b)
        if self.b == 0:
            raise InputError("b must not be 0")

    def step(self, point: Any, xp: Arithmetic) -> tuple[Any, Any]:
        x, y = point
        return 1 - xp.const(self.a) * x * x + y, xp.const(self.b) * x

    def branches(self, point: Any, xp: Arithmetic) -> list[Any]:
        x = point[1] / xp.const(self.b)
        return [(x, point[0] - 1 + xp.const(self.a) * x * x)]

    def derivative(self, point: Any, xp: Arithmetic) -> list[list[Any]]:
        return [[-2 * xp.const(self.a) * point[0], 1], [xp.const(self.b), 0]]
