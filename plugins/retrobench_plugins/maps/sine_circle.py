"""Arnold's circle map."""

from retrobench import Arithmetic, InputError, Interval, Number, Values


class SineCircle:
    """x → x + omega − k·sin(2πx)/2π mod 1 on [0, 1). It cannot be inverted once k is above 1."""

    cacheable = True
    domain = Interval(0, 1, open_high=True)

    def __init__(self, omega: Number = Number("0.25"), k: Number = Number(4)) -> None:
        self.omega, self.k = Number(omega), Number(k)
        if not 0 <= float(self.k) <= 100:
            raise InputError(f"k must be from 0 to 100, not {k}")

    def step(self, x: Values, xp: Arithmetic) -> Values:
        turn = 2 * xp.pi
        moved = x + xp.const(self.omega) - xp.const(self.k) / turn * xp.sin(turn * x)
        return moved - xp.floor(moved)
