"""What a metric of forecasts is handed, and what it must offer."""

from dataclasses import dataclass
from typing import Protocol

from retrobench._numbers.types import Floats


@dataclass(frozen=True)
class Background:
    """What a metric is told besides a forecast and its truth.

    Attributes:
        train: The training part without noise, as time × d. It is read-only.
        steps: The length of every forecast.
        lyapunov: The largest Lyapunov exponent in nats a sample, if it is known.
    """

    train: Floats
    steps: int
    lyapunov: float | None = None


class Metric(Protocol):
    """A metric plugin. Lower is better, unless its class says `higher_is_better = True`.

    A class that says `is_duration = True` measures how long a forecast stays right. Its greatest
    value is then a cap, and its mean over cells is geometric.
    """

    def measure(self, forecast: Floats, truth: Floats, background: Background, /) -> float:
        """One forecast's value. A value that is not finite counts as the worst possible.

        Args:
            forecast: Steps × d. It can hold NaN and infinity.
            truth: The series without noise, in the same shape.
            background: What else is known of the series.
        """
        ...


class BoundedMetric(Protocol):
    """A metric that knows its range, which gives it intervals from two draws on."""

    def bounds(self, background: Background, /) -> tuple[float | None, float | None]:
        """The least and the greatest value that `measure` can return, or None for no bound.

        Args:
            background: What is known of the series.
        """
        ...


class SelectiveMetric(Protocol):
    """A metric that has no meaning for some series."""

    def applies(self, background: Background, /) -> bool:
        """Whether to measure the forecasts of this series.

        Args:
            background: What is known of the series.
        """
        ...
