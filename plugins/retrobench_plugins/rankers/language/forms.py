"""The forms that a number in [0, 1) can be described in, and the prior of each description.

A form lists its descriptions up to a length, and finds those that lie near given values.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np

from retrobench_plugins.rankers.common import Floats
from retrobench_plugins.rankers.language.descriptions import (
    CONSTANT_PRIORS,
    CONSTANT_VALUES,
    Descriptions,
    Ints,
)

UNDESCRIBED = 0.2
"""The prior that a number has no description at all. The forms share the rest."""


class Form(Protocol):
    def shortest(self, bits: float) -> Descriptions:
        """All that are no longer than this."""

    def near(self, values: Floats, reach: Floats) -> tuple[Ints, Descriptions]:
        """Descriptions within reach of a value, with its index.

        Those too long to be told from their neighbours at this reach may be left out.
        """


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

    def shortest(self, bits: float) -> Descriptions:
        parts, places = [Descriptions.rational(self.bits(0), [0], 1)], 1
        while self.bits(places) <= bits:
            numerators = np.arange(self.base**places)
            numerators = numerators[numerators % self.base > 0]
            parts.append(Descriptions.rational(self.bits(places), numerators, self.base**places))
            places += 1
        return Descriptions.joined(parts)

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

    def shortest(self, bits: float) -> Descriptions:
        largest = 1 + np.count_nonzero(self.bits(np.arange(2, 2 ** min(bits / 2, 13))) <= bits)
        q, p = np.tril_indices(int(largest) + 1, -1)
        lowest = (np.gcd(p, q) == 1) & (q > 1)
        return Descriptions.rational(self.bits(q[lowest]), p[lowest], q[lowest])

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

    def shortest(self, bits: float) -> Descriptions:
        return self._table(math.inf)[self._table(math.inf).bits <= bits]

    def near(self, values: Floats, reach: Floats) -> tuple[Ints, Descriptions]:
        resolved = int(-math.log2(np.median(reach))) + 4
        table = self._table(resolved if resolved < 32 else math.inf)
        first = np.searchsorted(table.value, values - reach)
        counts = np.minimum(np.searchsorted(table.value, values + reach) - first, 16)
        index = np.repeat(np.arange(len(values)), counts)
        return index, table[
            first[index] + np.arange(len(index)) - (np.cumsum(counts) - counts)[index]
        ]

    @cache  # noqa: B019 - there is one instance, and it lives as long as the module
    def _table(self, longest: float) -> Descriptions:
        """In order of value."""
        if longest < math.inf:
            return self.shortest(longest)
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
