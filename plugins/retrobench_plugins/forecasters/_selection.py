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
LEAST_SHARE = 0.1  # of the largest; a model with less is left out of an average


def fitting_length(length: int) -> int:
    """How many samples of a training part come before the quarter that is held back."""
    return length - length // 4


def shares(evidence: Array) -> Array:
    """Weights for averaging models, from their log-likelihoods along the first axis."""
    odds = np.exp(evidence - evidence.max(axis=0))
    odds[odds < LEAST_SHARE] = 0
    return odds / odds.sum(axis=0)


class Holdout:
    """The last quarter of a scaled series, held back to judge models fitted on the rest.

    Args:
        series: The scaled training part.
        origins: The most forecasts to make.
        steps: The most steps in each forecast.
        power: What each error is raised to. A power of 1 would heed only the worst origins, and
            one near 0 every lucky hit.
    """

    def __init__(
        self, series: Array, origins: int = 128, steps: int = STEPS, power: float = 0.5
    ) -> None:
        cut = fitting_length(len(series))
        self.fitting = series[:cut]
        self.series = series
        self._steps = min(steps, (len(series) - cut) // 2)
        self._power = power
        self._origins = cut + spread_out(len(series) - cut - self._steps + 1, origins)

    def losses(self, model: Model) -> Array:
        """For each origin, a smooth count of the steps forecast well, negated.

        Each step counts by the worst error so far.
        """
        pasts = self.series[(self._origins[:, None] + np.arange(-model.span, 0)).clip(0)]
        worst = np.full(len(pasts), EXACT)
        total = np.zeros(len(pasts))
        with np.errstate(all="ignore"):
            for lead, guess in zip(range(self._steps), model.run(pasts), strict=False):
                error = abs(guess - self.series[self._origins + lead]).max(axis=1)
                worst = np.fmin(np.maximum(worst, error), LOST)
                total += (worst / LOST) ** self._power - 1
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
