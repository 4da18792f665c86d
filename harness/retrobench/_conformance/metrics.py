"""Checks of a metric plugin."""

from functools import cache

import numpy as np

from retrobench._conformance.checks import Check, Failed
from retrobench._contract.metrics import Background
from retrobench._numbers.types import Floats
from retrobench._plugins.spec import Spec
from retrobench._suite.plan import Skipped
from retrobench._tracks.forecast.measuring import Gauge, gauge_for

_TRAIN, _STEPS = 600, 200


def metric_checks(spec: Spec) -> list[Check]:
    @cache
    def prepared(columns: int) -> tuple[Gauge, Floats, Floats]:
        """The metric, a truth and a poor forecast of it."""
        time = np.arange(_TRAIN + _STEPS)[:, None] / np.arange(3, 3 + columns)
        waves = 3 + np.sin(time) + np.sin(time * np.sqrt(2))
        waves.flags.writeable = False
        if (gauge := gauge_for(spec, Background(waves[:_TRAIN], _STEPS, 0.05))) is None:
            raise Skipped("it does not apply to the series of this check")
        noise = np.random.default_rng(0).standard_normal((_STEPS, columns))
        return gauge, waves[_TRAIN:], waves[_TRAIN:] + 2 + 3 * noise

    def measures(columns: int) -> None:
        gauge, truth, poor = prepared(columns)
        if gauge.value(poor, truth) is None:
            raise Failed("it gave no finite value for a finite forecast")

    def prefers_the_truth() -> None:
        gauge, truth, poor = prepared(1)
        perfect, bad = gauge.value(truth, truth), gauge.value(poor, truth)
        sign = 1 if gauge.scale.higher_is_better else -1
        if perfect is None or bad is None or sign * perfect <= sign * bad:
            raise Failed(f"a perfect forecast got {perfect}, and a poor one {bad}")

    def is_repeatable() -> None:
        gauge, truth, poor = prepared(1)
        values = [gauge.value(forecast, truth) for forecast in (poor, truth, poor)]
        if values[0] != values[2]:
            raise Failed(f"one forecast got {values[0]} and then {values[2]}")

    def gains_nothing_by_nan() -> None:
        gauge, truth, _ = prepared(1)
        half = np.where(np.arange(_STEPS)[:, None] < _STEPS // 2, truth, np.nan)
        if (value := gauge.value(half, truth)) is not None and value == gauge.value(truth, truth):
            raise Failed("a forecast that is half NaN did as well as a perfect one")

    shape = "return one number, within `bounds`, for arrays of steps × d"
    return [
        Check("a number for one column", lambda: measures(1), shape, vital=True),
        Check("a number for several columns", lambda: measures(3), shape),
        Check("the truth is best", prefers_the_truth, "set `higher_is_better` as it should be"),
        Check("same forecast, same value", is_repeatable, "keep no state, and fix any seed"),
        Check("NaN does not help", gains_nothing_by_nan, "count a NaN as wrong, or return NaN"),
    ]
