"""The starts that are known to lead to y, weighed against all those that were not tried.

A start's weight is its prior times the chance of y from it. The prior of everything untried, and
of all starts with no description, is weighed by the chance of y from a random start.
"""

import enum
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from retrobench._contract.language import Language
from retrobench._contract.rankers import Problem
from retrobench._maps.domain import Point, point_text
from retrobench._tracks.retrodiction.inference.coincidence import Coincidence
from retrobench._tracks.retrodiction.inference.drift import rounding
from retrobench._tracks.retrodiction.inference.likelihood import Likelihood
from retrobench._tracks.retrodiction.inference.reading import Reading

EXACT, FLOAT64, OTHER_LOOP = "exact", "float64", "another float loop"
_BITS_A_CHARACTER = 6
"""The price of a formula that the language has no description for."""
_MANY_HITS = 64
_SETTLED = 0.02
_STRAY = 1 / 3
"""The prior odds that y came from no start of this map and depth, but is just some number."""


class Ending(enum.Enum):
    """Why no more descriptions were tried."""

    SETTLED = enum.auto()
    """What was found leaves little probability for anything else."""
    TOO_LONG = enum.auto()
    """Longer descriptions could not be told from coincidences."""
    LIMIT = enum.auto()
    """The tries, or the exact orbits that they allow, were used up."""
    BLURRED = enum.auto()
    """Noise or rounding spreads every orbit over the whole domain, so none was tried."""
    UNREACHABLE = enum.auto()
    """Orbits in this arithmetic do not end at y."""


@dataclass(eq=False)
class Way:
    """One way in which y may have been computed, and how far it has been searched."""

    name: str
    prior: float
    likelihood: Likelihood
    chance: float
    """The chance of y from a random start."""
    tried: int = 0
    covered: float = 0
    """The sum of the priors of the descriptions that were tried."""
    hits: int = 0
    ending: Ending | None = None


@dataclass
class Match:
    """A described start from which y is possible."""

    point: Point
    prior: float
    chances: dict[Way, float] = field(default_factory=dict)

    @property
    def weight(self) -> float:
        return self.prior * sum(way.prior * chance for way, chance in self.chances.items())

    @property
    def arithmetic(self) -> str:
        """The ways in which it leads to y. Another loop is named only if no other way does."""
        names = {way.name for way in self.chances}
        return " and ".join(name for name in (EXACT, FLOAT64) if name in names) or OTHER_LOOP


class Posterior:
    def __init__(self, problem: Problem, reading: Reading, language: Language) -> None:
        self.problem, self.language, self.domain = problem, language, problem.dynamics.domain
        exact = Likelihood(problem, reading.tolerances)
        self.coincidence = Coincidence(problem, exact.y)
        self.ways = [Way(EXACT, 0.5, exact, self.coincidence.of_true_orbit(exact.tolerance))]
        if reading.could_be_float:
            self.ways += self._float_ways(reading)
        for way in self.ways:
            if way.likelihood.typical_deviation == math.inf:
                way.ending = Ending.BLURRED
        self.matches: dict[Hashable, Match] = {}
        self.found = 0.0
        """The sum of the matches' weights."""
        self.traced = 0
        """How many matches were found by working back from y."""
        self.unlisted = 0.0
        """The weight of starts that are known to lead to y, but are too many to list."""

    @property
    def untried(self) -> float:
        """The weight of the starts that were not tried, and of y being a stray number."""
        return sum(way.prior * (1 - way.covered + _STRAY) * self._chance(way) for way in self.ways)

    @property
    def unexplained(self) -> float:
        return self.untried + self.unlisted

    @property
    def settled(self) -> bool:
        """Whether what was found leaves too little probability to be worth more searching."""
        return self.untried < _SETTLED * self.total

    @property
    def total(self) -> float:
        return self.found + self.unexplained

    def prior(self, point: Point) -> float:
        return self.language.prior(self.domain, point) or 2.0 ** (
            -_BITS_A_CHARACTER * (1 + len(point_text(point)))
        )

    def record(self, point: Point, way: Way, chance: float) -> Match:
        if (match := self.matches.get(key := identity(point))) is None:
            match = self.matches[key] = Match(point, self.prior(point))
        before = match.chances.get(way, 0)
        match.chances[way] = max(before, chance)
        self.found += match.prior * way.prior * (match.chances[way] - before)
        return match

    def weigh(self, points: Sequence[Point], *, related: bool = False) -> list[Match]:
        """Tries these starts in every way, and returns those from which y is possible."""
        values = self.domain.rounded(list(points))
        inside = np.flatnonzero(self.problem.dynamics.contains(values))
        possible: dict[int, Match] = {}
        for way in self.ways:
            if way.ending is Ending.BLURRED:
                continue
            verdicts = way.likelihood.screen(values[inside], across_breaks=True)
            undecided = np.flatnonzero(verdicts.undecided)
            exact = way.likelihood.of([points[i] for i in inside[undecided]], related=related)
            verdicts.chances[undecided], verdicts.blurred[undecided] = exact.chances, exact.blurred
            for hit in np.flatnonzero((verdicts.chances > 0) & ~verdicts.blurred):
                index = int(inside[hit])
                possible[index] = self.record(points[index], way, float(verdicts.chances[hit]))
        return [possible[index] for index in sorted(possible)]

    def _chance(self, way: Way) -> float:
        """Where orbits are drawn together, the descriptions tried show how many end at y."""
        if way.hits < _MANY_HITS:
            return way.chance
        return max(way.chance, min(way.hits / way.tried, self.coincidence.share_drawn_in))

    def _float_ways(self, reading: Reading) -> list[Way]:
        """A loop that is written another way rounds differently, which acts as a little noise."""
        noise, error = self.problem.noise, rounding(self.problem.dynamics)
        if noise > 30 * error:
            return []
        ways = []
        kinds = (
            [(FLOAT64, 0.5, noise + error)]
            if noise
            else [(FLOAT64, 0.4, 0), (OTHER_LOOP, 0.1, error)]
        )
        for name, prior, kick in kinds:
            problem = replace(self.problem, arithmetic="float64", noise=kick)
            likelihood = Likelihood(problem, reading.tolerances)
            ways.append(
                Way(name, prior, likelihood, self.coincidence.of_float_orbit(likelihood.tolerance))
            )
        return ways


def identity(point: Point) -> Hashable:
    """The same for the same start, however it is written."""
    return tuple(complex(part) if part.rational is None else part.rational for part in point)
