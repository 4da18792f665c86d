"""What a forecaster is handed, and what it must offer."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from retrobench._numbers.types import Floats


@dataclass(frozen=True)
class Context:
    """All that a forecaster is told besides the data: never the map or the series' name.

    Attributes:
        rng: The source of every random number, which follows from the suite's seed.
        alphabet: The possible values, ascending, if the series is symbols.
    """

    rng: np.random.Generator
    alphabet: tuple[float, ...] | None = None


class Forecaster(Protocol):
    """A forecaster plugin."""

    def predict(self, history: Floats, steps: int, /) -> ArrayLike:
        """The next values, as steps × d or, for a single column, as a flat sequence.

        Args:
            history: A copy of the observations before the origin, as time × d.
            steps: How many values to forecast.
        """
        ...


class FittedForecaster(Forecaster, Protocol):
    """A forecaster that learns before it forecasts."""

    def fit(self, train: Floats, context: Context, /) -> None:
        """Called once, before any `predict`.

        Args:
            train: A copy of the training part, as time × d.
            context: The random numbers to use, and the symbols if there are any.
        """
        ...


class SelectiveForecaster(Protocol):
    """A forecaster that declines some series."""

    def applies(self, context: Context, /) -> bool:
        """Whether to forecast this series. If not, its problems are marked as skipped.

        Args:
            context: The random numbers to use, and the symbols if there are any.
        """
        ...
