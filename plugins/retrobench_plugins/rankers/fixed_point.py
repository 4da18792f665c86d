"""Arithmetic on many numbers at once, to 96 binary places.

A number is four limbs of 24 bits, highest first, along an array's first axis. The first limb also
holds the sign and the whole part.
"""

import gmpy2
import numpy as np
from numpy.typing import NDArray

from retrobench import Candidates, Number

Limbs = NDArray[np.int64]

PLACES = 96
_LIMB_BITS = 24
_COUNT = PLACES // _LIMB_BITS
_MASK = 2**_LIMB_BITS - 1
LIMB_VALUES = 2.0 ** (-_LIMB_BITS * np.arange(1, _COUNT + 1))


def coordinate_bits(candidates: Candidates, block: slice, axis: int) -> NDArray[np.uint8]:
    """The binary places of one coordinate of some candidates, one candidate a row."""
    return candidates.bits()[block][:, PLACES * axis : PLACES * (axis + 1)]


def from_bits(bits: NDArray[np.uint8]) -> Limbs:
    """The numbers in [0, 1) whose 96 binary places are the rows of `bits`."""
    octets = np.packbits(bits.ravel()).reshape(len(bits), _COUNT, 3).T.astype(np.int64, order="C")
    return octets[0] << 16 | octets[1] << 8 | octets[2]


def constant(number: Number) -> Limbs:
    """The fractional part of one number, shaped to broadcast against many."""
    with gmpy2.context(precision=4 * PLACES):
        scaled = round(number.value() * 2**PLACES)
    shifts = range(PLACES - _LIMB_BITS, -1, -_LIMB_BITS)
    return np.array([[int(scaled >> shift) & _MASK] for shift in shifts])


def one() -> Limbs:
    """The number 1, shaped to broadcast against many."""
    return np.array([[2**_LIMB_BITS]] + [[0]] * (_COUNT - 1))


def floats(numbers: Limbs) -> NDArray[np.float64]:
    """The numbers, rounded to float64."""
    return (numbers * LIMB_VALUES[:, None]).sum(axis=0)


def product(left: Limbs, right: Limbs) -> Limbs:
    """The products of numbers in [0, 1], rounded down."""
    wide = np.zeros((2 * _COUNT, max(left.shape[1], right.shape[1])), dtype=np.int64)
    for place, limb in enumerate(left, 1):
        wide[place : place + _COUNT] += limb * right
    return _carried(wide)[:_COUNT]


def digits(numbers: Limbs, base: int, count: int) -> NDArray[np.uint8]:
    """The first `count` places of numbers in [0, 1), one place a row."""
    found = np.empty((count, numbers.shape[1]), dtype=np.uint8)
    for place in range(count):
        numbers = _carried(numbers * base)
        found[place] = numbers[0] >> _LIMB_BITS
        numbers[0] &= _MASK
    return found


def _carried(limbs: Limbs) -> Limbs:
    for place in range(len(limbs) - 1, 0, -1):
        limbs[place - 1] += limbs[place] >> _LIMB_BITS
    limbs[1:] &= _MASK
    return limbs
