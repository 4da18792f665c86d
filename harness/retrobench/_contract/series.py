"""What a series plugin must offer, and what it may return."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.types import Floats


@dataclass(frozen=True)
class Series:
    """A series, with what is known of it. Forecasters get its values and alphabet alone."""

    values: Floats
    """Time × d."""
    alphabet: tuple[float, ...] | None = None
    dynamics: Dynamics | None = None
    """The map that takes each row to the next, if there is one."""
    notes: tuple[str, ...] = field(default=())
    """What a reader of its scores should know, such as that it is periodic."""
    lyapunov: float | None = None
    """The largest Lyapunov exponent, in nats a sample, if it is known."""
    control: bool = False
    """Whether it is symbols that are equally likely whatever came before. To beat chance on such
    a series is a sign of a leak."""


class SeriesSource(Protocol):
    """A series plugin."""

    def generate(self, rng: np.random.Generator, /) -> Series | ArrayLike:
        """The values, time × d or a single column: an array, a pandas object or a `Series`.

        Args:
            rng: The source of every random number, which follows from the suite's seed.
        """
        ...
