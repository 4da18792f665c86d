"""The nonlinear forecasters on chaos, against the true map."""

import gmpy2
import numpy as np
import pytest

from flows import lorenz, measured, rucklidge
from forecasters.driving import (
    TrueLogisticFilter,
    TrueMap,
    build,
    fibonacci_mod,
    fitted,
    henon,
    logistic,
    mean_horizon,
    noisy,
    orbit,
    score,
    sine,
)
from retrobench import Context, InputError

pytestmark = pytest.mark.filterwarnings("error")

CHAOS = orbit(logistic(), "0.2")


def cubic(x):
    return (gmpy2.mpq("2.8") * x - x**3,)


@pytest.mark.parametrize(
    ("step", "start"),
    [(logistic(), ["0.2"]), (logistic("3.9"), ["0.7"]), (henon, ["0", "0"]), (cubic, ["0.4"])],
)
def test_polynomial_comes_close_to_the_true_map(step, start):
    series = orbit(step, *start)
    reference = score(TrueMap(step), series, steps=160, origins=50)
    assert 40 < reference < 160
    assert score(build("polynomial"), series, steps=160, origins=50) >= 0.97 * reference


def test_polynomial_finds_the_second_lag_of_one_henon_column():
    assert score(build("polynomial"), orbit(henon, "0", "0")[:, :1], origins=20) > 70


def test_polynomial_keeps_to_a_degree_it_is_given():
    assert score(build("polynomial", lags=1, degree=1), CHAOS[:1000], origins=20) < 1


def test_polynomial_refuses_more_terms_than_the_data_can_fix():
    with pytest.raises(ValueError, match=r"needs at least 504 training samples.*126 terms"):
        fitted(build("polynomial", lags=4, degree=5), CHAOS[:100])


@pytest.mark.parametrize(("name", "params"), [("polynomial", {}), ("ekf", {"lags": 1})])
def test_filtering_comes_close_to_a_filter_that_knows_the_map(name, params):
    observed = noisy(CHAOS, 0.01, seed=0)
    reference = score(TrueLogisticFilter(0.01), CHAOS, observed, steps=12, origins=600)
    assert score(TrueMap(logistic()), CHAOS, observed, steps=12, origins=600) < reference - 0.4
    assert score(build(name, **params), CHAOS, observed, steps=12, origins=600) > reference - 0.15


@pytest.mark.parametrize(
    ("name", "at_least"),
    [("analogue", 9), ("sklearn", 9), ("local-linear", 17), ("esn", 17), ("ekf", 44)],
)
def test_what_is_learnt_on_one_orbit_holds_on_another(name, at_least):
    forecaster = fitted(build(name), CHAOS[:5000])
    other = orbit(logistic(), "0.77", length=1000)
    assert mean_horizon(forecaster, other, steps=60, origins=30) > at_least


def test_analogue_says_what_followed_the_nearest_context():
    history = np.array([[0.123]])
    nearest = abs(CHAOS[:400] - history).argmin()
    forecast = fitted(build("analogue", lags=1), CHAOS[:500]).predict(history, 5)
    np.testing.assert_allclose(forecast, CHAOS[nearest + 1 : nearest + 6])


@pytest.mark.parametrize("name", ["analogue", "local-linear", "sklearn"])
def test_neighbours_find_that_fibonacci_needs_two_lags(name):
    assert score(build(name), fibonacci_mod(1000), origins=3) == 80


@pytest.mark.parametrize(
    ("name", "flow", "interval"), [("esn", lorenz, 0.05), ("kernel", rucklidge, 0.25)]
)
def test_on_a_measured_flow_a_model_is_well_ahead_of_analogues(name, flow, interval):
    series = measured(flow, interval, length=4000)
    analogue, model = (
        score(build(each), series, steps=150, origins=50) for each in ("analogue", name)
    )
    assert model > 1.25 * analogue > 25


@pytest.mark.parametrize("estimator", ["LinearRegression", "MultiTaskElasticNet"])
def test_sklearn_gets_an_embedding_that_suits_a_smooth_model(estimator):
    params = {"alpha": 1e-7} if estimator == "MultiTaskElasticNet" else {}
    assert score(build("sklearn", estimator=estimator, params=params), sine(500), origins=3) == 80


def test_sklearn_passes_parameters_on():
    params = {"strategy": "quantile", "quantile": 1.0}
    forecaster = fitted(build("sklearn", estimator="DummyRegressor", params=params), CHAOS[:99])
    assert forecaster.predict(CHAOS, 1) == pytest.approx(CHAOS[:99].max())


def test_sklearn_leaves_the_rng_alone_unless_the_regressor_draws():
    rng = np.random.default_rng(0)
    build("sklearn", estimator="Ridge").fit(CHAOS[:99], Context(rng))
    assert rng.random() == np.random.default_rng(0).random()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"estimator": "RandomForest"}, "did you mean 'RandomForestRegressor'"),
        ({"estimator": "SVC"}, "unknown scikit-learn regressor"),
        ({"estimator": "Ridge", "params": {"alfa": 1}}, "alfa"),
        ({"estimator": "Ridge", "params": {"alpha": -1}}, "alpha"),
    ],
)
def test_sklearn_refuses_bad_parameters_at_once(params, message):
    with pytest.raises(InputError, match=message):
        build("sklearn", **params)
