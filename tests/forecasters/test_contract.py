"""What every shipped forecaster owes the harness, whatever the series."""

import numpy as np
import pytest

from forecasters.driving import (
    FORECASTERS,
    build,
    fitted,
    logistic,
    noisy,
    orbit,
    sine,
)
from retrobench import Context

pytestmark = pytest.mark.filterwarnings("error")

QUICK = {
    "lstm": {"units": (2,), "dense": (4,), "iterations": 20},
    "esn": {"units": 40},
    "arima": {"order": (2, 0, 1)},
    "sklearn": {"estimator": "DecisionTreeRegressor"},
}
LEARNERS = [name for name in FORECASTERS if name not in ("persistence", "mean")]
every_forecaster = pytest.mark.parametrize("name", FORECASTERS)


def quick(name):
    return build(name, **QUICK.get(name, {}))


def chaos(length, start="0.3"):
    return orbit(logistic(), start, length=length)


@every_forecaster
def test_a_constant_series_goes_on(name):
    series = np.full((60, 2), [7.5, 0.0])
    forecast = fitted(quick(name), series).predict(series, 5)
    np.testing.assert_allclose(forecast, series[:5], atol=1e-9)


@every_forecaster
def test_awkward_columns_and_histories(name):
    """Equal and constant columns; histories that are short, or far from the training data."""
    wave = noisy(sine(120), 0.05, seed=0)
    series = np.hstack([wave, wave, np.ones_like(wave), chaos(120)])
    forecaster = fitted(quick(name), series)
    for history in (series[:1], series[:16], series * 1e6, series * 1e200, series):
        before = history.copy()
        forecast = forecaster.predict(history, 40)
        assert forecast.shape == (40, 4)
        assert forecast.dtype == np.float64
        np.testing.assert_array_equal(history, before)
    assert np.isfinite(forecast[0]).all()


@pytest.mark.parametrize("name", LEARNERS)
def test_too_short_a_series_is_refused_with_a_length_that_will_do(name):
    with pytest.raises(ValueError, match=r"needs at least \d+ training samples") as refusal:
        fitted(quick(name), chaos(5))
    series = chaos(int(str(refusal.value).split()[3]))
    assert np.isfinite(fitted(quick(name), series).predict(series, 1)).all()


@every_forecaster
def test_only_the_rng_is_random_and_units_do_not_matter(name):
    series = noisy(chaos(200), 0.01, seed=1)
    series -= series.min()  # so that scaling by a power of two is the only change
    rng = np.random.default_rng(0)
    forecaster = quick(name)
    forecaster.fit(series, Context(rng))
    drew = rng.random() != np.random.default_rng(0).random()
    assert drew == (name in ("lstm", "esn", "sklearn", "random-features"))
    tiny = series * 2.0**-70
    np.testing.assert_array_equal(
        fitted(quick(name), tiny).predict(tiny, 3) * 2.0**70, forecaster.predict(series, 3)
    )


@pytest.mark.parametrize("name", ["kalman", "ekf", "arima", "esn"])
def test_state_never_carries_over_to_a_history_it_does_not_belong_to(name):
    first, second = (noisy(sine(300), 0.2, seed) for seed in (0, 1))
    visits = [first[:40], first[:41], first[:41], first[:90], second[:95], second[:60], first[:70]]
    follower = fitted(quick(name), first)
    forecasts = [follower.predict(history, 4) for history in visits]
    for history, forecast in zip(visits, forecasts, strict=True):
        follower.predict(np.zeros((299, 1)), 1)
        np.testing.assert_allclose(forecast, follower.predict(history, 4), atol=1e-8)


@pytest.mark.parametrize(
    "name", ["polynomial", "fft", "kalman", "arima", "esn", "ets", "linear", "parrot", "auto"]
)
def test_a_million_points(name):
    series = sine(1_000_010)
    forecast = fitted(quick(name), series[:-10]).predict(series[:-10], 10)
    np.testing.assert_allclose(forecast, series[-10:], atol=0.05)
