"""Tests of a change that assume nothing about the distribution of the scores."""

import math

import numpy as np
from scipy.special import ndtr

from retrobench._numbers.types import Floats

_RADEMACHER = 3.18
"""A sum with random signs has a tail of at most this many normal tails (Bentkus, Dzindzalieva)."""
_TILTS = np.geomspace(0.5, 1e4, 60)
_EXACT_FITS = 30
_TILTED_CHANGES = 200
"""With more changes than this, the normal tail is the sharper bound."""


def sign_p_value(changes: Floats) -> float:
    """At least the chance of so large a sum, if each change could as well have the other sign."""
    if (total := changes.sum()) <= 0:
        return 1.0
    size = math.sqrt((changes**2).sum())
    bound = min(1.0, _RADEMACHER * float(ndtr(-total / size)))
    if np.count_nonzero(changes) > _TILTED_CHANGES:
        return bound
    tilted = _TILTS[:, None] * changes[changes != 0] / size
    chernoff = (np.logaddexp(0, -2 * tilted) - math.log(2)).sum(axis=1).min()
    return min(bound, math.exp(chernoff))


def signs_needed(level: float) -> int:
    """The fewest changes with which `sign_p_value` can reach this level."""
    return math.ceil(-math.log2(level))


def order_p_value(higher: Floats, lower: Floats) -> float:
    """The chance that two samples of one distribution lie so far apart in order."""
    from scipy.stats import mannwhitneyu  # slow to import, and seldom needed

    method = "exact" if len(higher) <= _EXACT_FITS else "asymptotic"
    return float(mannwhitneyu(higher, lower, alternative="greater", method=method).pvalue)


def sample_needed(level: float) -> int:
    """The smallest samples with which `order_p_value` can reach this level."""
    return next(size for size in range(1, 100) if math.comb(2 * size, size) * level >= 1)
