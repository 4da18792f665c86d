import math
from fractions import Fraction

from retrobench import Candidates, Problem


class SmallDenominator:
    """The candidate that is a fraction with the smallest denominator first."""

    def __init__(self, largest: int = 10_000) -> None:
        self.largest = largest

    def score(self, problem: Problem, candidates: Candidates) -> list[float]:
        rounding = Fraction(1, 10**problem.digits)

        def denominator(text: str) -> float:
            nearest = (value := Fraction(text)).limit_denominator(self.largest)
            return nearest.denominator if abs(nearest - value) <= rounding else math.inf

        return [math.prod(map(denominator, point.split(","))) for point in candidates.decimal()]
