from retrobench import Arithmetic, Interval, Values


class SineMap:
    """x → sin(πx) on [0, 1]."""

    domain = Interval(0, 1)

    def step(self, x: Values, xp: Arithmetic) -> Values:
        return xp.sin(xp.pi * x)
