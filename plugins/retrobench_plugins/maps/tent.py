"""The tent map, upright or skew."""

from retrobench import Arithmetic, InputError, Interval, Number, Values


class SkewTent:
    """Up from 0 to 1 at `peak`, and straight down again, on [0, 1]."""

    cacheable = True
    domain = Interval(0, 1)

    def __init__(self, peak: Number = Number("0.3")) -> None:
        self.peak = Number(peak)
        if not 0 < float(self.peak) < 1:
            raise InputError(f"peak must lie between 0 and 1, not {peak}")

    def step(self, x: Values, xp: Arithmetic) -> Values:
        peak = xp.const(self.peak)
        return xp.where(x <= peak, x / peak, (1 - x) / (1 - peak))

    def branches(self, y: Values, xp: Arithmetic) -> list[Values]:
        peak = xp.const(self.peak)
        return [y * peak, xp.const(1) - y * (1 - peak)]

    def derivative(self, x: Values, xp: Arithmetic) -> Values:
        peak = xp.const(self.peak)
        return xp.where(x <= peak, 1 / peak, 1 / (peak - 1))


class Tent(SkewTent):
    """x → 2·min(x, 1 − x) on [0, 1]."""

    def __init__(self) -> None:
        super().__init__(Number("1/2"))

    def branches(self, y: Values, xp: Arithmetic) -> list[Values]:
        left = y * xp.const(self.peak)
        return [left, xp.const(1) - left]  # its mirror image, which saves a product

    def leap(self, x: Values, n: int, xp: Arithmetic) -> Values:
        return 1 - xp.abs(x * 2**n % 2 - 1)
