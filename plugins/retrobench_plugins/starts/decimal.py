"""Starts with few decimal places."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from gmpy2 import mpq
from pydantic import Field

from retrobench import Domain, Progression
from retrobench_plugins.starts.grid import Product


class Decimals:
    """Numbers of at most `places` decimal places, strictly inside the domain's ends."""

    cacheable = True

    def __init__(self, places: Annotated[int, Field(ge=1, le=100)] = 2) -> None:
        self.places = places

    def members(self, domain: Domain) -> Sequence[Any]:
        step, axes = mpq(1, 10**self.places), []
        for side in domain.sides:
            first, last = math.floor(side.low / step) + 1, math.ceil(side.high / step) - 1
            axes.append(Progression(first * step, step, int(last - first + 1)))
        return axes[0] if len(axes) == 1 else Product(axes)
