"""The baselines, fft, arima and kalman, against answers known in closed form."""

import numpy as np
import pytest
from scipy.signal import lfilter

from forecasters.driving import build, fibonacci_mod, fitted, noisy, sine

pytestmark = pytest.mark.filterwarnings("error")


def shocks(length, seed=0):
    return np.random.default_rng(seed).normal(size=(length, 1))


def test_baselines():
    train, history = np.array([[1.0, 10], [3, 30]]), np.array([[0.0, 0], [5, 6]])
    assert fitted(build("persistence"), train).predict(history, 2).tolist() == [[5, 6]] * 2
    assert fitted(build("mean"), train).predict(history, 2).tolist() == [[2, 20]] * 2


@pytest.mark.parametrize("length", [117, 670, 1009])
@pytest.mark.parametrize(
    "series", [sine(1300), fibonacci_mod(1300), np.hstack([sine(1300), sine(1300) ** 2])]
)
def test_fft_is_exact_when_the_length_is_no_multiple_of_the_period(series, length):
    forecaster = fitted(build("fft"), series[:length])
    for origin in (length, length + 31):
        forecast = forecaster.predict(series[:origin], 200)
        np.testing.assert_allclose(forecast, series[origin : origin + 200], atol=1e-10)


def test_fft_needs_one_period_if_told_its_length():
    series = fibonacci_mod(200)
    forecast = fitted(build("fft", period=76), series[:76]).predict(series[:76], 124)
    np.testing.assert_allclose(forecast, series[76:], atol=1e-10)


def test_fft_low_pass_drops_the_fast_tone():
    slow = sine(400)
    both = slow + np.cos(2 * np.pi * 0.32 * np.arange(400))[:, None]
    forecast = fitted(build("fft", cutoff=0.04), both[:333]).predict(both[:333], 67)
    np.testing.assert_allclose(forecast, slow[333:], atol=1e-10)


def test_fft_averages_noise_away():
    observed = noisy(sine(2000), 0.2, seed=0)
    forecast = fitted(build("fft"), observed).predict(observed, 50)
    assert np.std(forecast - sine(50)) < 0.07


def test_fft_repeats_an_aperiodic_history():
    series = shocks(300)
    np.testing.assert_allclose(fitted(build("fft"), series).predict(series, 9), series[:9])


@pytest.mark.parametrize("name", ["arima", "kalman"])
def test_an_autoregression_decays_to_its_mean(name):
    series = 5 + lfilter([1], [1, -0.8], shocks(2000), axis=0)
    history = series[: 1000 + series[1000:].argmax() + 1]
    forecast = fitted(build(name), series).predict(history, 10)[:, 0]
    np.testing.assert_allclose(forecast, 5 + (history[-1] - 5) * 0.8 ** np.arange(1, 11), atol=0.5)


def test_arima_differences_twice():
    series = shocks(200).cumsum(axis=0).cumsum(axis=0)
    forecast = fitted(build("arima", order=(0, 2, 0)), series).predict(series, 3)
    np.testing.assert_allclose(forecast, series[-1] + [[1], [2], [3]] * (series[-1] - series[-2]))


def test_arima_finds_that_a_trend_needs_differencing():
    line = 3.0 * np.arange(120)[:, None]
    forecast = fitted(build("arima"), line[:100]).predict(line[:100], 20)
    np.testing.assert_allclose(forecast, line[100:], atol=0.01)


def test_kalman_sees_a_sine_through_noise():
    observed = noisy(sine(1500) + 3, 0.2, seed=0)
    forecaster = fitted(build("kalman", lags=2), observed[:1000])
    errors = [forecaster.predict(observed[:t], 1) - 3 - sine(t + 1)[-1] for t in range(1000, 1200)]
    assert np.sqrt(np.mean(np.square(errors))) < 0.08
