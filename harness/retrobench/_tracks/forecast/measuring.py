"""Calling a metric plugin, and holding it to its contract."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from retrobench._contract.metrics import Background, BoundedMetric, Metric, SelectiveMetric
from retrobench._contract.parts import offers
from retrobench._errors import InputError, summary
from retrobench._numbers.types import Floats
from retrobench._plugins.spec import Spec
from retrobench._tracks.forecast.records import Scale


@dataclass(frozen=True)
class Gauge:
    """A metric, ready for the forecasts of one series."""

    label: str
    metric: Metric
    background: Background
    scale: Scale

    def value(self, forecast: Floats, truth: Floats) -> float | None:
        """None stands for the worst. A metric need not cope with a forecast that is not finite."""
        try:
            with np.errstate(all="ignore"):
                value = self.metric.measure(forecast.copy(), truth.copy(), self.background)
        except Exception as error:
            if not np.isfinite(forecast).all():
                return None
            raise InputError(f"the metric {self.label} raised {summary(error)}") from error
        if not isinstance(value, Real | np.bool_):
            raise InputError(f"the metric {self.label} must return a number, not {value!r:.60}")
        if not math.isfinite(number := float(value)):
            return None
        if not self.scale.admits(number):
            raise InputError(f"the metric {self.label} returned {number!r}, outside its bounds")
        return number


def gauge_for(spec: Spec, background: Background) -> Gauge | None:
    """None if the metric does not apply."""
    metric: Metric = spec.build()
    try:
        if offers(metric, SelectiveMetric) and not metric.applies(background):
            return None
        ends = metric.bounds(background) if offers(metric, BoundedMetric) else (None, None)
        least, greatest = (None if end is None or math.isinf(end) else float(end) for end in ends)
    except Exception as error:
        raise InputError(f"the metric {spec.label} raised {summary(error)}") from None
    # A plain function carries its attributes itself.
    higher, duration = (
        bool(getattr(metric, name, getattr(spec.factory, name, False)))
        for name in ("higher_is_better", "is_duration")
    )
    if duration and not (higher and least == 0 and greatest):
        raise InputError(
            f"the metric {spec.label} is a duration, so it needs `higher_is_better = True` and "
            "`bounds` from 0 to its cap"
        )
    return Gauge(spec.label, metric, background, Scale(higher, least, greatest, duration))
