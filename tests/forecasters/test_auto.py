"""`auto` on one series of each kind, told nothing of which it is."""

import numpy as np
import pytest

from forecasters.driving import (
    build,
    fibonacci_mod,
    fitted,
    flow,
    logistic,
    noisy,
    orbit,
    score,
    sine,
    symbol_accuracy,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("series", [sine(1000), fibonacci_mod(1000)], ids=["sine", "fibonacci"])
def test_periodic_series_are_right_to_the_end(series):
    assert score(build("auto"), series, origins=20) == 80


def test_the_logistic_map_is_followed_as_far_as_its_rounding_allows():
    auto = build("auto")
    assert score(auto, orbit(logistic(), "0.2", length=2000), origins=40) >= 50
    assert auto.chosen == {"polynomial": 1}


@pytest.mark.parametrize(
    ("column", "noise", "lyapunov_times"), [(None, 0, 20), (0, 0, 5), (0, 0.01, 2)]
)
def test_a_flow_gets_a_model_that_suits_what_is_observed(column, noise, lyapunov_times):
    series, time = flow("SprottF", column, length=1400)
    observed = noisy(series, noise, seed=0)
    assert score(build("auto"), series, observed, steps=340, origins=8) > lyapunov_times * time


@pytest.mark.parametrize("length", [32, 45, 120])
def test_a_short_noisy_series_with_a_trend_and_a_season(length):
    time = np.arange(length + 8.0)[:, None]
    clean = 100 + 0.8 * time + np.resize([6.0, -2, -7, 3], time.shape)
    observed = noisy(clean, 1, seed=length)[:length]
    forecast = fitted(build("auto"), observed).predict(observed, 8)
    assert abs(forecast - clean[length:]).mean() < 1.5


def test_white_noise_is_forecast_by_its_mean():
    for seed in range(3):
        series = np.random.default_rng(seed).normal(5, 1, (100, 1))
        assert abs(fitted(build("auto"), series).predict(series, 20) - 5).mean() < 0.35


def test_each_column_gets_its_own_weights():
    walk = np.random.default_rng(0).normal(size=(400, 1)).cumsum(axis=0)
    series = np.hstack([fibonacci_mod(400), walk])
    forecast = fitted(build("auto"), series[:380]).predict(series[:380], 20)
    assert forecast[:, 0] == pytest.approx(series[380:, 0], abs=1e-6)
    assert abs(forecast[:3, 1] - walk[379]).max() < 1


def test_random_symbols_are_named_at_chance_and_a_rule_is_found():
    coins = np.random.default_rng(0).integers(0, 2, (700, 1)).astype(float)
    auto = fitted(build("auto"), coins[:300], alphabet=(0, 1))
    assert set(auto.predict(coins, 30).ravel()) <= {0, 1}
    assert 0.4 < symbol_accuracy(auto, coins, range(300, 700, 2)) < 0.6
    ruled = coins.copy()
    for time in range(5, 700):
        ruled[time] = ruled[time - 3] != ruled[time - 5]
    auto = fitted(build("auto"), ruled[:300], alphabet=(0, 1))
    assert symbol_accuracy(auto, ruled, range(300, 400)) == 1


def test_a_forecast_that_runs_away_is_replaced_by_finite_values():
    auto = fitted(build("auto"), orbit(logistic(), "0.2", length=200))
    history = np.array([[0.5], [1.01]])  # from which the map itself leaves for minus infinity
    forecast = auto.predict(history, 50)[:, 0]
    assert forecast[0] == pytest.approx(4 * 1.01 * -0.01)
    assert forecast[5:] == pytest.approx(history.mean())


def test_the_first_steps_do_not_depend_on_how_many_are_asked_for():
    growth = np.exp(np.arange(60.0)[:, None] / 6 + noisy(np.zeros((60, 1)), 0.03, seed=0))
    auto = fitted(build("auto"), growth[:50])
    until_it_overflows = auto.predict(growth[:50], 6000)
    assert until_it_overflows[:10] == pytest.approx(auto.predict(growth[:50], 10))
    assert until_it_overflows[:10] == pytest.approx(growth[50:], rel=0.25)


def test_a_rule_that_holds_only_at_first_does_not_end_the_search():
    series = np.vstack([np.zeros((450, 1)), noisy(np.ones((150, 1)), 0.2, seed=0)])
    forecast = fitted(build("auto"), series).predict(series, 10)
    assert forecast == pytest.approx(np.ones((10, 1)), abs=0.15)
