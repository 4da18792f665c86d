"""The forms that a number in [0, 1) can be described in, and the prior of each description.

A form lists its descriptions up to a length, and finds those that lie near given values.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from retrobench_plugins.rankers.common import Floats
from retrobench_plugins.rankers.language.descriptions import (
    BLOCK,
    CONSTANT_PRIORS,
    CONSTANT_VALUES,
    Descriptions,
    Ints,
    runs,
)

UNDESCRIBED = 0.2
"""The prior that is set aside for numbers with no description. The forms share the rest."""


@dataclass(frozen=True)
class Span:
    """The descriptions of `shortest` up to `longest` bits whose values lie from `low` to `high`."""

    shortest: float
    longest: float
    low: float = 0
    high: float = 1

    def holds(self, bits: Floats) -> NDArray[np.bool_]:
        return (bits >= self.shortest) & (bits < self.longest)

    def numerators(self, denominators: Ints) -> Iterator[tuple[Ints, Ints]]:
        """In blocks: the index of a denominator, and a numerator that gives a value in range."""
        firsts = np.floor(self.low * denominators).astype(np.int64)
        ends = np.minimum(np.floor(self.high * denominators).astype(np.int64) + 2, denominators)
        return runs(firsts, ends)


class Form(Protocol):
    def within(self, span: Span) -> Iterator[Descriptions]:
        """All of the span, in blocks. A few values just outside its range may come too."""

    def near(self, values: Floats, reach: Floats) -> tuple[Ints, Descriptions]:
        """Descriptions within reach of a value, with its index.

        Those too long to be told from their neighbours at this reach may be left out.
        """


def shortest(form: Form, bits: float) -> Descriptions:
    """All of a form's descriptions that are shorter than this."""
    return Descriptions.joined([Descriptions.rational([], [], []), *form.within(Span(0, bits))])


def _length(count: Any, offset: float, power: float = 1) -> Any:
    """Bits to state a count of 1 or more, when P(count ≥ k) = (offset/(k + offset − 1))^power."""
    return -np.log2((offset / (count + offset - 1)) ** power - (offset / (count + offset)) ** power)


@dataclass(frozen=True)
class Positional:
    """So many places in a base, the last of them not 0."""

    base: int
    prior: float
    usual_places: float

    def bits(self, places: Any) -> Any:
        digits = places * math.log2(self.base) + np.where(places, math.log2(1 - 1 / self.base), 0)
        return _length(places + 1, self.usual_places) + digits - math.log2(self.prior)

    def within(self, span: Span) -> Iterator[Descriptions]:
        places = np.arange(int(53 / math.log2(self.base)))
        places = places[span.holds(self.bits(places))]
        bits, scales = self.bits(places), self.base**places
        for level, c in span.numerators(scales):
            new = np.flatnonzero((c % self.base > 0) | (places[level] == 0))
            yield Descriptions.rational(bits[level[new]], c[new], scales[level[new]])

    def near(self, values: Floats, reach: Floats) -> tuple[Ints, Descriptions]:
        # On a grid at least twice as coarse as the reach, only the nearest point is within it.
        places = np.maximum(-np.log(2 * reach) / math.log(self.base), 1).astype(np.int64)
        scale = self.base**places
        nearest = np.rint(values * scale)
        found = np.flatnonzero(abs(nearest / scale - values) <= reach)
        c, places = nearest[found].astype(np.int64), places[found]
        shortened = np.arange(len(c))
        while len(
            shortened := shortened[(c[shortened] % self.base == 0) & (places[shortened] > 0)]
        ):
            c[shortened] //= self.base
            places[shortened] -= 1
        return found, Descriptions.rational(self.bits(places), c, self.base**places)


