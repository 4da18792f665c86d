from typing import Any

from retrobench import Arithmetic, Interval


class SineMap:
    """x → sin(πx) on [0, 1]."""

    domain = Interval(0, 1)

    def step(self, x: Any, xp: Arithmetic) -> Any:
        return xp.sin(xp.pi * x)

    def branches(self, y: Any, xp: Arithmetic) -> list[Any]:
        left = xp.asin(y) / xp.pi
        return [left, 1 - left]

    def derivative(self, x: Any, xp: Arithmetic) -> Any:
        return xp.pi * xp.cos(xp.pi * x)
