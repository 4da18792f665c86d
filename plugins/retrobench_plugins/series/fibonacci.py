"""A periodic series that looks random."""

from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench_plugins.series.common import Length


class FibonacciMod:
    """The Fibonacci numbers modulo `modulus`. The default has period 76.

    Args:
        modulus: The number whose remainders are taken.
        length: The number of samples.
    """

    cacheable = True

    def __init__(
        self, modulus: Annotated[int, Field(ge=2, le=2**53)] = 113, length: Length = 10_000
    ) -> None:
        self.modulus, self.length = modulus, length

    def generate(self, rng: np.random.Generator) -> list[int]:
        values = [0, 1]
        while len(values) < self.length:
            values.append((values[-1] + values[-2]) % self.modulus)
        return values[: self.length]
