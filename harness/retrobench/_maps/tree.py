"""The tree of preimages of y.

The tree is grown in float64, with a bound on each node's error. A node that floats cannot
vouch for (its error is large, or it is close to an end of the domain, a break or a sibling) is
*repaired*: computed again at the full precision of y. So the tree's shape and its float values
are right at little cost, and digits are computed only when a method reads them.
"""

import itertools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpq, mpz
from numpy.typing import NDArray

from retrobench._maps.domain import State
from retrobench._maps.dynamics import Dynamics, Floats
from retrobench._numbers.arithmetic import FLOATS, Precise, bits_for, elementwise
from retrobench._numbers.text import decimals

Indices = NDArray[np.integer[Any]]

FLOAT_ERROR = 4e-13
"""A node whose float value may be further off than this is repaired."""
_ROUNDING = 2.0**-52
_GUARD_BITS = 56
"""A node that needs no repair has lost at most 11 bits; the rest make rounding to text safe."""
_BLOCK = 8192
_FEW, _MANY = 2**8, 2**22
"""Counts of leaves: so few that all cost no more than one, and the most whose digits are kept."""


def default_places(digits: int) -> int:
    """Places of y. A square root at a critical point halves them, and `digits` must survive."""
    return 2 * digits + 68


@dataclass(frozen=True)
class Observation:
    """y, as an exact rational for each coordinate, and the places to which it is meant."""

    y: tuple[Any, ...]
    places: int
    slack: float = 0
    """How far rounding to floats may have carried the orbit past values that the map can take."""

    def arithmetic(self, dynamics: Dynamics, *, exact: bool = True) -> Precise:
        """Enough precision to lose nothing of y, and tolerance for how it was rounded."""
        bits, tolerance = bits_for(self.places) + 64, mpq(1, mpz(10) ** (3 * self.places // 4))
        tolerance = max(tolerance, mpq(self.slack))
        return dynamics.arithmetic(bits, (), tolerance) if exact else Precise(bits, tolerance)


@dataclass
class _Level:
    values: State
    slots: Indices
    """For each node: its parent's index times the number of branches, plus its branch."""
    repaired: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    repaired_values: State | None = None


class Tree:
    """Every preimage of y under n steps. `leaves` lists the distinct ones, ascending."""

    def __init__(self, dynamics: Dynamics, observation: Observation, n: int, digits: int) -> None:
        self.dynamics, self.n, self.digits = dynamics, n, digits
        self._domain, self._width = dynamics.domain, dynamics.branch_count
        self._full, self._slack = observation.arithmetic(dynamics), observation.slack
        self.arithmetic = dynamics.arithmetic(max(bits_for(digits), 100) + _GUARD_BITS)
        """The arithmetic of `precise`."""
        with self._full.active():
            y = elementwise(self._full.convert, np.array(observation.y, dtype=object)[:, None])
            root = self._domain.from_coordinates(y)
            root = root[:, self._domain.contains(root, self._full.tolerance)]
            nodes = np.arange(root.shape[1])
            self._levels = [_Level(self._domain.floats(root), nodes, nodes, root)]
            errors = _rounding(self._levels[0].values)
            for _ in range(n):
                errors = self._grow(errors)
            self.leaves: Indices = self._distinct(errors)

    def __len__(self) -> int:
        return len(self.leaves)

    @property
    def leaf_count(self) -> int:
        """The number of leaves, those that repeat another included."""
        return len(self._levels[-1].slots)

    def floats(self, leaves: Indices) -> Floats:
        """Leaves × d."""
        return self._domain.coordinates(self._levels[-1].values[:, leaves]).T

    def precise(self, leaves: Indices) -> State:
        """The state of these leaves, correct to `digits` places and more."""
        # Scattered leaves share few ancestors, so many of them cost more than all in order.
        cheaper = self.leaf_count <= _FEW or (len(leaves) >= _BLOCK and self.leaf_count <= _MANY)
        if cheaper or "every_leaf" in vars(self):
            return self.every_leaf[:, leaves]
        distinct, positions = np.unique(leaves, return_inverse=True)
        return self.precise_ascending(distinct)[:, positions]

    @cached_property
    def every_leaf(self) -> State:
        return self.precise_ascending(np.arange(self.leaf_count))

    def precise_ascending(self, leaves: Indices) -> State:
        """The same, for leaf numbers that ascend. A run of them shares most of its work."""
        with self.arithmetic.active():
            return self._precise(self.n, leaves, self.arithmetic)

    def scaled(
        self, state: State, scale: int, use: Callable[[Iterator[Any]], Any] = list
    ) -> list[Any]:
        """For each coordinate: `use` of its values times `scale`, rounded half to even.

        They are streamed, since gmpy2 recycles a number faster than it makes one.
        """
        with self.arithmetic.active():
            factor = itertools.repeat(self.arithmetic.convert(mpq(scale)))
            return [
                use(map(round, map(operator.mul, values, factor)))
                for values in self._domain.streams(state)
            ]

    def written(self, state: State) -> list[tuple[Any, ...]]:
        """Each point in units of its last place, so that points written alike are equal."""
        return list(zip(*self.scaled(state, 10**self.digits), strict=True))

    def texts(self, state: State) -> list[str]:
        """Each point to `digits` places, its coordinates joined by a comma."""
        columns = self.scaled(state, 10**self.digits, partial(decimals, places=self.digits))
        return columns[0] if len(columns) == 1 else list(map(",".join, zip(*columns, strict=True)))

    def paths(self, leaves: Indices) -> tuple[NDArray[np.uint8], Floats]:
        """Forward in time from each leaf: its branches (× n) and its orbit (× (n+1) × d)."""
        branches = np.empty((len(leaves), self.n), dtype=np.min_scalar_type(self._width))
        orbits = np.empty((len(leaves), self.n + 1, self.dynamics.dimension))
        nodes = leaves
        for time, level in enumerate(reversed(self._levels)):
            orbits[:, time] = self._domain.coordinates(level.values[:, nodes]).T
            if time < self.n:
                nodes, branches[:, time] = np.divmod(level.slots[nodes], self._width)
        return branches, orbits

    def log_stretch(self) -> Floats:
        """ln |det| of the derivative of all n steps, for every leaf."""
        total = np.zeros(len(self._levels[0].slots))
        for level in self._levels[1:]:
            logs = self.dynamics.log_stretch(level.values, FLOATS)
            if level.repaired_values is not None:
                logs[level.repaired] = self.dynamics.log_stretch(level.repaired_values, self._full)
            total = total[level.slots // self._width] + logs
        return total

    def _grow(self, errors: Floats) -> Floats:
        """Adds a level, given the errors of the last one, and returns its errors."""
        parents = self._levels[-1].values
        shape = (len(errors), self._width)
        values = np.empty((len(parents), *shape), dtype=parents.dtype)
        child_errors: Floats = np.empty(shape)
        present, doubtful = np.empty(shape, dtype=bool), np.empty(shape, dtype=bool)
        for first in range(0, len(errors), _BLOCK):
            block = slice(first, first + _BLOCK)
            values[:, block], child_errors[block], present[block], doubtful[block] = (
                self._float_children(parents[:, block], errors[block])
            )
        level = _Level(values.reshape(len(parents), -1), np.arange(present.size, dtype=np.int32))
        child_errors, kept = child_errors.ravel(), present.ravel()
        if doubtful.any():
            slots, exact, inside = self._repair(doubtful)
            kept[slots] = inside
            slots, level.repaired_values = slots[inside], exact[:, inside]
            level.values[:, slots] = self._domain.floats(level.repaired_values)
            child_errors[slots] = _rounding(level.values[:, slots])
            level.repaired = slots
        if not kept.all():
            level.values, level.slots = level.values[:, kept], level.slots[kept]
            level.repaired = np.searchsorted(level.slots, level.repaired)
            child_errors = child_errors[kept]
        self._levels.append(level)
        return child_errors

    def _float_children(self, parents: State, errors: Floats) -> tuple[State, Floats, Any, Any]:
        """Children, their errors, which exist, and which of those answers are in doubt.

        The error is how far a child moves when its parent is nudged by the parent's own error.
        That needs no derivative, and also shows up breaks, branch cuts and vanishing branches.
        """
        d, size = self.dynamics.dimension, len(errors)
        axes = self._domain.from_coordinates(np.eye(d))
        nudges = np.concatenate([0 * axes[:, :1], axes, -axes], axis=1)
        nudged = parents[:, None] + nudges[:, :, None] * (errors + _rounding(parents) + self._slack)
        every = self.dynamics.backward(nudged.reshape(len(parents), -1), FLOATS)
        every = np.moveaxis(every.reshape(len(parents), 2 * d + 1, size, -1), -1, -2).copy()
        children = every[:, 0]
        moves = _length(every[:, 1:] - children[:, None])
        moves = np.maximum(moves[:d], moves[d:])
        # A holomorphic map stretches alike in every direction.
        drift = moves.max(axis=0) if self._domain.is_complex else _length(moves)
        bound = drift + _rounding(children)
        margin = self._domain.margin(children)
        certain = (bound <= FLOAT_ERROR) & (margin > bound)
        for one, other in itertools.combinations(range(self._width), 2):
            close = _length(children[:, one] - children[:, other]) <= bound[one] + bound[other]
            certain[one] &= ~close
            certain[other] &= ~close
        if not certain.all():
            certain |= (margin < -bound - self._slack) | np.isnan(every).any(axis=0).all(axis=0)
        doubtful = ~(certain & (errors <= FLOAT_ERROR))
        return children.swapaxes(1, 2), bound.T, (margin > 0).T, doubtful.T

    def _repair(self, doubtful: NDArray[np.bool_]) -> tuple[Indices, State, NDArray[np.bool_]]:
        """The doubtful slots, their values at full precision, and which of them are nodes."""
        parents = np.flatnonzero(doubtful.any(axis=1))
        state = self._precise(len(self._levels) - 1, parents, self._full)
        children = self.dynamics.backward(state, self._full)
        inside = self._domain.contains(children, self._full.tolerance)
        sizes = abs(children).max(axis=0) * gmpy2.exp2(32 - self._full.bits)
        for one, other in itertools.combinations(range(self._width), 2):
            same = abs(children[:, :, one] - children[:, :, other]).max(axis=0) <= sizes[:, one]
            inside[:, other] &= ~(same & inside[:, one])
        rows, branches = np.nonzero(doubtful[parents])
        slots = parents[rows] * self._width + branches
        return slots, children[:, rows, branches], inside[rows, branches]

    def _precise(self, depth: int, nodes: Indices, xp: Precise) -> State:
        """Ascending nodes of a level, each computed from its nearest repaired ancestor."""
        steps = []
        while len(nodes):
            level = self._levels[depth]
            places = np.searchsorted(level.repaired, nodes)
            known = np.append(level.repaired, -1)[places] == nodes
            parents, branches = np.divmod(level.slots[nodes[~known]], self._width)
            new = np.ones(len(parents), dtype=bool)
            new[1:] = parents[1:] != parents[:-1]
            steps.append((level, known, places[known], np.cumsum(new) - 1, branches))
            nodes, depth = parents[new], depth - 1
        state = np.empty((self._domain.components, 0), dtype=object)
        for level, known, places, parents, branches in reversed(steps):
            if len(parents):
                state = self.dynamics.backward(state, xp)[:, parents, branches]
            if level.repaired_values is not None and len(places):
                computed, state = state, np.empty((len(state), len(known)), dtype=object)
                state[:, known], state[:, ~known] = level.repaired_values[:, places], computed
        return state

    def _distinct(self, errors: Floats) -> Indices:
        """Leaves in ascending order. Digits settle the order of those too close for floats."""
        first = self._levels[-1].values[0].real
        order = np.argsort(first).astype(np.int32)
        gaps = np.diff(first[order])
        resolution = 10.0**-self.digits
        close = np.flatnonzero(~(gaps > 2 * errors.max(initial=0) + resolution))
        if len(close) and errors.max() <= FLOAT_ERROR:
            # The widest error is rare; each stretch of the line needs only the widest near it.
            near = np.union1d(close, close + 1)
            run = np.cumsum(np.diff(near, prepend=-2) > 1) - 1
            widest = np.zeros(run[-1] + 1)
            np.maximum.at(widest, run, errors[order[near]])
            close = close[gaps[close] <= 2 * widest[run[np.searchsorted(near, close)]] + resolution]
        if not len(close):
            return order
        crowded = np.union1d(close, close + 1)
        keys = self.written(self.precise(order[crowded]))
        ranking = sorted(range(len(keys)), key=keys.__getitem__)
        order[crowded] = order[crowded][ranking]
        repeated = [keys[one] == keys[other] for one, other in itertools.pairwise(ranking)]
        return np.delete(order, crowded[1:][repeated])


def _length(vectors: State) -> Floats:
    """Euclidean length along the first axis."""
    return abs(vectors[0]) if len(vectors) == 1 else np.linalg.norm(vectors, axis=0)


def _rounding(values: State) -> Floats:
    return _ROUNDING * np.maximum(_length(values), 1)
