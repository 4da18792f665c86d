"""What several rankers share."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from retrobench import Candidates, Problem

Floats = NDArray[np.float64]
BLOCK = 2**14


class Probabilistic:
    """A ranker whose score is −ln p, up to a constant.

    A subclass writes `log_weights`. The last result is kept, so that `score` and
    `log_probabilities` compute it once between them.
    """

    _last: tuple[Problem, Floats] | None = None

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        raise NotImplementedError

    def score(self, problem: Problem, candidates: Candidates) -> Floats:
        if self._last is None or self._last[0] is not problem:
            self._last = problem, self.log_weights(problem, candidates)
        return -self._last[1]

    def log_probabilities(self, problem: Problem, candidates: Candidates) -> Floats:
        return normalised(-self.score(problem, candidates))


def normalised(log_weights: Floats) -> Floats:
    """Log probabilities in proportion to the weights."""
    shifted = log_weights - log_weights.max()
    return shifted - np.log(np.exp(shifted).sum())


def log_total(log_weights: Floats) -> float:
    """The logarithm of the sum of the weights."""
    return float(log_weights.max() - normalised(log_weights).max())


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    """Slices that cover `count` items, `size` at a time."""
    return (slice(first, first + size) for first in range(0, count, size))


def scattered(count: int, among: int) -> NDArray[np.intp]:
    """`count` indices below `among`, spread by the golden ratio so that no period is favoured."""
    return (np.arange(count) * ((math.sqrt(5) - 1) / 2) % 1 * among).astype(np.intp)


def bit_blocks(candidates: Candidates) -> Iterator[NDArray[np.uint8]]:
    """The candidates' binary places, a block of candidates at a time."""
    bits = candidates.bits()
    return (bits[block] for block in blocks(len(candidates)))


def neighbour_distances(values: Floats) -> Floats:
    """From each candidate to the nearest other one; 1 for a lone candidate."""
    if len(values) == 1:
        return np.ones(1)
    if values.shape[1] > 1:
        from scipy.spatial import KDTree

        return KDTree(values, balanced_tree=False).query(values, k=2)[0][:, 1]
    gaps = np.concatenate([[np.inf], np.diff(values[:, 0]), [np.inf]])
    return np.minimum(gaps[:-1], gaps[1:])


def finite_stretch(candidates: Candidates) -> Floats:
    """`log_stretch`, with a critical point's −inf raised to just under the least other value."""
    stretch = candidates.log_stretch
    finite = np.isfinite(stretch)
    return (
        stretch if finite.all() else np.where(finite, stretch, stretch[finite].min(initial=0) - 1)
    )