class Fractions:
    """p/q in lowest terms."""

    prior = 0.25
    largest = 10**6

    def bits(self, q: Any) -> Any:
        return _length(q - 1, 9, 0.5) + np.log2(q - 1) - math.log2(self.prior)

    def within(self, span: Span) -> Iterator[Descriptions]:
        # A length grows as 2.5 log₂ q, which bounds the denominators.
        q = np.arange(2, min(2 ** (span.longest / 2.5) + 2, self.largest), dtype=np.int64)
        q = q[span.holds(self.bits(q))]
        bits = self.bits(q)
        for level, p in span.numerators(q):
            lowest = np.flatnonzero(np.gcd(p, q[level]) == 1)
            yield Descriptions.rational(bits[level[lowest]], p[lowest], q[level[lowest]])

    def near(self, values: Floats, reach: Floats) -> tuple[Ints, Descriptions]:
        """A fraction that stands out at this reach is a convergent of the continued fraction."""
        largest = np.minimum(reach**-0.5, self.largest)
        found = np.zeros(len(values))
        index, rest = np.arange(len(values)), values
        earlier, q = np.zeros(len(values)), np.ones(len(values))
        with np.errstate(all="ignore"):
            while len(index):
                inverse = 1 / rest
                term = np.floor(inverse)
                earlier, q, rest = q, term * q + earlier, inverse - term
                scaled = values[index] * q
                going = q <= largest[index]
                hit = going & (abs(scaled - np.rint(scaled)) <= reach[index] * q)
                found[index[hit]] = q[hit]
                left = np.flatnonzero(going & ~hit)
                index, rest, earlier, q = index[left], rest[left], earlier[left], q[left]
        index = np.flatnonzero(found > 1)
        q = found[index]
        return index, Descriptions.rational(self.bits(q), np.rint(values[index] * q), q)


class ClosedForms:
    """The fractional part of ±a·k/b, or of (±a·k + c)/b, for a constant k."""

    prior = 0.15
    largest = 40
    longest_with_offset = 24

    def within(self, span: Span) -> Iterator[Descriptions]:
        table = self.table(math.inf)
        table = table[slice(*np.searchsorted(table.value, [span.low, span.high]))]
        index = np.flatnonzero(span.holds(table.bits))
        return (table[index[first : first + BLOCK]] for first in range(0, len(index), BLOCK))

    def near(self, values: Floats, reach: Floats) -> tuple[Ints, Descriptions]:
        resolved = int(-math.log2(np.median(reach))) + 4
        table = self.table(resolved if resolved < 32 else math.inf)
        first = np.searchsorted(table.value, values - reach)
        counts = np.minimum(np.searchsorted(table.value, values + reach) - first, 16)
        index = np.repeat(np.arange(len(values)), counts)
        return index, table[
            first[index] + np.arange(len(index)) - (np.cumsum(counts) - counts)[index]
        ]

    @cache  # noqa: B019 - there is one instance, and it lives as long as the module
    def table(self, longest: float) -> Descriptions:
        """All that are no longer than this, in order of value."""
        if longest < math.inf:
            return self.table(math.inf)[self.table(math.inf).bits <= longest]
        whole = np.arange(1, self.largest + 1)
        constant_bits = -np.log2(np.array(list(CONSTANT_PRIORS.values())) * self.prior)
        a, k = (each.ravel() for each in np.meshgrid([*whole, *-whole], range(len(constant_bits))))
        stem = constant_bits[k] + _length(abs(a), 4) - np.log2(np.where(a > 0, 0.75, 0.25))
        parts = []
        for b in whole:
            for offset in range(b):
                share = 1 if b == 1 else 0.25 / (b - 1) if offset else 0.75
                bits = stem + _length(b, 4) - math.log2(share)
                kept = np.flatnonzero(bits <= self.longest_with_offset if offset else bits)
                kept = kept[np.gcd(a[kept], math.gcd(b, offset)) == 1]
                value = (a[kept] * CONSTANT_VALUES[k[kept]] + offset) / b
                floor = np.floor(value).astype(np.int64)
                parts.append(
                    Descriptions(
                        bits[kept],
                        value - floor,
                        a[kept],
                        k[kept],
                        offset - floor * b,
                        np.full(len(kept), b),
                    )
                )
        table = Descriptions.joined(parts)
        return table[np.argsort(table.value)]


DECIMALS = Positional(base=10, prior=0.35, usual_places=4)
BINARY = Positional(base=2, prior=0.05, usual_places=8)
FRACTIONS = Fractions()
CLOSED_FORMS = ClosedForms()
FORMS: tuple[Form, ...] = (DECIMALS, BINARY, FRACTIONS, CLOSED_FORMS)
