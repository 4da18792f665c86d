"""A series that no forecaster should be able to predict."""

import gmpy2
import numpy as np

from retrobench import Series
from retrobench_plugins.series.common import Length


class PiDigits:
    """The digits of π, from the 3 on: as numbers, or as ten symbols.

    Args:
        length: The number of digits.
        symbols: Whether a forecast must name the very digit, rather than come near it.
    """

    cacheable = True

    def __init__(self, length: Length = 10_000, symbols: bool = False) -> None:
        self.length, self.symbols = length, symbols

    def generate(self, rng: np.random.Generator) -> Series:
        places = self.length + 30
        text = gmpy2.const_pi(4 * places).digits(10, places)[0][: self.length]
        digits = (np.frombuffer(text.encode(), dtype=np.uint8) - ord("0")).astype(np.float64)
        alphabet = tuple(range(10)) if self.symbols else None
        return Series(digits, alphabet=alphabet, control=self.symbols)
