"""A metric in one cell, and the way from its rows to a figure over several cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._analysis.scoring import Metric
from retrobench._numbers.types import Floats

_LARGEST_BITS = 400


@dataclass(frozen=True)
class Part:
    """A metric in one cell."""

    metric: Metric
    rows: Floats
    """Problems × entrants, and then two columns for the best and the worst possible."""
    per: Floats | None
    step: float

    def figure(self, means: Floats, per: Floats | None = None) -> Floats:
        """From the cell's means to the scale on which cells are averaged."""
        if self.per is not None:
            return means / (self.per.mean() if per is None else per.clip(self.metric.least_per))
        return np.log1p(means.clip(0) / self.step) if self.metric.step else means

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest mean that the cell allows, NaN if there is none."""
        ends = self.rows[:, -2:].mean(axis=0).tolist()
        low, high = ends[::-1] if self.metric.higher_is_better else ends
        least, greatest = self.metric.bounds
        return (low if least is None else least), (high if greatest is None else greatest)


def restored(average: Floats, parts: Sequence[Part]) -> Floats:
    """From the scale on which cells are averaged to the one that is reported."""
    if parts[0].metric.step:
        # Rounding undoes the error of the logarithm, so that a mean of 80 is 80.
        restored = np.expm1(average) * np.exp(np.mean(np.log([part.step for part in parts])))
        return restored.round(11) if restored.ndim == 1 else restored
    return np.sqrt(average) if parts[0].metric.root else average


def deviation(parts: Sequence[Part]) -> Floats:
    """The standard deviation of single problems, with cells weighted equally."""
    scaled = [part.rows if part.per is None else part.rows / part.per.mean() for part in parts]
    scaled = list(map(np.sqrt, scaled)) if parts[0].metric.root else scaled
    mean = np.mean([rows.mean(axis=0) for rows in scaled], axis=0)
    return np.sqrt(np.mean([((rows - mean) ** 2).mean(axis=0) for rows in scaled], axis=0))


def as_floats(parts: Sequence[NDArray[Any]]) -> tuple[Sequence[Floats], list[int]]:
    """The arrays with each column divided by 2^shift, if its whole numbers outgrow floats."""
    if parts[0].dtype != object:
        return parts, [0] * parts[0].shape[1]
    joined, shifts = np.concatenate(parts), []
    for column in joined.T:
        largest = max((int(value) for value in column if value == value), default=0)
        shifts.append(shift := max(0, largest.bit_length() - _LARGEST_BITS))
        column[:] = [
            int(value) / 2**shift if shift and value == value else value for value in column
        ]
    return np.split(joined.astype(float), np.cumsum([len(part) for part in parts])[:-1]), shifts
