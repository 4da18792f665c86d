"""From a given number to its descriptions."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

import gmpy2
import numpy as np
from gmpy2 import mpq, mpz

from retrobench import Domain, Number
from retrobench_plugins.rankers.common import Floats
from retrobench_plugins.rankers.language.descriptions import Descriptions, Ints, whole_bits
from retrobench_plugins.rankers.language.forms import (
    BINARY,
    CLOSED_FORMS,
    DECIMALS,
    FORMS,
    FRACTIONS,
    Form,
)
from retrobench_plugins.rankers.language.points import Points, sides_of

FLOAT_ERROR = 1e-12
_LARGEST = 1e6
"""A coordinate beyond this has too few bits after the point to be recognised."""


def near(form: Form, values: Floats, reach: Floats) -> tuple[Ints, Descriptions]:
    """A form's descriptions of the fractional parts, with sign and whole part put back."""
    part, whole = np.modf(np.minimum(abs(values), _LARGEST))
    index, found = form.near(part, reach)
    small = whole[index] < _LARGEST
    index, found = index[small], found[small]
    return index, found.placed(np.where(values[index] < 0, -1, 1), whole[index].astype(np.int64))


def shortest_near(values: Floats) -> Points:
    """The shortest description of each float point whose coordinates all have one."""
    axes = [_shortest_near(column) for column in values.T]
    shared = np.flatnonzero(np.bincount(np.concatenate([i for i, _ in axes])) == len(axes))
    return Points(tuple(found[np.searchsorted(index, shared)] for index, found in axes))


def prior(domain: Domain, point: Sequence[Number]) -> float:
    """The sum of the priors of a point's descriptions, as a share of the domain's."""
    if domain.is_complex:
        parts = list(_real_and_imaginary(point[0]))
    else:
        parts = [float(part) if part.rational is None else part.rational for part in point]
    sides = sides_of(domain)
    return math.prod(_prior(part) / side.weight for part, side in zip(parts, sides, strict=True))


@lru_cache(maxsize=4096)
def rational_lengths(denominator: int) -> tuple[float, ...]:
    """The length of each description of a number in [0, 1) with this least denominator."""
    odd, twos = gmpy2.remove(denominator, 2)
    rest, fives = gmpy2.remove(odd, 5)
    lengths = []
    if rest == 1:
        lengths.append(DECIMALS.bits(max(twos, fives)))
    if odd == 1:
        lengths.append(BINARY.bits(twos))
    if 1 < denominator < 2**200:
        lengths.append(_fraction_bits(float(denominator)))
    return tuple(map(float, lengths))


def _fraction_bits(q: float) -> float:
    """Past the largest listed denominator the formula cancels, so its trend is continued."""
    listed = min(q, FRACTIONS.largest)
    return float(FRACTIONS.bits(listed)) + 2.5 * math.log2(q / listed)


def _prior(value: mpq | float) -> float:
    """A float stands for an irrational number."""
    if isinstance(value, float):
        found = near(CLOSED_FORMS, np.array([value]), np.array([1e-13]))[1]
        return float((2**-found.bits).sum())
    whole = min(int(abs(value)), 2**60)
    lengths = rational_lengths(int(value.denominator))
    return float(sum(2**-bits for bits in lengths) * 2 ** -whole_bits(whole))


def _real_and_imaginary(number: Number) -> Iterator[mpq | float]:
    """A complex number does not say which of its parts are rational, so its digits are read."""
    with gmpy2.context(precision=400):
        value = gmpy2.mpc(number.value())
    for part in (mpq(value.real), mpq(value.imag)):
        simple = mpq(Fraction(int(part.numerator), int(part.denominator)).limit_denominator(10**40))
        yield simple if abs(simple - part) * mpz(10) ** 105 < 1 else float(part)


def _shortest_near(values: Floats) -> tuple[Ints, Descriptions]:
    indices, parts = zip(
        *(near(form, values, np.full(len(values), FLOAT_ERROR)) for form in FORMS), strict=True
    )
    index, found = np.concatenate(indices), Descriptions.joined(parts)
    order = np.lexsort([found.bits, index])
    distinct, firsts = np.unique(index[order], return_index=True)
    return distinct, found[order[firsts]]
