"""From starts with probabilities to the rows of an answer: each a start and its twins."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from retrobench._contract.rankers import Problem
from retrobench._maps.domain import Point, point_text
from retrobench._maps.true_orbit import true_orbit
from retrobench._numbers.types import Floats
from retrobench._tracks.retrodiction.inference.posterior import EXACT, Match
from retrobench._tracks.retrodiction.inference.preimages import Preimages
from retrobench._tracks.retrodiction.inference.twins import meeting_points

_ALIKE = 3
"""Twins share a row unless one is this many times likelier, as a shorter one is."""


@dataclass(frozen=True)
class Likely:
    """A start that could have led to y.

    Args:
        start: Its short description if it has one, or else its digits.
        described: Whether `start` is a description. If not, it stands for all the starts around
            it that lead to y.
        probability: The probability that this is the start.
        arithmetic: How its orbit leads to y: "exact", "float64", "exact and float64" or
            "another float loop". It is empty for a start with no description.
        rank: Its place. Twins share one, and so do starts that tie.
        row: The number of its row in the table, which it shares with its twins.
        twins: How many other starts are in its row.
        row_probability: The probability that the start is this one or one of those twins.
    """

    start: str
    described: bool
    probability: float
    arithmetic: str
    _orbit: Callable[[], Floats] = field(repr=False, compare=False)
    rank: int = 0
    row: int = 0
    twins: int = 0
    row_probability: float = 0

    @cached_property
    def orbit(self) -> Floats:
        """(n + 1) × d, from the start to y."""
        return self._orbit()


@dataclass(frozen=True)
class Entry:
    """A start that may get a row."""

    likely: Likely
    point: Point | None
    score: Hashable = None
    """What its ranker made of it, if the rows are to stay in the ranker's order."""


def described(problem: Problem, match: Match, probability: float) -> Entry:
    orbit = partial(_orbit, problem, match)
    likely = Likely(point_text(match.point), True, float(probability), match.arithmetic, orbit)
    return Entry(likely, match.point)


def undescribed(preimages: Preimages, probabilities: dict[int, float]) -> dict[int, Entry]:
    """An entry for each of these candidates."""
    texts = preimages.texts(list(probabilities)) if probabilities else []
    return {
        index: Entry(Likely(text, False, probability, "", partial(preimages.orbit, index)), None)
        for (index, probability), text in zip(probabilities.items(), texts, strict=True)
    }


def by_probability(problem: Problem, entries: Sequence[Entry], top: int) -> list[Likely]:
    """Whole rows, likeliest first, until they hold `top` starts."""
    ordered = sorted(entries, key=lambda entry: -_rounded(entry.likely.probability))
    rows = sorted(_rows(problem, ordered), key=lambda row: -_rounded(_total(row)))
    return _numbered([(row, _rounded(_total(row))) for row in rows], top)


def by_score(problem: Problem, entries: Sequence[Entry]) -> list[Likely]:
    """All of them, in the order given. Twins share a row if the ranker scored them alike."""
    ties = itertools.groupby(entries, key=lambda entry: entry.score)
    rows = [(row, score) for score, tie in ties for row in _rows(problem, list(tie))]
    return _numbered(rows, len(entries))


def _rows(problem: Problem, entries: Sequence[Entry]) -> Iterator[list[Likely]]:
    points = [entry.point for entry in entries if entry.point]
    places = iter(meeting_points(problem, points) if points else [])
    families: dict[Hashable, list[Likely]] = defaultdict(list)
    for entry in entries:
        families[next(places) if entry.point else id(entry)].append(entry.likely)
    for family in families.values():
        family.sort(key=lambda each: (-_rounded(each.probability), len(each.start), each.start))
        while family:
            least = family[0].probability / _ALIKE
            count = sum(each.probability >= least for each in family)
            yield family[:count]
            del family[:count]


def _numbered(rows: Sequence[tuple[list[Likely], Hashable]], top: int) -> list[Likely]:
    starts: list[Likely] = []
    ranks: dict[Hashable, int] = {}
    for number, (row, tie) in enumerate(rows, 1):
        if len(starts) >= top:
            break
        rank, total = ranks.setdefault(tie, len(starts) + 1), _total(row)
        starts += [
            replace(each, rank=rank, row=number, twins=len(row) - 1, row_probability=total)
            for each in row
        ]
    return starts


def _total(row: Sequence[Likely]) -> float:
    return min(math.fsum(each.probability for each in row), 1.0)


def _rounded(probability: float) -> float:
    return float(f"{probability:.8e}")


def _orbit(problem: Problem, match: Match) -> Floats:
    """In the arithmetic that matched."""
    dynamics = problem.dynamics
    if EXACT in match.arithmetic:
        return true_orbit(dynamics, match.point, problem.n + 1, may_escape=True)
    points = [dynamics.domain.rounded([match.point])]
    for _ in range(problem.n):
        points.append(dynamics.iterate(points[-1], 1))
    return np.concatenate(points)
