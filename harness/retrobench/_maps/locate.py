"""Finding exact points among the candidates."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import gmpy2
import numpy as np
from gmpy2 import mpq

from retrobench._maps.candidates import Candidates
from retrobench._maps.domain import Point, State
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.float_level import FLOAT_ERROR
from retrobench._maps.forest import Observation
from retrobench._maps.nearest import Nearest
from retrobench._maps.tree import Tree, forests
from retrobench._numbers.types import BigNumber, Flags, Floats


class Locator:
    """Floats find the nearest candidate; digits decide when floats cannot."""

    def __init__(self, tree: Tree, values: Floats) -> None:
        self._tree, self.values = tree, values
        self._domain, self._nearest = tree.dynamics.domain, Nearest(values)
        self._blur = 4 * FLOAT_ERROR + 2 * 10.0**-tree.digits

    def nearest(self, point: Point, rounded: Floats | None = None) -> int:
        """The index of the nearest candidate: the lower of two that are equally near.

        `rounded` is the point in floats, if the caller has that already.
        """
        rounded = self._domain.rounded([point])[0] if rounded is None else rounded
        contenders = self._nearest.contenders(rounded, self._blur)
        return contenders[0] if len(contenders) == 1 else self._closest(point, contenders)

    def distances(self, points: list[Point], indices: list[int]) -> list[BigNumber]:
        """The precise distance from each point to its candidate."""
        candidates = self._tree.precise(self._tree.leaves[indices])
        return _distances(self._tree, candidates, _state(self._tree, points))

    def matches(self, distance: BigNumber) -> bool:
        """Whether a point at this distance from a candidate is that candidate."""
        return distance <= mpq(2, 10**self._tree.digits)

    def could_match(self, floats: Floats) -> Flags:
        """Which of these float points have a candidate within rounding, by first coordinate."""
        first, wanted = self.values[:, 0], floats[:, 0]
        return first.searchsorted(wanted - self._blur) < first.searchsorted(wanted + self._blur)

    def _closest(self, point: Point, contenders: list[int]) -> int:
        tree = self._tree
        written = tree.written(tree.precise(tree.leaves[contenders]))
        xp = tree.dynamics.arithmetic(tree.arithmetic.bits, [point])
        if (own := tree.written(self._domain.state([point], xp))[0]) in written:
            return contenders[written.index(own)]
        gaps = self.distances([point] * len(contenders), contenders)
        with tree.arithmetic.active():
            limit = min(gaps) + mpq(1, 10 ** (tree.digits + 5))
        return next(index for index, gap in zip(contenders, gaps, strict=True) if gap <= limit)


@dataclass(frozen=True)
class Located:
    """A tree, and where some exact starts lie in it. If it is empty, so are both lists."""

    tree: Tree
    candidates: Candidates
    locator: Locator
    indices: list[int]
    """The nearest candidate of each start."""
    distances: list[BigNumber]
    """The precise distance from each start to that candidate."""


def grow_and_locate(
    dynamics: Dynamics,
    n: int,
    digits: int,
    observations: Sequence[Observation],
    starts: Sequence[Sequence[Point]],
) -> Iterator[Located]:
    """The tree of each observation, with its own list of `starts` located in it."""
    remaining = iter(starts)

    def located(trees: list[Tree]) -> list[Located]:
        groups = itertools.islice(remaining, len(trees))
        wanted = [group if len(tree) else [] for tree, group in zip(trees, groups, strict=True)]
        return _locate(trees, wanted)

    return itertools.chain.from_iterable(map(located, forests(dynamics, observations, n, digits)))


def _locate(trees: list[Tree], starts: list[Sequence[Point]]) -> list[Located]:
    """The trees share a forest, which computes the digits of all the starts' leaves at once."""
    forest, domain = trees[0].forest, trees[0].dynamics.domain
    state = _state(trees[0], [point for group in starts for point in group])
    rounded = iter(domain.coordinates(domain.floats(state)).T)
    found, leaves = [], []
    for tree, group in zip(trees, starts, strict=True):
        candidates = Candidates(tree)
        locator = Locator(tree, candidates.values)
        indices = [locator.nearest(point, next(rounded)) for point in group]
        leaves += [tree.first_leaf + tree.leaves.item(index) for index in indices]
        found.append(Located(tree, candidates, locator, indices, []))
    distances = iter(_distances(trees[0], forest.precise(np.array(leaves, dtype=int)), state))
    for each in found:
        each.distances.extend(itertools.islice(distances, len(each.indices)))
    return found


def _state(tree: Tree, points: list[Point]) -> State:
    """Points at the tree's precision. Fractions stay fractions."""
    with tree.arithmetic.active():
        values = [[part.value() for part in point] for point in points]
    return np.array(values, dtype=object).reshape(-1, tree.dynamics.domain.components).T


def _distances(tree: Tree, one: State, other: State) -> list[BigNumber]:
    with tree.arithmetic.active():
        gaps = abs(one - other)
        return gaps[0].tolist() if len(gaps) == 1 else list(map(gmpy2.sqrt, (gaps**2).sum(axis=0)))
