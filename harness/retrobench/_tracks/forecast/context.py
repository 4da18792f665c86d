"""What a forecaster is told besides the data."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Context:
    """Never the generating map, nor the series' name."""

    rng: np.random.Generator
    alphabet: tuple[float, ...] | None = None
    """The possible values, ascending, if the series is symbols."""
