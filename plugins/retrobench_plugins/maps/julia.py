"""The complex quadratic map."""

from typing import Any

from retrobench import Arithmetic, Number, Plane


class Julia:
    """z → z² + c on the complex plane."""

    cacheable = True
    domain = Plane()

    def __init__(self, c: Number = Number("0.01+0.03j")) -> None:
        self.c = Number(c)

    def step(self, z: Any, xp: Arithmetic) -> Any:
        return z * z + xp.const(self.c)

    def branches(self, y: Any, xp: Arithmetic) -> list[Any]:
        root = xp.sqrt(y - xp.const(self.c))
        return [root, -root]

    def derivative(self, z: Any, xp: Arithmetic) -> Any:
        return 2 * z
