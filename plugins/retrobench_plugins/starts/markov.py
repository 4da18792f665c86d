"""Starts whose digits come from a Markov source."""

import math
from typing import Annotated, Any

import gmpy2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import Candidates, Domain, Dynamics, Number
from retrobench_plugins.starts.digits import joined

_BLOCK = 2**12
_MARGIN = 1000
"""The last digit of the source must be this many times wider than a candidate's error."""


class MarkovDigits:
    """Each of `length` digits in `base` depends on the `order` digits before it.

    Every start has a source of its own, whose rows are drawn from a Dirichlet distribution: the
    smaller `concentration` is, the more predictable they are. The first `order` digits, and all
    those after `length`, are uniform.
    """

    cacheable = True

    def __init__(
        self,
        order: Annotated[int, Field(ge=0, le=12)] = 1,
        concentration: Annotated[float, Field(ge=0.001, le=100)] = 0.1,
        length: Annotated[int, Field(ge=13, le=1000)] = 24,
        base: Annotated[int, Field(ge=2, le=10)] = 10,
    ) -> None:
        self.order, self.concentration, self.length, self.base = order, concentration, length, base

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> Number:
        rows: dict[tuple[int, ...], NDArray[np.float64]] = {}
        digits = rng.integers(self.base, size=self.order).tolist()
        while len(digits) < self.length:
            if (context := tuple(digits[len(digits) - self.order :])) not in rows:
                rows[context] = rng.dirichlet([self.concentration] * self.base).cumsum()
            digits.append(int(rows[context][:-1].searchsorted(rng.random(), "right")))
        whole = int(joined(digits), self.base)
        return Number(f"({whole}+random({rng.integers(2**63)}))/{self.base}^{self.length}")

    def log_density(
        self, domain: Domain, candidates: Candidates, blur: float
    ) -> NDArray[np.float64] | None:
        if domain.dimension > 1 or _MARGIN * blur >= float(self.base) ** -self.length:
            return None
        points, values = candidates.exact(), candidates.values[:, 0]
        blocks = (points[first : first + _BLOCK] for first in range(0, len(points), _BLOCK))
        logs = np.concatenate([self._log_chance(list(block)) for block in blocks])
        return np.where((values >= 0) & (values <= 1), logs, -np.inf)

    def _log_chance(self, points: list[Any]) -> NDArray[np.float64]:
        """The chance of each point's digits, averaged over every source."""
        scale = gmpy2.mpz(self.base) ** self.length
        with gmpy2.context(precision=scale.bit_length() + 64):
            wholes = [math.floor(point * scale) % scale for point in points]
        # A leading 1 keeps the zeros after it. gmpy2 marks some bases with a prefix.
        text = "".join((scale + whole).digits(self.base)[-self.length :] for whole in wholes)
        digits = np.frombuffer(text.encode(), np.uint8).reshape(len(points), -1) - ord("0")
        windows = np.lib.stride_tricks.sliding_window_view(digits, self.order + 1, axis=1)
        words = np.sort(windows @ 10 ** np.arange(self.order, -1, -1), axis=1)
        return np.log(
            (_equal_before(words) + self.concentration)
            / (_equal_before(words // 10) + self.base * self.concentration)
        ).sum(axis=1)


def _equal_before(ascending: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each item, how many earlier ones in its row are equal to it."""
    places = np.arange(ascending.shape[1])
    new = np.diff(ascending, axis=1, prepend=-1) != 0
    return places - np.maximum.accumulate(places * new, axis=1)
