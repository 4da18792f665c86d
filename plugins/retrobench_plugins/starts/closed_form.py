"""Starts that are irrational, yet quick to write down."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from retrobench import Domain
from retrobench_plugins.starts.grid import Product

_CONSTANTS = ("sqrt(2)", "sqrt(3)", "sqrt(5)", "sqrt(6)", "sqrt(7)", "sqrt(10)", "pi", "e")


class ClosedForms:
    """The fractional part of a·k/b: a and b up to `largest`, and k a square root, pi or e."""

    cacheable = True

    def __init__(self, largest: Annotated[int, Field(ge=1, le=100)] = 9) -> None:
        self.largest = largest

    def members(self, domain: Domain) -> Sequence[Any]:
        whole = range(1, self.largest + 1)
        ratios = [(a, b) for a in whole for b in whole if math.gcd(a, b) == 1]
        forms = [f"frac({a}*{k}/{b})" for k in _CONSTANTS for a, b in ratios]
        return forms if domain.dimension == 1 else Product([forms] * domain.dimension)
