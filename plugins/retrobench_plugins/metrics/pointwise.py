"""Metrics that set each step of a forecast against the truth at that step."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import Background

Floats = NDArray[np.float64]


class Smape:
    """The symmetric mean absolute percentage error, from 0 to 200."""

    cacheable = True

    def measure(self, forecast: Floats, truth: Floats, background: Background) -> float:
        """A value that is not finite counts as 200, and a right forecast of 0 as 0."""
        shares = abs(forecast - truth) / (abs(forecast) + abs(truth))
        return 200 * float(np.where(forecast == truth, 0, np.fmin(shares, 1)).mean())

    def bounds(self, background: Background) -> tuple[float, float]:
        """From 0 to 200."""
        return 0, 200


class ValidTime:
    """The valid prediction time: how long the normalised RMSE stays within a threshold.

    Args:
        threshold: The most that the RMSE over the columns may be, with each column in standard
            deviations of the training part.
        unit: Lyapunov times, which leaves out any series with no known exponent, or steps.
    """

    cacheable = True
    higher_is_better = True
    is_duration = True

    def __init__(
        self,
        threshold: Annotated[float, Field(gt=0)] = 0.5,
        unit: Literal["lyapunov", "steps"] = "lyapunov",
    ) -> None:
        self.threshold, self.unit = threshold, unit

    def applies(self, background: Background) -> bool:
        """Whether the series has the unit."""
        return self._step(background) > 0

    def measure(self, forecast: Floats, truth: Floats, background: Background) -> float:
        """The time before the first step that is past the threshold."""
        errors = np.sqrt((((forecast - truth) / background.train.std(axis=0)) ** 2).mean(axis=1))
        return int(np.logical_and.accumulate(errors <= self.threshold).sum()) * self._step(
            background
        )

    def bounds(self, background: Background) -> tuple[float, float]:
        """From 0 to the length of a forecast."""
        return 0, background.steps * self._step(background)

    def _step(self, background: Background) -> float:
        return 1 if self.unit == "steps" else background.lyapunov or 0
