"""The complex quadratic map."""

from retrobench import Arithmetic, Number, Plane, Values


class Julia:
    """z → z² + c on the complex plane."""

    cacheable = True
    domain = Plane()

    def __init__(self, c: Number = Number("0.01+0.03j")) -> None:
        self.c = Number(c)

    def step(self, z: Values, xp: Arithmetic) -> Values:
        return z * z + xp.const(self.c)

    def branches(self, y: Values, xp: Arithmetic) -> list[Values]:
        root = xp.sqrt(y - xp.const(self.c))
        return [root, -root]

    def derivative(self, z: Values, xp: Arithmetic) -> Values:
        return 2 * z
