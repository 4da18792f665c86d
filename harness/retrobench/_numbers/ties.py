"""Keeping rounding from ordering what mathematics ties."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def tie_close(scores: ArrayLike, tolerance: float) -> NDArray[np.float64]:
    """The scores, with each run of neighbours no more than `tolerance` apart made equal.

    Args:
        scores: One number for each candidate.
        tolerance: The most that rounding may have moved two equal scores apart.
    """
    values = np.asarray(scores, dtype=np.float64)
    order = np.argsort(values)
    ascending = values[order]
    with np.errstate(invalid="ignore"):  # two infinities are already equal
        ascending[1:][np.diff(ascending) <= tolerance] = -np.inf
    tied = np.empty_like(values)
    tied[order] = np.maximum.accumulate(ascending)
    return tied
