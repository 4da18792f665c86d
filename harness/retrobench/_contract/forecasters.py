"""What a forecaster is handed, and what it must offer."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from retrobench._maps.dynamics import Floats


@dataclass(frozen=True)
class Context:
    """All that a forecaster is told besides the data: never the map or the series' name."""

    rng: np.random.Generator
    alphabet: tuple[float, ...] | None = None
    """The possible values, ascending, if the series is symbols."""


class Forecaster(Protocol):
    """Optional: `applies(context)`."""

    def fit(self, train: Floats, context: Context, /) -> None: ...
    def predict(self, history: Floats, steps: int, /) -> ArrayLike: ...
