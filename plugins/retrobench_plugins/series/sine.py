"""A sine wave."""

import gmpy2
import numpy as np
from numpy.typing import NDArray

from retrobench import Number
from retrobench_plugins.series.common import Length


class Sine:
    """sin(2π·frequency·t). The default has period 25.

    Args:
        frequency: Cycles in each sample.
        length: The number of samples.
    """

    cacheable = True

    def __init__(self, frequency: Number = Number("0.04"), length: Length = 10_000) -> None:
        self.frequency, self.length = frequency, length

    def generate(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """Correctly rounded, so a period repeats exactly and on every machine alike."""
        rational = self.frequency.rational
        period = self.length if rational is None else min(self.length, rational.denominator)
        with gmpy2.context(precision=128):
            frequency, turn = self.frequency.value(), 2 * gmpy2.const_pi()
            values = [float(gmpy2.sin(turn * (frequency * t % 1))) for t in range(period)]
        return np.resize(values, self.length)
