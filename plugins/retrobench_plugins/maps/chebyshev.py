"""Chebyshev polynomials as maps."""

from typing import Annotated

from pydantic import Field

from retrobench import Arithmetic, Interval, Values


class Chebyshev:
    """cos θ → cos(degree·θ) on [−1, 1]; for degree 3, x → 4x³ − 3x."""

    cacheable = True
    domain = Interval(-1, 1)

    def __init__(self, degree: Annotated[int, Field(ge=2, le=16)] = 3) -> None:
        self.degree = degree

    def step(self, x: Values, xp: Arithmetic) -> Values:
        return self._recurrence(x, first=x, degree=self.degree)

    def branches(self, y: Values, xp: Arithmetic) -> list[Values]:
        angle = xp.acos(y)
        return [xp.cos((angle + 2 * k * xp.pi) / self.degree) for k in range(self.degree)]

    def derivative(self, x: Values, xp: Arithmetic) -> Values:
        return self.degree * self._recurrence(x, first=2 * x, degree=self.degree - 1)

    def leap(self, x: Values, n: int, xp: Arithmetic) -> Values:
        return xp.cos(xp.acos(x) * self.degree**n)

    @staticmethod
    def _recurrence(x: Values, first: Values, degree: int) -> Values:
        """The polynomial of the first kind if `first` is x, of the second kind if it is 2x."""
        lower, value = 1, first
        for _ in range(degree - 1):
            lower, value = value, 2 * x * value - lower
        return value
