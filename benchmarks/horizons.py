"""Measures the figures of docs/forecasters.md.

    python benchmarks/forecasters.py [SECTION ...]

The section `rivals` needs `pip install pysindy reservoirpy`.
"""

import argparse
import sys
import time
import warnings
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import binom
from tabulate import tabulate

from retrobench_plugins.forecasters import FORECASTERS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "forecasters"))
import driving as drive

SEEDS = range(10)
NOISE = 0.01
PI_NETWORK = {"units": (16, 4), "dense": (8, 4, 4), "lags": 6, "delay": 1}


def notes_orbit():
    return drive.orbit(drive.logistic(), "0.2")


class Sindy:
    GRID = tuple(product((2, 3), (1e-6, 0.01, 0.1), (0, 0.05)))

    def __init__(self, degree, threshold, alpha):
        import pysindy

        self.model = pysindy.DiscreteSINDy(
            pysindy.STLSQ(threshold=threshold, alpha=alpha), pysindy.PolynomialLibrary(degree)
        )

    def fit(self, train, context):
        self.model.fit(train, t=1)

    def predict(self, history, steps):
        run = self.model.simulate(history[-1], steps + 1, stop_condition=lambda x: max(abs(x)) > 9)
        return np.pad(run[1:], ((0, steps + 1 - len(run)), (0, 0)), constant_values=np.nan)


class Nvar:
    GRID = tuple(product((1, 2), (2, 3), (0, 1e-14, 1e-8), ("normal", "qr", "svd")))

    def __init__(self, delay, order, ridge, solver):
        from reservoirpy.nodes import NVAR, Ridge

        self.features, self.readout = NVAR(delay, order), Ridge(ridge, solver=solver)

    def fit(self, train, context):
        self.readout.fit(self.features.run(train[:-1]), train[1:], warmup=self.features.delay)

    def predict(self, history, steps):
        forecast = [self.readout(self.features.run(history[-self.features.delay :])[-1])]
        while len(forecast) < steps:
            forecast.append(self.readout(self.features(forecast[-1])))
        return np.array(forecast)


def tuned_horizon(rival, series, steps):
    """The rival's score with the setting that forecasts best within the training part.

    Near the limit a fit's rounding matters, so the rival is given the better test score of the
    fit that won and a refit on the whole training part.
    """
    trials = []
    for setting in rival.GRID:
        try:
            model = rival(*setting)
            trials.append(
                (
                    drive.score(model, drive.training(series), steps=steps, origins=40),
                    setting,
                    model,
                )
            )
        except np.linalg.LinAlgError:  # no ridge on dependent features
            continue
    _, setting, model = max(trials, key=lambda trial: trial[0])
    refitted = drive.score(rival(*setting), series, steps=steps)
    return max(refitted, drive.mean_horizon(model, series, steps=steps))


def rivals():
    """Mean horizon of `polynomial`, its rivals and the reference."""
    for label, step, start, steps in [
        ("logistic from 0.2", drive.logistic(), ["0.2"], 80),
        ("logistic from 0.613", drive.logistic(), ["0.613"], 80),
        ("logistic, mu = 3.9", drive.logistic("3.9"), ["0.2"], 160),
        ("Henon", drive.henon, ["0.1", "0.1"], 160),
    ]:
        series = drive.orbit(step, *start)
        with warnings.catch_warnings(action="ignore"):
            theirs = [tuned_horizon(rival, series, steps) for rival in (Sindy, Nvar)]
        yield {
            "series": label,
            "reference": drive.score(drive.TrueMap(step), series, steps=steps),
            "polynomial": drive.score(drive.build("polynomial"), series, steps=steps),
            "pysindy": theirs[0],
            "NVAR": theirs[1],
        }


def timed(forecaster, clean, observed=None, seed=0, **protocol):
    """The mean horizon, the processor seconds of the fit, and those of the forecasts."""
    start = time.process_time()
    drive.fitted(forecaster, drive.training(clean if observed is None else observed), seed)
    fitted = time.process_time()
    horizon = drive.mean_horizon(forecaster, clean, observed, **protocol)
    return horizon, fitted - start, time.process_time() - fitted


def defaults():
    """Mean horizon of every forecaster with its defaults, and its slowest cell in seconds."""
    cells = {
        "sine": (drive.sine(10_000),),
        "Fibonacci": (drive.fibonacci_mod(10_000),),
        "logistic": (notes_orbit(),),
        "noisy logistic": (notes_orbit(), drive.noisy(notes_orbit(), NOISE, seed=0)),
    }
    for name in FORECASTERS:
        runs = {label: timed(drive.build(name), *cell) for label, cell in cells.items()}
        horizons = {label: run[0] for label, run in runs.items()}
        yield {"forecaster": name, **horizons, "seconds": max(sum(r[1:]) for r in runs.values())}


