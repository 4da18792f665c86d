"""Judging whole forecasters, column by column, on the end of the training part."""

import numpy as np

from retrobench import Forecaster
from retrobench_plugins.forecasters._selection import EXACT, LOST, fitting_length
from retrobench_plugins.forecasters._series import Array, Scale, spread_out

ORIGINS = (32, 96)  # the fewest, and the most that a long series gets
SPACING = 16
STEPS = 192
FEWEST_STEPS = 6  # that count, even where every forecast is lost sooner
WILD = 10  # scaled errors above this, and forecasts that are no numbers, are all equally bad
POWER = 0.25  # of the mean over origins, so that neither lucky hits nor the worst misses decide


class Backtest:
    """The errors of forecasters that have not been fitted to the last quarter of `train`."""

    def __init__(self, train: Array, alphabet: tuple[float, ...] | None) -> None:
        self.cut = fitting_length(len(train))
        self.held_back = len(train) - self.cut
        self._train, self._alphabet = train, alphabet
        self._steps = min(STEPS, self.held_back // 2)
        count = int(np.clip(self.held_back // SPACING, *ORIGINS))
        self._origins = self.cut + spread_out(self.held_back - self._steps + 1, count)
        self._truth = train[self._origins[:, None] + np.arange(self._steps)]
        self._radius = Scale.of(train).radius
        self.errors: dict[str, Array] = {}
        """For each forecaster: origin × step × column, in half-ranges of the column."""

    def add(self, name: str, forecaster: Forecaster) -> None:
        forecasts = np.array(
            [forecaster.predict(self._train[:origin], self._steps) for origin in self._origins]
        )
        if self._alphabet:
            self.errors[name] = 1.0 * (nearest_symbols(forecasts, self._alphabet) != self._truth)
        else:
            with np.errstate(all="ignore"):
                self.errors[name] = np.fmin(abs(forecasts - self._truth) / self._radius, WILD)

    def losses(self) -> dict[str, Array]:
        """For each forecaster and column: the mean logarithm of the error so far.

        Only the steps count at which some forecaster still has skill. After them, a model that
        keeps moving like the series is no worse than one that says the mean.
        """
        errors = np.array(list(self.errors.values()))
        worst = np.median(np.maximum.accumulate(errors, axis=2), axis=1).min(axis=0)
        leads = np.arange(1, self._steps + 1)[:, None]
        counted = (worst < LOST) | (leads <= FEWEST_STEPS)
        running = np.sqrt(np.cumsum(errors**2, axis=2) / leads).clip(EXACT)
        logarithms = np.log((running**POWER).mean(axis=1)) / POWER
        return dict(zip(self.errors, logarithms.mean(axis=1, where=counted), strict=True))


def nearest_symbols(values: Array, alphabet: tuple[float, ...]) -> Array:
    symbols = np.array(alphabet)
    return symbols[np.searchsorted((symbols[1:] + symbols[:-1]) / 2, values)]
