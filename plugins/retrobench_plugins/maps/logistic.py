"""The logistic map."""

from retrobench import Arithmetic, InputError, Interval, Number, Values


class Logistic:
    """x → mu·x·(1 − x) on [0, 1], for mu up to 4."""

    cacheable = True
    domain = Interval(0, 1)

    def __init__(self, mu: Number = Number(4)) -> None:
        self.mu = Number(mu)
        if not 0 < float(self.mu) <= 4 or (self.mu.rational or 0) > 4:
            raise InputError(f"mu must be above 0 and at most 4, not {mu}")
        self.image = Interval(0, self.mu.value() / 4)

    def step(self, x: Values, xp: Arithmetic) -> Values:
        return xp.const(self.mu) * x * (1 - x)

    def branches(self, y: Values, xp: Arithmetic) -> list[Values]:
        half = xp.const("1/2")
        root = xp.sqrt(xp.const("1/4") - y * (1 / xp.const(self.mu)))
        return [half - root, half + root]

    def derivative(self, x: Values, xp: Arithmetic) -> Values:
        return xp.const(self.mu) * (1 - 2 * x)

    def leap(self, x: Values, n: int, xp: Arithmetic) -> Values:
        """At mu = 4 a step doubles the angle θ of x = (1 − cos θ)/2. Short orbits are cheaper."""
        if self.mu != 4 or n < 8:
            return None
        return (1 - xp.cos(xp.acos(1 - 2 * x) * 2**n)) / 2
