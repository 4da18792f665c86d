"""Starts whose decimal digits come from a Markov source."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import Candidates, Domain, Dynamics, Number
from retrobench_plugins.starts.digits import joined, written_out

_BLOCK = 2**12
_GUARD_PLACES = 4
"""Places past `length` that must be right, so that rounding does not carry into the others."""


class MarkovDigits:
    """Each of `length` digits depends on the `order` before it, by a source of the start's own.

    The source's rows are drawn from a Dirichlet distribution: the smaller `concentration` is, the
    more predictable they are. The first `order` digits, and all after `length`, are uniform.
    """

    cacheable = True

    def __init__(
        self,
        order: Annotated[int, Field(ge=0, le=4)] = 1,
        concentration: Annotated[float, Field(ge=0.001, le=100)] = 0.1,
        length: Annotated[int, Field(ge=5, le=400)] = 24,
    ) -> None:
        self.order, self.concentration, self.length = order, concentration, length

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> Number:
        rows: dict[tuple[int, ...], NDArray[np.float64]] = {}
        digits = rng.integers(10, size=self.order).tolist()
        while len(digits) < self.length:
            if (context := tuple(digits[len(digits) - self.order :])) not in rows:
                rows[context] = rng.dirichlet([self.concentration] * 10)
            digits.append(int(rng.choice(10, p=rows[context])))
        return written_out(joined(digits), rng)

    def log_density(
        self, domain: Domain, candidates: Candidates, blur: float
    ) -> NDArray[np.float64] | None:
        if domain.dimension > 1 or blur > 1.001 * 10.0 ** -(self.length + _GUARD_PLACES):
            return None
        texts = candidates.decimal()
        blocks = (texts[first : first + _BLOCK] for first in range(0, len(texts), _BLOCK))
        logs = np.concatenate([self._log_chance(list(block)) for block in blocks])
        values = candidates.values[:, 0]
        return np.where((values >= 0) & (values <= 1), logs, -np.inf)

    def _log_chance(self, texts: list[str]) -> NDArray[np.float64]:
        """The chance of each text's digits, averaged over every source."""
        padded = "".join(t.partition(".")[2][: self.length].ljust(self.length, "0") for t in texts)
        digits = np.frombuffer(padded.encode(), np.uint8).reshape(len(texts), -1) - ord("0")
        windows = np.lib.stride_tricks.sliding_window_view(digits, self.order + 1, axis=1)
        words = np.sort(windows @ 10 ** np.arange(self.order, -1, -1), axis=1)
        return np.log(
            (_equal_before(words) + self.concentration)
            / (_equal_before(words // 10) + 10 * self.concentration)
        ).sum(axis=1)


def _equal_before(ascending: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each item, how many earlier ones in its row are equal to it."""
    places = np.arange(ascending.shape[1])
    new = np.diff(ascending, axis=1, prepend=-1) != 0
    return places - np.maximum.accumulate(places * new, axis=1)
