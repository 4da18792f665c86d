"""A Bayesian bootstrap of cell means. What gets a random weight is the draw, not the row."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

import numpy as np

from retrobench._analysis.scoring import Scoring
from retrobench._numbers.types import Floats, Indices
from retrobench._results.results import Results

REPLICATES = 1000
_GROUPS = 512
"""More draws than this are weighted in so many groups, so the cost is linear in the rows."""


def numbered(keys: Iterable[Hashable]) -> Indices:
    """The keys as 0, 1, 2, …, numbered alike in whatever order they come."""
    listed = list(keys)
    numbers = {key: number for number, key in enumerate(sorted(set(listed), key=str))}
    return np.array([numbers[key] for key in listed], dtype=np.intp)


class Grouping:
    """Rows that are sorted into groups once, and then summed by group."""

    def __init__(self, groups: Indices) -> None:
        self._order = np.argsort(groups, kind="stable")
        self.names, self._starts, self.counts = np.unique(
            groups[self._order], return_index=True, return_counts=True
        )

    def __len__(self) -> int:
        return len(self.names)

    def sums(self, rows: Floats) -> Floats:
        return np.add.reduceat(rows[self._order], self._starts)


@dataclass(frozen=True)
class Cell:
    """How the problems of a cell share their luck."""

    number: int
    draws: Grouping
    draw_count: int
    """More than the length of `draws` if they are weighted in groups."""
    streams: Grouping
    """The problems that one stream of a method's random numbers answers: a question, or a fit."""
    overlaps: Grouping
    """The problems that share both their draw and their stream."""
    block: float
    """The number of different problems in a draw."""

    @property
    def family(self) -> int:
        """Cells with the same draws have the same family."""
        return int(self.draws.names[0]) // _GROUPS

    @property
    def has_crossed_streams(self) -> bool:
        return 1 < len(self.streams) < len(self.overlaps)

    def replicates(self, rows: Floats) -> Floats:
        """The mean of the cell's rows in each replicate, as replicates × columns."""
        mean, draws = rows.mean(axis=0), len(self.draws)
        if draws == 1:
            return np.tile(mean, (REPLICATES, 1))
        strata, places = np.divmod(self.draws.names, _GROUPS)
        weights = np.vstack([_weights(each, places[strata == each]) for each in np.unique(strata)])
        moves = weights.T @ self.draws.sums(rows - mean) / (self.draws.counts @ weights)[:, None]
        # The factor makes the variance of the replicates unbiased.
        moves *= np.sqrt((draws + 1) / (draws - 1))
        return (
            mean + moves + (self._luck_of_streams(rows - mean) if self.has_crossed_streams else 0)
        )

    def _luck_of_streams(self, residuals: Floats) -> Floats:
        """The second term of a two-way clustered variance, as random moves of the mean."""
        streams, count = len(self.streams), len(residuals)
        sums = self.streams.sums(residuals) * np.sqrt(streams / (streams - 1)) / count
        clustered, alone = (
            (sums**2).sum(axis=0),
            ((self.overlaps.sums(residuals) / count) ** 2).sum(axis=0),
        )
        excess = np.sqrt(np.fmax(1 - alone / clustered, 0))
        sums = Grouping(np.arange(streams) % _GROUPS).sums(sums)
        noise = np.random.default_rng([1, self.number]).standard_normal((REPLICATES, len(sums)))
        return noise @ sums * excess


def cells_of(results: Results, scoring: Scoring) -> dict[str, Cell]:
    """One set of weights serves all cells, methods and metrics, so differences are paired."""
    homes = defaultdict(set)
    for problem in results.problems:
        homes[problem.draw].add(problem.cell)
    strata = defaultdict(list)
    for draw, cells in sorted(homes.items()):  # The order of a file's rows must not matter.
        strata[frozenset(cells)].append(draw)
    place = {
        draw: stratum * _GROUPS + index % _GROUPS
        for stratum, draws in enumerate(strata.values())
        for index, draw in enumerate(draws)
    }
    found = {}
    for number, (name, members) in enumerate(sorted(results.cells.items())):
        problems = [results.problems[index] for index in members]
        draws = np.array([place[problem.draw] for problem in problems])
        streams = numbered(map(attrgetter(scoring.gate.unit), problems))
        overlaps = Grouping(streams * (draws.max() + 1) + draws)
        parts = {*map(attrgetter(scoring.within_draw), problems)} if scoring.within_draw else ()
        count = len({problem.draw for problem in problems})
        block = max(1, len(parts) / count)
        found[name] = Cell(number, Grouping(draws), count, Grouping(streams), overlaps, block)
    return found


@lru_cache(maxsize=1)
def _table() -> Floats:
    return np.random.default_rng(0).standard_exponential((_GROUPS, REPLICATES))


def _weights(stratum: int, places: Indices) -> Floats:
    """Draws × replicates. All strata use one table, each in its own order of replicates."""
    return _table()[places][:, np.random.default_rng([0, stratum]).permutation(REPLICATES)]
