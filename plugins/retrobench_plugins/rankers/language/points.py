"""The points of a domain, shortest description first: a sorted table, and then a stream."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import gmpy2
import numpy as np
from numpy.typing import NDArray

from retrobench import Described, Domain, Number
from retrobench_plugins.rankers.common import Floats
from retrobench_plugins.rankers.language.descriptions import (
    BLOCK,
    Descriptions,
    Ints,
    runs,
    whole_bits,
)
from retrobench_plugins.rankers.language.forms import FORMS, Span

TABLED = 2**17
"""So many points are kept in exact order. Later ones come in shells one bit thick."""
_LONGEST_TABLED = 27
_LONGEST = 64
_WHOLES = 1000
"""The most whole parts that are listed along one side of a domain."""


@dataclass(frozen=True)
class Side:
    """One coordinate's range."""

    low: float
    high: float
    open_high: bool

    @cached_property
    def wholes(self) -> range:
        """The whole parts that its numbers have, without their signs."""
        nearest, farthest = max(0, self.low, -self.high), max(self.high, -self.low)
        return range(math.floor(nearest), math.floor(farthest) + 1)[:_WHOLES]

    @cached_property
    def weight(self) -> float:
        """What the priors must be divided by to sum, over this side, to what they do on [0, 1)."""
        return sum((high - low) * 2 ** -whole_bits(whole) for _, whole, low, high in self._units())

    def within(self, shortest: float, longest: float) -> Iterator[Descriptions]:
        """Its descriptions of `shortest` up to `longest` bits, in blocks."""
        for (sign, whole, low, high), form in itertools.product(self._units(), FORMS):
            extra = whole_bits(whole)
            for parts in form.within(Span(shortest - extra, longest - extra, low, high)):
                placed = parts.placed(sign, whole) if whole or sign < 0 else parts
                below = placed.value < self.high if self.open_high else placed.value <= self.high
                inside = (placed.value >= self.low) & below
                yield placed if inside.all() else placed[inside]

    def _units(self) -> Iterator[tuple[int, int, float, float]]:
        """Each sign and whole part, with the range that its fractional parts have here."""
        for whole, sign in itertools.product(self.wholes, (1, -1) if self.low < 0 else (1,)):
            low, high = sorted((sign * self.low - whole, sign * self.high - whole))
            if high >= 0 and low < 1:
                yield sign, whole, max(low, 0), min(high, 1)


@dataclass(frozen=True)
class Points:
    """Points whose coordinates are described one by one. A length is the sum of theirs."""

    axes: tuple[Descriptions, ...]
    """For each coordinate, its description in every point."""

    def __len__(self) -> int:
        return len(self.axes[0])

    def __getitem__(self, index: slice | Ints) -> "Points":
        return Points(tuple(axis[index] for axis in self.axes))

    @cached_property
    def bits(self) -> Floats:
        return np.sum([axis.bits for axis in self.axes], axis=0)

    @cached_property
    def values(self) -> Floats:
        return np.column_stack([axis.rounded() for axis in self.axes])

    def remainders(self, indices: slice | NDArray[np.integer] = slice(None)) -> Floats:
        return np.column_stack([axis[indices].remainders() for axis in self.axes])

    def exact(self, index: int) -> list[Number]:
        return [axis.number(index) for axis in self.axes]

    def precise(self, domain: Domain, indices: NDArray[np.integer], bits: int) -> list[object]:
        """Closed forms are evaluated at once, since reading their text costs more than an orbit."""
        if domain.is_complex:
            return list(map(self.exact, indices.tolist()))
        chosen = [axis[indices] for axis in self.axes]
        with gmpy2.context(precision=bits + 32):
            columns = [axis.exact() / list(map(gmpy2.mpq, axis.b.tolist())) for axis in chosen]
        return list(zip(*columns, strict=True))

    def described(self, domain: Domain) -> Described:
        """As the harness takes them, with priors that are shares of this domain's."""
        bits = self.bits + sum(math.log2(side.weight) for side in sides_of(domain))
        computed = np.column_stack([axis.computed() for axis in self.axes])
        return Described(
            self.values, bits, self.exact, partial(self.precise, domain), self.remainders, computed
        )


@lru_cache(maxsize=8)
def sides_of(domain: Domain) -> tuple[Side, ...]:
    """On the plane, these are the sides of its window."""
    return tuple(Side(float(side.low), float(side.high), side.open_high) for side in domain.sides)


def listed(domain: Domain, count: int) -> Iterator[Points]:
    """The first `count` points, in blocks that start small. Memory does not grow with `count`."""
    for block in _every(sides_of(domain), count):
        if len(block):
            yield block if len(block) <= count else block[:count]
        if (count := count - len(block)) <= 0:
            return


def simplest_points(domain: Domain, count: int) -> Points:
    """A table of up to `count` distinct points, in order of length."""
    return _simplest(sides_of(domain), count)


def _every(sides: tuple[Side, ...], count: int) -> Iterator[Points]:
    table = _simplest(sides, min(count, TABLED))
    # The table may end part of the way through one length, so the stream begins with that length.
    shortest = float(table.bits[-1]) - 1e-6 if len(table) else 0
    if count > TABLED or len(table) < count:
        table = table[: np.count_nonzero(table.bits < shortest)]
    first = 0
    while first < len(table):
        yield table[first : (first := first + min(256 + first, BLOCK))]
    while shortest < _LONGEST:
        yield from _shell(sides, shortest, shortest + 1, count)
        shortest += 1


def _shell(
    sides: tuple[Side, ...], shortest: float, longest: float, count: int
) -> Iterator[Points]:
    if len(sides) == 1:
        yield from (Points((block,)) for block in sides[0].within(shortest, longest))
        return
    size = min(max(count // 100, TABLED), 2**21)
    left, right = _simplest(sides[:-1], size), _axis(sides[-1], size)
    lengths = np.maximum.accumulate(right.bits)  # ties are sorted by value, not by their last bit
    firsts, ends = (np.searchsorted(lengths, limit - left.bits) for limit in (shortest, longest))
    for one, other in runs(firsts, ends):
        yield Points((*left[one].axes, right[other]))


@lru_cache(maxsize=8)
def _simplest(sides: tuple[Side, ...], count: int) -> Points:
    last = _axis(sides[-1], count)
    if len(sides) == 1:
        return Points((last,))
    others = _simplest(sides[:-1], count)
    # The pair (i, j) comes after (i + 1)(j + 1) − 1 others, which bounds those worth sorting.
    partners = np.minimum(count // np.arange(1, len(others) + 1), len(last))
    left = np.repeat(np.arange(len(others)), partners)
    right = np.arange(len(left)) - (np.cumsum(partners) - partners)[left]
    best = np.argsort(others.bits[left] + last.bits[right], kind="stable")[:count]
    return Points((*others[left[best]].axes, last[right[best]]))


@lru_cache(maxsize=8)
def _axis(side: Side, count: int) -> Descriptions:
    """Each value once, with its shortest description."""
    least = whole_bits(side.wholes[0])
    for limit in range(min(int(math.log2(count)) + 6, _LONGEST_TABLED), _LONGEST_TABLED + 1):
        placed = Descriptions.joined(list(side.within(0, least + limit)))
        placed = placed[np.lexsort([placed.value, placed.bits.round(9)])]
        placed = placed[np.sort(np.unique(placed.value, return_index=True)[1])]
        if len(placed) >= count:
            break
    return placed[:count]
