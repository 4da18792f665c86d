"""A two-dimensional map that cannot be inverted."""

from retrobench import Arithmetic, Box, InputError, Interval, Number, Values
from retrobench_plugins.maps.logistic import Logistic


class CoupledLogistic:
    """Two logistic maps on the unit square, each taking a share `coupling` of the other."""

    cacheable = True
    domain = Box(Interval(0, 1), Interval(0, 1))

    def __init__(self, mu: Number = Number(4), coupling: Number = Number("0.05")) -> None:
        self.site, self.coupling = Logistic(mu), Number(coupling)
        if not 0 <= float(self.coupling) < 0.5:
            raise InputError(f"coupling must be at least 0 and under 0.5, not {coupling}")
        self.image = Box(self.site.image, self.site.image)

    def step(self, x: Values, xp: Arithmetic) -> tuple[Values, Values]:
        left, right = (self.site.step(part, xp) for part in x)
        flow = xp.const(self.coupling) * (right - left)
        return left + flow, right - flow

    def branches(self, y: Values, xp: Arithmetic) -> list[Values]:
        share = xp.const(self.coupling)
        flow = share / (1 - 2 * share) * (y[1] - y[0])
        lefts, rights = self.site.branches(y[0] - flow, xp), self.site.branches(y[1] + flow, xp)
        return [(left, right) for left in lefts for right in rights]

    def derivative(self, x: Values, xp: Arithmetic) -> list[list[Values]]:
        share = xp.const(self.coupling)
        left, right = (self.site.derivative(part, xp) for part in x)
        return [[(1 - share) * left, share * right], [share * left, (1 - share) * right]]
