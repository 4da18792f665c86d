"""The forecasters of trends and seasons, on series whose continuation is known."""

import numpy as np
import pytest
from statsmodels.tsa.ar_model import AutoReg

from forecasters.driving import build, fitted, noisy
from retrobench_plugins.forecasters._season import likely_periods

pytestmark = pytest.mark.filterwarnings("error")

TIME = np.arange(140.0)[:, None]
WEEK = np.resize([0.0, 5, 1, -3, 2, 0, 7], TIME.shape)


def continued(name, series, steps=20, **params):
    return fitted(build(name, **params), series[:-steps]).predict(series[:-steps], steps)


@pytest.mark.parametrize("name", ["ets", "linear"])
def test_a_clean_trend_and_season_go_on_from_any_phase(name):
    series = 3 - 0.4 * TIME + WEEK
    forecaster = fitted(build(name), series[:60])
    for origin in (60, 61, 100):
        assert forecaster.predict(series[:origin], 20) == pytest.approx(
            series[origin:][:20], abs=1e-6
        )


def test_ets_makes_the_season_grow_with_the_level():
    series = np.exp(0.02 * TIME + 0.05 * WEEK + noisy(0 * TIME, 0.005, seed=0))
    assert continued("ets", series) == pytest.approx(series[-20:], rel=0.03)


def test_ets_keeps_to_a_period_that_is_given():
    assert np.ptp(continued("ets", noisy(WEEK, 0.1, seed=0), period=1)) < 1


def test_ets_repeats_the_last_cycle_of_a_history_too_short_to_smooth():
    forecast = fitted(build("ets"), WEEK).predict(WEEK[:10], 9)
    assert forecast == pytest.approx(WEEK[10:19])


@pytest.mark.parametrize("period", [2, 7, 12, 52])
def test_a_season_is_found_under_a_wandering_level(period):
    rng = np.random.default_rng(period)
    pattern = np.resize(np.cos(2 * np.pi * np.arange(period) / period) + rng.random(period), 400)
    assert period in likely_periods(pattern + rng.normal(0, 0.1, 400).cumsum())


def test_linear_continues_two_cycles_that_fit_no_whole_number_of_samples():
    series = np.sin(TIME / 2.3) + 0.5 * np.cos(TIME / 1.1) + 0.01 * TIME
    assert continued("linear", series) == pytest.approx(series[-20:], abs=1e-7)


def test_linear_continues_exponential_growth():
    series = 1.05**TIME
    assert continued("linear", series) == pytest.approx(series[-20:], rel=1e-8)


def test_linear_is_least_squares_on_a_stationary_series_and_on_the_changes_of_a_walk():
    changes = np.convolve(np.random.default_rng(0).normal(0.1, 1, 300), [1, 0.6])[:, None]
    expected = AutoReg(changes[:-20], 3).fit().forecast(20)
    assert continued("linear", changes, lags=3)[:, 0] == pytest.approx(expected)
    walk = changes.cumsum(axis=0)
    expected = walk[-21] + AutoReg(changes[1:-20], 3).fit().forecast(20).cumsum()
    assert continued("linear", walk, lags=4)[:, 0] == pytest.approx(expected)


def test_a_late_outlier_does_not_make_linear_explode():
    series = np.sin(TIME[:90] / 2) + 50 * (TIME[:90] == 80)
    assert abs(fitted(build("linear"), series).predict(series, 200)).max() < 50
