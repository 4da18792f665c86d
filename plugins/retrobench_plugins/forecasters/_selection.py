"""Choosing among models by how well they forecast the end of the training part."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from retrobench_plugins.forecasters._closed_loop import Model
from retrobench_plugins.forecasters._series import Array, spread_out

Setting = TypeVar("Setting")

EXACT = 1e-13  # scaled errors below this are rounding
LOST = 0.5  # and above this, a quarter of the range, all equally useless
STEPS = 64
MANY_ORIGINS = 1024  # for models that are cheap to run


class Holdout:
    """The last quarter of a scaled series, held back to judge models fitted on the rest."""

    def __init__(self, series: Array, origins: int = 128) -> None:
        cut = len(series) - len(series) // 4
        self.fitting = series[:cut]
        self.series = series
        self._steps = min(STEPS, (len(series) - cut) // 2)
        self._origins = cut + spread_out(len(series) - cut - self._steps + 1, origins)

    def losses(self, model: Model) -> Array:
        """For each origin, a smooth count of the steps forecast well, negated.

        A step counts by the root of the worst error so far: the error itself would heed only the
        worst origins, and its logarithm every lucky hit.
        """
        pasts = self.series[(self._origins[:, None] + np.arange(-model.span, 0)).clip(0)]
        worst = np.full(len(pasts), EXACT)
        total = np.zeros(len(pasts))
        with np.errstate(all="ignore"):
            for lead, guess in zip(range(self._steps), model.run(pasts), strict=False):
                error = abs(guess - self.series[self._origins + lead]).max(axis=1)
                worst = np.fmin(np.maximum(worst, error), LOST)
                total += np.sqrt(worst / LOST) - 1
                if worst.min() == LOST:
                    break
        return total

    def best(self, settings: Iterable[Setting], build: Callable[[Setting], Model]) -> Setting:
        """The first setting within one standard error of the best, so list simple ones first."""
        settings = list(settings)
        if len(settings) == 1:
            return settings[0]
        losses = np.array([self.losses(build(setting)) for setting in settings])
        excess = losses - losses[losses.mean(axis=1).argmin()]
        close = excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(excess.shape[1])
        return settings[close.argmax()]
