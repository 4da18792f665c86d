"""Whether a series' symbols could be throws of a fair die."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

_LONGEST_CONTEXT = 4
_EXPECTED = 10
"""Samples wanted for each cell of a contingency table."""


def frequency_p_value(symbols: NDArray[np.intp], size: int) -> float:
    """Chi-squared, for all symbols being equally common."""
    expected = len(symbols) / size
    statistic = ((np.bincount(symbols, minlength=size) - expected) ** 2).sum() / expected
    return float(chdtrc(size - 1, statistic))


def serial_p_value(symbols: NDArray[np.intp], size: int) -> tuple[float, int]:
    """Chi-squared, for the next symbol being independent of the last few; and how many."""
    affordable = int(np.log(len(symbols) / _EXPECTED) / np.log(size)) - 1
    context = max(1, min(_LONGEST_CONTEXT, affordable))
    words = np.lib.stride_tricks.sliding_window_view(symbols, context + 1) @ size ** np.arange(
        context, -1, -1
    )
    table = np.bincount(words, minlength=size ** (context + 1)).reshape(-1, size)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return float(
        chdtrc(freedom, ((table - expected) ** 2 / expected).sum())
    ) if freedom else 0.0, context
