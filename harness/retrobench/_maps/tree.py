"""The tree of preimages of one y: its distinct leaves in order, as floats, digits and text."""

import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from retrobench._maps.domain import State
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.float_level import FLOAT_ERROR
from retrobench._maps.forest import (
    Forest,
    Observation,
)
from retrobench._numbers.text import decimals
from retrobench._numbers.types import Floats, Indices, Whole

T = TypeVar("T")

_FOREST = 2**15
"""Trees are grown together until they may have this many leaves between them."""
_FEW, _SCATTERED, _MANY = 2**8, 2**13, 2**22
"""Counts of leaves: so few that all cost no more than one, so many scattered ones that all
cost less, and the most whose digits are kept."""


class Tree:
    """Every preimage of y under n steps. `leaves` lists the distinct ones, ascending.

    It is grown alone, unless `grown` gives a forest that holds it and its index there.
    """

    def __init__(
        self,
        dynamics: Dynamics,
        observation: Observation,
        n: int,
        digits: int,
        grown: tuple[Forest, int] | None = None,
    ) -> None:
        self.dynamics, self.n, self.digits = dynamics, n, digits
        self.forest, index = grown or (Forest(dynamics, [observation], n, digits), 0)
        self.arithmetic = self.forest.arithmetic
        self.first_leaf, end = self.forest.edges[index : index + 2]
        """The forest's number for this tree's leaf 0."""
        self.leaf_count = end - self.first_leaf
        """The number of leaves, those that repeat another included."""
        self._span = slice(self.first_leaf, end)
        self._values = self.forest.values[:, self._span]
        self.leaves: Indices = self._distinct(self.forest.errors[self._span])
        if len(self.forest.edges) == 2:
            self.forest.errors = np.empty(0)  # no other tree needs them, and they may be many

    def __len__(self) -> int:
        return len(self.leaves)

    def floats(self, leaves: Indices) -> Floats:
        """Leaves × d."""
        return self.dynamics.domain.coordinates(self._values[:, leaves]).T

    def precise(self, leaves: Indices) -> State:
        """The state of these leaves, correct to `digits` places and more."""
        many = len(leaves) >= _SCATTERED and self.leaf_count <= _MANY
        if many or self.leaf_count <= _FEW or self.forest.has_every_leaf:
            return self.every_leaf[:, leaves]
        return self.forest.precise(leaves + self.first_leaf)

    @property
    def every_leaf(self) -> State:
        return self.forest.every_leaf[:, self._span]

    def precise_ascending(self, leaves: Indices) -> State:
        """The same, for leaf numbers that ascend. A run of them shares most of its work."""
        if self.leaf_count <= _FEW:
            return self.every_leaf[:, leaves]
        return self.forest.precise_ascending(leaves + self.first_leaf)

    def scaled(self, state: State, scale: int, use: Callable[[Iterator[Whole]], T]) -> list[T]:
        """For each coordinate: `use` of its values times `scale`, rounded half to even.

        They are streamed, since gmpy2 recycles a number faster than it makes one.
        """
        with self.arithmetic.active():
            factor = itertools.repeat(self.arithmetic.convert(mpq(scale)))
            return [
                use(map(round, map(operator.mul, values, factor)))
                for values in self.dynamics.domain.streams(state)
            ]

    def written(self, state: State) -> list[tuple[Whole, ...]]:
        """Each point in units of its last place, so that points written alike are equal."""
        return list(zip(*self.scaled(state, 10**self.digits, list), strict=True))

    def texts(self, state: State) -> list[str]:
        """Each point to `digits` places, its coordinates joined by a comma."""
        columns = self.scaled(state, 10**self.digits, partial(decimals, places=self.digits))
        return columns[0] if len(columns) == 1 else list(map(",".join, zip(*columns, strict=True)))

    def branches(self, leaves: Indices) -> NDArray[np.uint8]:
        """Leaves × n: the branch that holds each point of the orbit, forward in time."""
        return self.forest.branches(leaves + self.first_leaf)

    def orbits(self, leaves: Indices) -> Floats:
        """Leaves × (n+1) × d, forward in time."""
        return self.forest.orbits(leaves + self.first_leaf)

    def log_stretch(self) -> Floats:
        """ln |det| of the derivative of all n steps, for every leaf."""
        return self.forest.log_stretch()[self._span]

    def _distinct(self, errors: Floats) -> Indices:
        """Leaves in ascending order. Digits settle the order of those too close for floats."""
        first = self._values[0].real
        order = first.argsort().astype(np.int32)
        gaps = first[order]
        gaps = gaps[1:] - gaps[:-1]
        resolution, widest = 10.0**-self.digits, errors.max(initial=0)
        if gaps.min(initial=np.inf) > 2 * widest + resolution:
            return order
        close = np.flatnonzero(~(gaps > 2 * widest + resolution))
        if len(close) and widest <= FLOAT_ERROR:
            # The widest error is rare; each stretch of the line needs only the widest near it.
            near = np.union1d(close, close + 1)
            run = np.cumsum(np.diff(near, prepend=-2) > 1) - 1
            local = np.zeros(run[-1] + 1)
            np.maximum.at(local, run, errors[order[near]])
            close = close[gaps[close] <= 2 * local[run[np.searchsorted(near, close)]] + resolution]
        if not len(close):
            return order
        crowded = np.union1d(close, close + 1)
        keys = self.written(self.precise(order[crowded]))
        ranking = sorted(range(len(keys)), key=keys.__getitem__)
        order[crowded] = order[crowded][ranking]
        repeated = [keys[one] == keys[other] for one, other in itertools.pairwise(ranking)]
        return np.delete(order, crowded[1:][repeated])


def forests(
    dynamics: Dynamics, observations: Sequence[Observation], n: int, digits: int
) -> Iterator[list[Tree]]:
    """The trees in order, a forest at a time. Each forest is grown when it is reached."""

    def trees(batch: list[Observation]) -> list[Tree]:
        forest = Forest(dynamics, batch, n, digits)
        return [Tree(dynamics, y, n, digits, (forest, index)) for index, y in enumerate(batch)]

    size = max(1, _FOREST // dynamics.branch_count**n)
    for _, group in itertools.groupby(observations, lambda each: (each.places, each.slack)):
        while batch := list(itertools.islice(group, size)):
            yield trees(batch)


def grow(
    dynamics: Dynamics, observations: Sequence[Observation], n: int, digits: int
) -> Iterator[Tree]:
    """The tree of each observation. Small trees cost far less this way than one at a time."""
    return itertools.chain.from_iterable(forests(dynamics, observations, n, digits))
