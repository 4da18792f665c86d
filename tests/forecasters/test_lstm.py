import jax
import numpy as np
import pytest
from scipy.special import expit

from forecasters.driving import build, fitted, logistic, orbit, score, symbol_accuracy
from retrobench import Context, InputError
from retrobench_plugins.forecasters._lstm_network import Architecture
from retrobench_plugins.forecasters._optimizers import levenberg_marquardt

pytestmark = pytest.mark.filterwarnings("error")

CHAOS = orbit(logistic(), "0.2")


def test_the_default_doubles_the_horizon_of_the_notes():
    assert score(build("lstm"), CHAOS, steps=40, origins=50) >= 15.4
    assert not jax.config.jax_enable_x64


def test_the_network_follows_the_textbook_equations():
    architecture = Architecture(1, 3, (2,), (), 1, "tanh", ())
    weights = architecture.initial_weights(np.random.default_rng(0))
    [(matrices, biases)], [(readout, _)] = weights
    ends = []
    for matrix, bias, samples in zip(matrices, biases, ([1, -2, 3], [3, -2, 1]), strict=True):
        h = c = np.zeros(2)
        for x in samples:
            i, f, g, o = (x * matrix[0] + h @ matrix[1:] + bias).reshape(4, 2)
            c = expit(f) * c + expit(i) * np.tanh(g)
            h = expit(o) * np.tanh(c)
        ends.extend(h)
    output = architecture.apply(weights, np.array([1.0, -2, 3]))
    np.testing.assert_allclose(output, ends @ readout, rtol=1e-4)


def test_dropout_is_unbiased_and_only_for_training():
    architecture = Architecture(1, 1, (2,), (8,), 1, "tanh", (0.5,))
    weights = architecture.initial_weights(np.random.default_rng(0))
    keys = jax.random.split(jax.random.key(0), 4000)
    dropped = jax.jit(jax.vmap(lambda key: architecture.apply(weights, np.ones(1), key)))(keys)
    plain = jax.jit(architecture.apply)(weights, np.ones(1))
    assert 0 < abs(dropped.mean() - plain) < 4 * dropped.std() / np.sqrt(4000)


@pytest.mark.parametrize("rows", [3, 12])
def test_levenberg_marquardt_solves_least_squares(rows):
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(size=(rows, 5)), rng.normal(size=rows)
    with jax.enable_x64():
        *_, found = levenberg_marquardt(lambda w, x: w @ x, np.zeros(5), inputs, targets, 30)
    np.testing.assert_allclose(found, np.linalg.lstsq(inputs, targets)[0], atol=1e-6)


def test_adam_with_dropout_learns_the_map():
    lstm = build("lstm", dropout=(0.05, 0.01), iterations=2000)
    assert score(lstm, CHAOS[:2000], steps=20, origins=50) > 3


def test_the_classifier_learns_symbols_that_need_two_lags():
    symbols = np.tile([2.0, 2, 5, 2, 9, 5, 5, 9, 9], 40)[:, None]
    lstm = build("lstm", output="classifier", lags=2, iterations=600)
    fitted(lstm, symbols[:200], alphabet=(2.0, 5.0, 7.0, 9.0))
    assert symbol_accuracy(lstm, symbols, range(200, 216)) == 1
    np.testing.assert_allclose(lstm.predict(symbols[:200], 20), symbols[200:220])


def test_the_classifier_applies_to_symbols_alone():
    rng, classifier = np.random.default_rng(0), build("lstm", output="classifier")
    assert classifier.applies(Context(rng, (0.0, 1.0)))
    assert not classifier.applies(Context(rng))
    assert build("lstm").applies(Context(rng))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"dropout": (0.1,)}, "one rate for each of the 2 dense layers"),
        ({"output": "classifier", "optimizer": "levenberg-marquardt"}, "only a regressor"),
    ],
)
def test_parameters_that_contradict_each_other(params, message):
    with pytest.raises(InputError, match=message):
        build("lstm", **params)