def lstm():
    """Mean horizon of `lstm` on the logistic series over ten seeds."""
    observed = drive.noisy(notes_orbit(), NOISE, seed=0)
    for label, params, seen in [
        ("defaults", {}, None),
        ("adam", {"optimizer": "adam"}, None),
        ("adam, relu", {"optimizer": "adam", "activation": "relu"}, None),
        ("dropout, with noise", {"dropout": (0.05, 0.01), "lags": 1}, observed),
    ]:
        runs = [timed(drive.build("lstm", **params), notes_orbit(), seen, seed) for seed in SEEDS]
        horizons, seconds, _ = np.transpose(runs)
        yield {
            "variant": label,
            "least": horizons.min(),
            "median": np.median(horizons),
            "most": horizons.max(),
            "longest fit (s)": seconds.max(),
        }


def noise():
    """Mean horizon on the noisy logistic series over ten seeds, and the gap to the reference."""
    draws = [drive.noisy(notes_orbit(), NOISE, seed) for seed in SEEDS]

    def horizons(forecaster):
        return np.array([drive.score(forecaster, notes_orbit(), draw) for draw in draws])

    reference = horizons(drive.TrueLogisticFilter(NOISE))
    for name in ("polynomial", "ekf"):
        gaps = horizons(drive.build(name)) - reference
        yield {
            "forecaster": name,
            "horizon": (reference + gaps).mean(),
            "reference": reference.mean(),
            "mean gap": gaps.mean(),
            "worst gap": gaps.min(),
        }


def halvorsen(_, state):
    after, last = np.roll(state, -1), np.roll(state, -2)
    return -1.4 * state - 4 * after - 4 * last - after**2


def flows():
    """Mean horizon on the first coordinate of a flow, rounded to 8 bits."""
    cells = {
        "Lorenz": drive.measured(drive.lorenz, 0.05, start=(-3, 2, 20)),
        "Rössler": drive.measured(drive.rossler, 0.5, start=(2, -4, 0)),
        "Halvorsen": drive.measured(halvorsen, 0.1, start=(-5, 0, 0)),
    }
    names = ("analogue", "local-linear", "lstm", "ekf", "polynomial", "esn")
    methods = {name: drive.build(name) for name in names}
    methods["esn, 600 units"] = drive.build("esn", units=600)
    for method, model in methods.items():
        horizons = {label: drive.score(model, series, steps=400) for label, series in cells.items()}
        yield {"forecaster": method, **horizons}


def controls():
    """Next-symbol accuracy in percent at 1,000 test origins; a * is outside chance (99.9%)."""
    coin = drive.orbit(drive.logistic(), "0.5772156649015328606065120900824") > 0.5
    cells = {"logistic symbols": coin.astype(float), "pi": drive.pi_digits(10_000)}
    methods = {name: (name, {}) for name in FORECASTERS}
    methods["lstm classifier"] = "lstm", {"output": "classifier"}
    methods["lstm, pi network"] = "lstm", PI_NETWORK
    methods["lstm classifier, pi network"] = "lstm", {**PI_NETWORK, "output": "classifier"}
    for method, (name, params) in methods.items():
        row = {"forecaster": method}
        for label, symbols in cells.items():
            alphabet = tuple(np.unique(symbols))
            model = drive.fitted(drive.build(name, **params), drive.training(symbols), 0, alphabet)
            accuracy = drive.symbol_accuracy(model, symbols, drive.origins_of(symbols, 1, 1000))
            low, high = binom.interval(0.999, 1000, 1 / len(alphabet))
            row[label] = f"{100 * accuracy:.1f}{'' if low <= 1000 * accuracy <= high else '*'}"
        yield row


def million():
    """Seconds for a fit and 200 origins on a million samples of a noisy sine."""
    clean = drive.sine(1_000_000)
    observed = drive.noisy(clean, NOISE, seed=0)
    for name in FORECASTERS:
        horizon, fitting, forecasting = timed(drive.build(name), clean, observed)
        yield {"forecaster": name, "horizon": horizon, "fit": fitting, "forecasts": forecasting}


SECTIONS = {f.__name__: f for f in (defaults, rivals, lstm, noise, flows, controls, million)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"{', '.join(SECTIONS)} (default: all)")
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"unknown section: {', '.join(sorted(unknown))}")
    for name in names:
        table = tabulate(list(SECTIONS[name]()), "keys", "github", floatfmt=".2f")
        print(f"{name}: {SECTIONS[name].__doc__}\n\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
