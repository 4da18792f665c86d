"""Context parroting, the baseline that the field sets for forecasters of chaos."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from retrobench import Context
from retrobench_plugins.forecasters._selection import Holdout
from retrobench_plugins.forecasters._series import Array, Count, Scale, training_part

MOTIFS = (1, 2, 4, 8, 16, 32)
MAX_SEARCHED = 100_000  # samples of the history


class Parrot:
    """Finds where the history was most like its own end, and copies what followed there.

    Every value that it says comes from the history. The training part gives it only the scale of
    each column and the length of the motif.

    Args:
        motif: How many of the latest samples are matched. By default it is chosen.
    """

    cacheable = True

    def __init__(self, motif: Count | None = None) -> None:
        self.motif = motif

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train)
        self._scale = Scale.of(train)
        holdout = Holdout(self._scale.apply(train), origins=64)
        motifs = [self.motif] if self.motif else [m for m in MOTIFS if m <= len(train) // 8]
        self._motif = holdout.best(motifs, lambda motif: _Copier(motif, len(holdout.fitting)))

    def predict(self, history: Array, steps: int) -> Array:
        history = history[-MAX_SEARCHED:]
        sequel = history[_after_best_match(self._scale.apply(history), self._motif) :]
        return sequel[np.arange(steps) % len(sequel)]


@dataclass(frozen=True)
class _Copier:
    """Parroting from the last `span` samples, in the form that `Holdout` judges."""

    motif: int
    span: int

    def run(self, pasts: Array) -> Iterator[Array]:
        starts = np.array([_after_best_match(past, self.motif) for past in pasts])
        for step in count():
            yield pasts[np.arange(len(pasts)), starts + step % (self.span - starts)]


def _after_best_match(history: Array, motif: int) -> int:
    """Where the nearest copy of the last `motif` samples ends. It may not overlap them."""
    motif = min(motif, len(history) // 2)
    if not motif:
        return 0
    places = len(history) - 2 * motif + 1
    with np.errstate(over="ignore", invalid="ignore"):
        squares = sum(
            (history[lag : lag + places] - sample) ** 2
            for lag, sample in enumerate(history[-motif:])
        )
    return int(np.sum(squares, axis=1).argmin()) + motif
