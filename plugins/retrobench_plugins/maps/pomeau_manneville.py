"""A map of intermittent chaos: orbits linger near 0, and then burst."""

from retrobench import Arithmetic, InputError, Interval, Number, Values


class PomeauManneville:
    """x → x + x^z mod 1 on [0, 1)."""

    cacheable = True
    domain = Interval(0, 1, open_high=True)

    def __init__(self, z: Number = Number("1.5")) -> None:
        self.z = Number(z)
        if not 1 < float(self.z) <= 10:
            raise InputError(f"z must be above 1 and at most 10, not {z}")

    def step(self, x: Values, xp: Arithmetic) -> Values:
        moved = x + xp.abs(x) ** xp.const(self.z)  # rounding may leave x just under 0
        return moved - xp.floor(moved)
