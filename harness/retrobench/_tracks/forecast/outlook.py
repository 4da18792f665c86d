"""A forecast past the end of a series, and a back-test of how far it can be trusted."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from retrobench import _limits
from retrobench._contract.forecasters import Context, Forecaster
from retrobench._contract.series import Series
from retrobench._errors import InputError
from retrobench._numbers.types import Floats
from retrobench._seeds import generator
from retrobench._tracks.forecast.session import forecasts_by

RELIABILITY = 0.9
"""The share of the back-test's forecasts that must still be right at a trusted step."""
SHORTEST_TESTED = 48
_HELD_BACK = 0.3
_ENOUGH_HELD_BACK = 2000
_ORIGINS = 100
_SKILL = 0.7
"""The most that the mean error may be, as a share of the best constant forecast's."""


@dataclass(frozen=True)
class BackTest:
    origins: int
    held_back: int
    errors: Floats
    """Tested steps × d: the error that the share `RELIABILITY` of the forecasts stayed within."""
    trusted: int
    limit: str
    """Why the next step is not trusted."""


@dataclass(frozen=True)
class Outlook:
    values: Floats
    """Steps × d."""
    test: BackTest | None
    """None if the series is too short for one."""


def outlook_of(
    series: Series, build: Callable[[], Forecaster], steps: int, tolerance: float, seed: int
) -> Outlook:
    """A column that is constant stays so, and is not shown to the forecaster."""
    varying = np.ptp(series.values, axis=0) > 0
    if not varying.any():
        raise InputError("the series is constant, so there is nothing to forecast")
    values = series.values[:, varying]

    def fitted(length: int) -> Forecaster:
        method, context = build(), Context(generator(seed, "forecast"), series.alphabet)
        if not getattr(method, "applies", lambda _: True)(context):
            raise InputError("it does not apply to this series")
        if fit := getattr(method, "fit", None):
            fit(values[:length].copy(), context)
        return method

    whole = np.tile(series.values[-1], (steps, 1))
    whole[:, varying] = forecasts_by(fitted(len(values)), values, np.array([len(values)]), steps)[0]
    if len(values) < SHORTEST_TESTED:
        return Outlook(whole, None)
    held_back = min(int(_HELD_BACK * len(values)), max(_ENOUGH_HELD_BACK, 4 * steps))
    allowed = tolerance * np.ptp(values[:-held_back], axis=0)
    if series.alphabet:
        allowed[:] = np.diff(series.alphabet).min() / 2
    rehearsed = fitted(len(values) - held_back)
    test = _back_test(rehearsed, values, held_back, whole[:, varying], allowed)
    errors = np.zeros((len(test.errors), len(varying)))
    errors[:, varying] = test.errors
    return Outlook(whole, replace(test, errors=errors))


def _back_test(
    method: Forecaster, values: Floats, held_back: int, final: Floats, allowed: Floats
) -> BackTest:
    """`method` has not seen the samples that are held back. `final` is the forecast to judge."""
    steps = min(len(final), held_back // 2)
    count = min(_ORIGINS, held_back - steps + 1, max(10, _limits.SERIES_VALUES // final.size))
    spread = np.linspace(len(values) - held_back, len(values) - steps, count, endpoint=False)
    # Evenly spread origins could all fall at one phase of a season.
    shifts = generator("origins").random(count) * (held_back - steps) / count
    origins = np.unique((spread + shifts).astype(np.intp))
    forecasts = forecasts_by(method, values, np.r_[origins, len(values)], steps)
    truth = values[origins[:, None] + np.arange(steps)]
    with np.errstate(all="ignore"):
        errors = np.nan_to_num(abs(forecasts[:-1] - truth), nan=np.inf, posinf=np.inf)
        agrees = (abs(forecasts[-1] - final[:steps]) <= 2 * allowed).all(axis=1)
        by_a_constant = abs(truth - np.median(truth, axis=0)).mean(axis=0)
        skilful = (errors.mean(axis=0) <= _SKILL * by_a_constant + 1e-9 * allowed).all(axis=1)
    right = np.logical_and.accumulate((errors <= allowed).all(axis=2), axis=1)
    conditions = {
        "too many forecasts had strayed": right.mean(axis=0) >= RELIABILITY,
        "the forecasts were little better than a constant": skilful,
        "this forecast parts from the one that was tested": agrees,
    }
    reach = {why: int(np.logical_and.accumulate(met).sum()) for why, met in conditions.items()}
    limit = min(reach, key=reach.__getitem__)
    why = limit if reach[limit] < steps else "the series is too short to test it"
    typical = np.quantile(errors, RELIABILITY, axis=0, method="higher")
    return BackTest(len(origins), held_back, typical, reach[limit], why)
