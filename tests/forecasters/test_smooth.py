"""The forecasters of clean flows: kernels, random features and the fitted vector field."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, RationalQuadratic

from flows import lorenz, thomas
from forecasters.driving import build, fitted, flow, logistic, noisy, orbit, score
from retrobench_plugins.forecasters._climb import Setting, climb
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._ridge import ridge_solution

pytestmark = pytest.mark.filterwarnings("error")

NOISY_MAP = noisy(orbit(logistic(), "0.2", length=200), 0.02, seed=0)


def solved(equations, interval, length):
    times = interval * np.arange(100, 100 + length)
    start = (1, 2, 3)
    return solve_ivp(equations, (0, times[-1]), start, "DOP853", times, rtol=3e-14, atol=1e-13).y.T


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize(("centres", "tolerance"), [(None, 1e-9), (60, 1e-4)])
def test_kernel_is_a_gaussian_process_on_the_increments(rough, centres, tolerance):
    forecaster = fitted(build("kernel", lags=1, centres=centres), NOISY_MAP)
    forecaster.setting = Setting(Embedding(1), width=0.5, ridge=0.01, rough=rough)
    forecaster.refit()
    past, width = NOISY_MAP[:-1], 0.5 * NOISY_MAP[:-1].std()
    kernel = Matern(width * 5**0.5, nu=2.5) if rough else RationalQuadratic(width / 2**0.5, alpha=1)
    process = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None)
    process.fit(past, np.diff(NOISY_MAP, axis=0))
    for x in np.array([[[0.1]], [[0.45]], [[0.9]]]):
        assert forecaster.predict(x, 1) == pytest.approx(x + process.predict(x), abs=tolerance)


def test_ridge_solution_keeps_the_digits_that_the_normal_equations_lose():
    inputs = np.vander(np.linspace(0, 1, 50), 13)
    weights = ridge_solution(inputs, inputs @ np.ones((13, 1)), 1e-15 * np.eye(13))
    assert weights == pytest.approx(np.ones((13, 1)), abs=1e-5)
    penalty, targets = np.triu(np.ones((13, 13))), np.sin(np.arange(100.0)).reshape(50, 2)
    expected = np.linalg.solve(inputs.T @ inputs + penalty.T @ penalty, inputs.T @ targets)
    assert ridge_solution(inputs, targets, penalty) == pytest.approx(expected)


@pytest.mark.parametrize(("trials", "found"), [(99, (4, 1)), (3, (3, 5))])
def test_the_climb_reaches_the_bottom_of_a_bowl_unless_its_trials_run_out(trials, found):
    ladders = {"width": range(1, 7), "ridge": range(1, 7)}
    start = Setting(Embedding(2), width=1, ridge=5)
    best = climb([start], ladders, lambda s: (s.width - 4) ** 2 + s.ridge, trials)
    assert (best.width, best.ridge) == found


@pytest.mark.parametrize(
    ("name", "column", "lyapunov_times"),
    [("kernel", 0, 5), ("kernel", None, 8), ("random-features", None, 13)],
)
def test_a_clean_flow_is_followed_for_many_lyapunov_times(name, column, lyapunov_times):
    series, time = flow("SprottF", column, length=1500)
    assert score(build(name), series, steps=300, origins=10) > lyapunov_times * time


@pytest.mark.parametrize("name", ["kernel", "random-features"])
@pytest.mark.parametrize("fixed", [{"lags": 3}, {"delay": 2}, {"lags": 2, "delay": 5}])
def test_the_search_keeps_to_an_embedding_that_is_given(name, fixed):
    embedding = fitted(build(name, **fixed), flow("SprottF", 0, 150)[0]).setting.embedding
    assert {key: getattr(embedding, key) for key in fixed} == fixed


def test_vector_field_finds_lorenz_equations_and_holds_far_from_the_data():
    series = solved(lorenz, 0.05, 400)
    forecaster = fitted(build("vector-field"), series)
    assert forecaster.exact
    start = [[-20.0, 25.0, 0.0]]
    times = 0.05 * np.arange(1, 41)
    truth = solve_ivp(lorenz, (0, 2), start[0], "DOP853", times, rtol=1e-12, atol=1e-12).y.T
    assert forecaster.predict(np.array(start), 40) == pytest.approx(truth, abs=1e-6)


def test_vector_field_does_not_call_an_approximation_exact():
    assert not fitted(build("vector-field"), solved(thomas, 0.5, 300)).exact
    assert not fitted(build("vector-field", degree=1), flow("SprottF", length=200)[0]).exact
    assert not fitted(build("vector-field"), noisy(flow("SprottF", length=200)[0], 1e-6, 0)).exact


def test_vector_field_gives_nan_once_its_solution_blows_up():
    series = 1 / (2 - np.arange(100.0)[:, None] / 60)  # infinite at sample 120
    forecast = fitted(build("vector-field", degree=2), series).predict(series, 40)[:, 0]
    assert forecast[:10] == pytest.approx(1 / (2 - np.arange(100, 110) / 60))
    assert np.isnan(forecast[20:]).all()
