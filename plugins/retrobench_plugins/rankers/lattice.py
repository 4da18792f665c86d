"""Integer relations among the terms of many candidates at once, by lattice reduction."""

import numpy as np
from numpy.typing import NDArray

from retrobench_plugins.rankers.common import Floats

_TALLEST = 2**22
"""The largest coefficient that float32 is sure to hold exactly while it is reduced."""

_STEP = 6
"""The bits of precision that are added before each sweep."""
_STEPS_IN_FLOAT32 = 2
"""Residuals are computed afresh this often, before their rounding can matter."""


def near_relations(terms: Floats, precision: Floats) -> Floats:
    """Small whole coefficients that bring a sum of terms near to 0.

    Each candidate has a lattice whose vectors are coefficients followed by their weighted
    residual. The weight grows a few bits at a time, so the basis is always almost reduced, and
    one sweep of pairwise reduction keeps it so. A sweep has no branches, so it runs on all
    candidates together.

    Args:
        terms: Terms × limbs × candidates. The limbs of a term add up to its value.
        precision: For each candidate, how many bits of its terms to use.

    Returns:
        Relations × terms × candidates. A relation that holds exactly is among them, if it is
        much shorter than those that hold by chance. A row may be all zeros.
    """
    size, _, count = terms.shape
    basis = np.zeros((size, size + 1, count), dtype=np.float32)
    basis[range(size), range(size)] = 1
    weight = np.ones(count)
    for sweep in range(int(precision.max()) // _STEP + 2):
        earlier, weight = weight, np.exp2(np.minimum(_STEP * (sweep + 1), precision))
        if sweep % _STEPS_IN_FLOAT32:
            basis[:, size] *= (weight / earlier).astype(np.float32)
        else:
            basis[:, size] = residuals(basis[:, :size].astype(float), terms) * weight
            _drop_long(basis, _TALLEST * 2**_STEP)
        for pivot in range(size):
            overlaps = np.einsum("ikm,km->im", basis, basis[pivot])
            multiples = np.rint(overlaps / np.maximum(overlaps[pivot], 1))
            multiples[pivot] = 0
            basis -= multiples[:, None] * basis[pivot]
    _drop_long(basis, _TALLEST)
    return basis[:, :size].astype(float)


def _drop_long(basis: NDArray[np.float32], longest: float) -> None:
    """Sets long vectors to 0. Beside an exact relation they would grow until they overflowed."""
    if max(basis.max(), -basis.min()) > longest:
        basis *= (abs(basis) <= longest).all(axis=1, keepdims=True)


def residuals(relations: Floats, terms: Floats) -> Floats:
    """Each relation's sum of terms. Going limb by limb loses nothing as the terms cancel."""
    total = np.zeros((len(relations), terms.shape[2]))
    for limb in terms.swapaxes(0, 1):
        total += np.einsum("ikm,km->im", relations, limb)
    return total
