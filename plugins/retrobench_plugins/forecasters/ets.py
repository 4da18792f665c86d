"""Exponential smoothing, for series with a level, a trend and a season."""

import warnings
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any, Literal, get_args

import numpy as np

from retrobench import Context
from retrobench_plugins.forecasters._season import likely_periods, seasonal_pattern
from retrobench_plugins.forecasters._selection import shares
from retrobench_plugins.forecasters._series import SHORTEST, Array, Count, Scale, training_part

MAX_SEARCHED = 3000  # samples in which a season is looked for
MEMORY = 400  # samples that are smoothed, unless a long season needs more
MEMORY_CYCLES = 8
TEMPERATURE = 8  # Akaike's own weights have 2, which trusts the best form too much

Trend = Literal["none", "damped", "linear"]


class ExponentialSmoothing:
    """statsmodels' ETS models of each column, with the season found and the trends averaged.

    The models have no trend, a damped one or a linear one, and are weighted by AICc. A positive
    column is also modelled in logarithms, which makes its trend and its season multiplicative.

    Args:
        period: The length of the season in samples, or 1 for none. By default it is found.
    """

    cacheable = True

    def __init__(self, period: Count | None = None) -> None:
        self.period = period

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train, max(SHORTEST, 2 * (self.period or 0) + 1), MAX_SEARCHED)
        # statsmodels warns whenever a smoothing weight ends at its bound, which is no fault.
        with warnings.catch_warnings(action="ignore"):
            self.smoothers = [self._averaged(column) for column in train.T]

    def predict(self, history: Array, steps: int) -> Array:
        forecast = np.zeros((steps, history.shape[1]))
        with warnings.catch_warnings(action="ignore"):
            for index, models in enumerate(self.smoothers):
                for smoother, share in models.items():
                    forecast[:, index] += share * smoother.forecast(history[:, index], steps)
        return forecast

    def _averaged(self, column: Array) -> dict["Smoother", float]:
        """The models of one column, all with the best season, and their shares in the forecast."""
        if not np.ptp(column):
            return {Smoother(): 1}
        scaled = Scale.of(column).apply(column)
        periods = [self.period] if self.period else [1, *likely_periods(scaled)]
        column = column[-max(MEMORY, MEMORY_CYCLES * max(periods)) :]
        fitted = cache(lambda *form: Smoother(*form).fitted(column))
        period = min(periods, key=lambda each: fitted(each, "damped", False).criterion)
        logarithms = (False, True) if column.min() > 0 else (False,)
        fits = [fitted(period, *form) for form in product(get_args(Trend), logarithms)]
        evidence = -np.array([each.criterion for each in fits]) / TEMPERATURE
        return {fit: share for fit, share in zip(fits, shares(evidence), strict=True) if share}


@dataclass(frozen=True)
class Smoother:
    """The form of an ETS model with additive errors and, once fitted, its smoothing weights."""

    period: int = 1
    trend: Trend = "damped"
    logarithmic: bool = False
    weights: tuple[float, ...] = ()
    criterion: float = np.inf

    def fitted(self, column: Array) -> "Smoother":
        """With the likeliest weights, and an AICc that can be compared across all forms."""
        values = np.log(column) if self.logarithmic else column
        scale = Scale.of(values)
        result = self._model(scale.apply(values)).fit(disp=False)
        # The errors in the units of the column, as a share of its range.
        unit = scale.radius / Scale.of(column).radius * np.exp(self.logarithmic * values.mean())
        count, free = len(column), len(result.params) + self.period + (self.trend != "none")
        misfit = count * np.log(np.mean(result.resid**2) * unit**2 + 1e-24)
        criterion = misfit + 2 * free * count / max(count - free - 1, 1)
        return replace(
            self, weights=tuple(result.params), criterion=np.nan_to_num(criterion, nan=np.inf)
        )

    def forecast(self, column: Array, steps: int) -> Array:
        """Smooths the end of a history. One too short to show the season is repeated instead."""
        column = column[-max(MEMORY, MEMORY_CYCLES * self.period) :]
        if not self.weights or len(column) <= 2 * self.period:
            return np.resize(column[-self.period if len(column) >= self.period else -1 :], steps)
        logarithmic = self.logarithmic and column.min() > 0
        values = np.log(column) if logarithmic else column
        scale = Scale.of(values)
        result = self._model(scale.apply(values)).smooth(np.array(self.weights))
        forecast = scale.undo(result.forecast(steps))
        return np.exp(forecast) if logarithmic else forecast

    def _model(self, values: Array) -> Any:
        """Its first state is read from the values, so the same weights serve any history."""
        from statsmodels.tsa.exponential_smoothing.ets import ETSModel

        seasonal, trending = self.period > 1, self.trend != "none"
        pattern = seasonal_pattern(values, self.period) if seasonal else np.zeros(1)
        adjusted = values - np.resize(pattern, len(values))
        slope = np.polyfit(np.arange(len(values)), adjusted, 1)[0] if trending else 0
        first = adjusted[:4]
        return ETSModel(
            values,
            trend="add" if trending else None,
            damped_trend=self.trend == "damped",
            seasonal="add" if seasonal else None,
            seasonal_periods=self.period if seasonal else None,
            initialization_method="known",
            initial_level=first.mean() - slope * (len(first) + 1) / 2,
            initial_trend=slope if trending else None,
            initial_seasonal=pattern if seasonal else None,
        )
