"""Finding that a series repeats."""

import numpy as np
from numpy.typing import NDArray

_CLOSE = 1e-12
_TRIED = 5000
_EVIDENCE = 64
"""The fewest samples that must repeat, lest a short run of symbols pass for a period."""


def eventual_period(values: NDArray[np.float64]) -> tuple[int, int] | None:
    """The least period of time × d values and the sample it holds from, if they end periodic.

    It must hold for two periods, and over a quarter of the series.

    Args:
        values: The series, as time × d.
    """
    length, tolerance = len(values), _CLOSE * abs(values).max()
    span = max(length // 4, min(_EVIDENCE, length // 2), 1)
    periods = np.arange(1, length // 2 + 1)
    for back in range(1, min(span, _EVIDENCE) + 1):
        periods = periods[(abs(values[-back - periods] - values[-back]) <= tolerance).all(axis=1)]
    for period in periods[:_TRIED].tolist():
        stretch = max(span, period)
        if (
            abs(values[-stretch:] - values[-stretch - period : length - period]) <= tolerance
        ).all():
            differing = np.flatnonzero(
                (abs(values[period:] - values[:-period]) > tolerance).any(axis=1)
            )
            return period, int(differing[-1]) + 1 if len(differing) else 0
    return None
