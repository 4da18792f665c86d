"""Series with known answers, and a plain driver that shares no code with the harness."""

from functools import cache
from pkgutil import resolve_name

import gmpy2
import numpy as np

import retrobench
from retrobench import Context
from retrobench_plugins import retrobench_forecasters

FORECASTERS = retrobench_forecasters()
del FORECASTERS["chronos"]  # it downloads a model, and has tests/pretrained
TRAIN = 0.67
TOLERANCE = 0.1


def build(name, **params):
    return resolve_name(FORECASTERS[name])(**params)


def fitted(forecaster, train, seed=0, alphabet=None):
    forecaster.fit(train.copy(), Context(np.random.default_rng(seed), alphabet))
    return forecaster


def origins_of(series, steps, count):
    return np.linspace(round(TRAIN * len(series)), len(series) - steps, count).astype(int)


def training(series):
    return series[: round(TRAIN * len(series))]


def mean_horizon(forecaster, clean, observed=None, steps=80, origins=200):
    """Steps before a fitted forecaster's first error above a tenth of the training range."""
    observed = clean if observed is None else observed
    limit = TOLERANCE * np.ptp(training(clean), axis=0)
    horizons = []
    for origin in origins_of(clean, steps, origins):
        errors = abs(forecaster.predict(observed[:origin].copy(), steps) - clean[origin:][:steps])
        horizons.append(np.cumprod((errors <= limit).all(axis=1)).sum())
    return float(np.mean(horizons))


def score(forecaster, clean, observed=None, seed=0, **protocol):
    """Fits on the training part, and gives the mean horizon on the rest."""
    fitted(forecaster, training(clean if observed is None else observed), seed)
    return mean_horizon(forecaster, clean, observed, **protocol)


def symbol_accuracy(forecaster, symbols, origins):
    """How often a fitted forecaster's next value is nearest to the right symbol."""
    alphabet = np.unique(symbols)
    return np.mean(
        [
            alphabet[abs(alphabet - forecaster.predict(symbols[:origin], 1)[0]).argmin()]
            == symbols[origin, 0]
            for origin in origins
        ]
    )


def flow(system, column=None, length=None):
    """A stored flow, and its Lyapunov time in samples."""
    series = retrobench.plugin("series", "flow", system=system, column=column).generate(None)
    return series.values[:length], 1 / series.lyapunov


def noisy(series, sigma, seed):
    return series + np.random.default_rng(seed).normal(0, sigma, series.shape)


@cache
def logistic(mu="4"):
    exact = gmpy2.mpq(mu)
    return lambda x: (exact * x * (1 - x),)


def henon(x, y):
    return 1 - gmpy2.mpq("1.4") * x * x + y, gmpy2.mpq("0.3") * x


def iterate(step, start, length, bits):
    with gmpy2.context(precision=bits):
        state, rows = [gmpy2.mpfr(value) for value in start], []
        for _ in range(length):
            rows.append([float(value) for value in state])
            state = step(*state)
    return np.array(rows)


@cache
def orbit(step, *start, length=10_000):
    """The true orbit, rounded to float64, of a map that loses under 1.25 bits a step."""
    return iterate(step, start, length, bits=length + length // 4 + 128)


class TrueMap:
    """The reference without noise: the true map, run exactly from the last observation."""

    def __init__(self, step):
        self.step = step

    def fit(self, train, context):
        pass

    def predict(self, history, steps):
        return iterate(self.step, history[-1], steps + 1, bits=2 * steps + 128)[1:]


class TrueLogisticFilter(TrueMap):
    """The reference with noise: an EKF that knows the logistic map at μ = 4, and the noise."""

    def __init__(self, sigma):
        super().__init__(logistic())
        self.noise = sigma**2

    def predict(self, history, steps):
        first, *others = history[-50:, 0]
        x, variance = first, self.noise
        for observation in others:
            x, variance = 4 * x * (1 - x), (4 - 8 * x) ** 2 * variance + 1e-4 * self.noise
            gain = variance / (variance + self.noise)
            x, variance = min(max(x + gain * (observation - x), 0), 1), (1 - gain) * variance
        return super().predict([[x]], steps)


def sine(length):
    return np.sin(2 * np.pi * (np.arange(length) % 25) / 25)[:, None]


def fibonacci_mod(length):
    return np.array([[float(gmpy2.fib(n) % 113)] for n in range(length)])
