"""The trees of preimages of many values of y, grown together, a level at a time.

A level is grown in float64, with a bound on each node's error. A node that floats cannot vouch
for (its error is large, or it is close to an end of the domain, a break or a sibling) is
*repaired*: computed again at the full precision of y. So each tree's shape and its float values
are right at little cost, and digits are computed only when a method reads them.

A node depends on its ancestors alone, so a tree is the same in any forest.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import gmpy2
import numpy as np
from gmpy2 import mpq, mpz
from numpy.typing import NDArray

from retrobench._maps.domain import State
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.float_level import float_children, rounding
from retrobench._numbers.arithmetic import FLOATS, Exact, Precise, bits_for, elementwise
from retrobench._numbers.types import Flags, Floats, Indices, Rational

_GUARD_BITS = 56
"""A node that needs no repair has lost at most 11 bits; the rest make rounding to text safe."""


def default_places(digits: int) -> int:
    """Places of y. A square root at a critical point halves them, and `digits` must survive."""
    return 2 * digits + 68


@dataclass(frozen=True)
class Observation:
    """y, as an exact rational for each coordinate, and the places to which it is meant."""

    y: tuple[Rational, ...]
    places: int
    slack: float = 0
    """How far rounding to floats may have carried the orbit past values that the map can take."""

    def arithmetic(self, dynamics: Dynamics, *, exact: bool = True) -> Precise:
        """Enough precision to lose nothing of y, and tolerance for how it was rounded."""
        bits = bits_for(self.places) + 64
        if exact and dynamics.is_rational:
            return Exact(bits, mpq(self.slack))
        return Precise(bits, max(mpq(1, mpz(10) ** (3 * self.places // 4)), mpq(self.slack)))


@dataclass
class _Level:
    values: State
    slots: Indices
    """For each node: its parent's index times the number of branches, plus its branch."""
    repaired: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    repaired_values: State | None = None


class Forest:
    """Every preimage under n steps of each observation. All must have one `places` and `slack`.

    Leaves are numbered across the forest: tree i has those from `edges[i]` up to `edges[i + 1]`.
    """

    def __init__(
        self, dynamics: Dynamics, observations: Sequence[Observation], n: int, digits: int
    ) -> None:
        self.dynamics, self.n, self.digits = dynamics, n, digits
        self._domain, self._width = dynamics.domain, dynamics.branch_count
        self._full = observations[0].arithmetic(dynamics)
        self._slack = observations[0].slack + (dynamics.inverse.slack if dynamics.inverse else 0)
        self.arithmetic = dynamics.arithmetic(max(bits_for(digits), 100) + _GUARD_BITS)
        """The arithmetic of `precise`."""
        with self._full.active():
            ys = np.array([each.y for each in observations], dtype=object).T
            roots = self._domain.from_coordinates(elementwise(self._full.convert, ys))
            planted = np.flatnonzero(self._domain.contains(roots, self._full.tolerance))
            roots, nodes = roots[:, planted], np.arange(len(planted))
            self._levels = [_Level(self._domain.floats(roots), nodes, nodes, roots)]
            edges = planted.searchsorted(np.arange(len(observations) + 1)).astype(np.int32)
            self.errors = rounding(self.values)
            """A bound on the error of each leaf's float value."""
            for _ in range(n):
                self._grow()
                edges = self._levels[-1].slots.searchsorted(edges * self._width).astype(np.int32)
        self.edges: list[int] = edges.tolist()

    @property
    def values(self) -> State:
        """Every leaf in floats."""
        return self._levels[-1].values

    @cached_property
    def every_leaf(self) -> State:
        """Every leaf, correct to `digits` places and more."""
        return self.precise_ascending(np.arange(self.edges[-1]))

    @property
    def has_every_leaf(self) -> bool:
        return "every_leaf" in vars(self)

    def precise(self, leaves: Indices) -> State:
        """The same for some leaves, in any order."""
        distinct, positions = np.unique(leaves, return_inverse=True)
        return self.precise_ascending(distinct)[:, positions]

    def precise_ascending(self, leaves: Indices) -> State:
        """The same, for leaf numbers that ascend. A run of them shares most of its work."""
        if self.has_every_leaf:
            return self.every_leaf[:, leaves]
        with self.arithmetic.active():
            return self._precise(self.n, leaves, self.arithmetic)

    def branches(self, leaves: Indices) -> NDArray[np.uint8]:
        """Leaves × n: the branch that holds each point of the orbit, forward in time."""
        branches = np.empty((len(leaves), self.n), dtype=np.min_scalar_type(self._width))
        for time, level in enumerate(self._levels[:0:-1]):
            leaves, branches[:, time] = np.divmod(level.slots[leaves], self._width)
        return branches

    def orbits(self, leaves: Indices) -> Floats:
        """Leaves × (n+1) × d, forward in time."""
        orbits = np.empty((len(leaves), self.n + 1, self.dynamics.dimension))
        for time, level in enumerate(reversed(self._levels)):
            orbits[:, time] = self._domain.coordinates(level.values[:, leaves]).T
            leaves = level.slots[leaves] // self._width
        return orbits

    def log_stretch(self) -> Floats:
        """ln |det| of the derivative of all n steps, for every leaf."""
        return self._shared_stretch if len(self.edges) > 2 else self._stretch()

    @cached_property
    def _shared_stretch(self) -> Floats:
        return self._stretch()

    def _stretch(self) -> Floats:
        total = np.zeros(len(self._levels[0].slots))
        for level in self._levels[1:]:
            logs = self.dynamics.log_stretch(level.values, FLOATS)
            if level.repaired_values is not None:
                logs[level.repaired] = self.dynamics.log_stretch(level.repaired_values, self._full)
            total = total[level.slots // self._width] + logs
        return total

    def _grow(self) -> None:
        """Adds a level."""
        children = float_children(self.dynamics, self.values, self.errors, self._slack)
        errors, kept = children.errors.ravel(), children.present.ravel()
        level = _Level(
            children.values.reshape(len(self.values), -1), np.arange(kept.size, dtype=np.int32)
        )
        if children.doubtful.any():
            slots, exact, inside = self._repair(children.doubtful)
            kept[slots] = inside
            slots, level.repaired_values = slots[inside], exact[:, inside]
            level.values[:, slots] = self._domain.floats(level.repaired_values)
            errors[slots] = rounding(level.values[:, slots])
            level.repaired = slots
        if not kept.all():
            level.values, level.slots = level.values[:, kept], level.slots[kept]
            level.repaired = np.searchsorted(level.slots, level.repaired)
            errors = errors[kept]
        self._levels.append(level)
        self.errors = errors

    def _repair(self, doubtful: Flags) -> tuple[Indices, State, Flags]:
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
