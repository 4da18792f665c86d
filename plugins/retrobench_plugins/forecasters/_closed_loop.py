"""Forecasting by feeding a one-step model its own output."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._series import Array, Scale, bounded, latest

ESCAPE = 1e12  # a scaled value this large has left the data for good


class Model(Protocol):
    """A fitted model of a scaled series."""

    @property
    def span(self) -> int:
        """How many past samples it reads."""

    def run(self, pasts: Array) -> Iterator[Array]:
        """Continues each past (batch × time × d) without end, one batch × d array a step."""


@dataclass(frozen=True)
class Autoregression:
    """The model in which each sample is a function of the delay vector before it."""

    embedding: Embedding
    step: Callable[[Array], Array]

    @property
    def span(self) -> int:
        return self.embedding.span

    def run(self, pasts: Array) -> Iterator[Array]:
        window = pasts[:, -self.span :]
        while True:
            # One escaped member of a batch must not make `step` refuse the others.
            following = self.step(bounded(self.embedding.vectors(window), ESCAPE))
            yield following
            window = np.concatenate([window[:, 1:], following[:, None]], axis=1)


def collect(run: Iterator[Array], steps: int, scale: Scale, reach: float = ESCAPE) -> Array:
    """The first steps of a run of one, in the series' own units; NaN once beyond `reach`."""
    forecast = np.full((steps, len(scale.centre)), np.nan)
    with np.errstate(all="ignore"):
        for step, (sample,) in zip(range(steps), run, strict=False):
            if not abs(sample).max() < reach:
                break
            forecast[step] = scale.undo(sample)
    return forecast


def forecast(
    model: Model, scale: Scale, history: Array, steps: int, reach: float = ESCAPE
) -> Array:
    """Continues one history."""
    return collect(model.run(scale.apply(latest(history, model.span))[None]), steps, scale, reach)
