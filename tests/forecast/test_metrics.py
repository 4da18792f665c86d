import math
import subprocess
import sys

import numpy as np
import pytest
from scipy import integrate, signal, stats
from scipy.spatial import distance

import retrobench
from retrobench import Background
from retrobench._tracks.forecast.records import Scale
from simulated import forecasts
from support import overall, run

RNG = np.random.default_rng(0)
TRAIN, TRUTH = RNG.normal([5, -40], [1, 30], (2, 300, 2))
FORECAST = TRUTH + np.linspace(0, 1.5, 300)[:, None] * RNG.normal(1, 1, (300, 2)) * [1, 30]
SINE = {"use": "sine", "length": 600}


def measured(name, forecast=FORECAST, truth=TRUTH, train=TRAIN, **parameters):
    metric = retrobench.plugin("metric", name, **parameters)
    with np.errstate(all="ignore"):
        return metric.measure(forecast, truth, Background(train, len(truth), 0.25))


def test_smape_is_the_mean_canberra_distance_in_percent():
    expected = 200 * distance.canberra(FORECAST.ravel(), TRUTH.ravel()) / TRUTH.size
    assert measured("smape") == pytest.approx(expected)
    assert measured("smape", np.c_[[0, np.nan, np.inf, 3]], np.c_[[0, 1, 1, 1]]) == 125


def test_the_valid_time_ends_at_the_first_large_standardized_error():
    errors = [
        distance.seuclidean(*pair, TRAIN.var(axis=0)) for pair in zip(FORECAST, TRUTH, strict=True)
    ]
    steps = next(step for step, error in enumerate(errors) if error / math.sqrt(2) > 0.5)
    assert 10 < steps < 290
    assert (measured("valid-time", unit="steps"), measured("valid-time")) == (steps, steps / 4)


def test_the_divergence_is_that_of_two_kernel_densities_by_quadrature():
    forecast, truth, width = FORECAST[:, :1], TRUTH[:, :1], 0.5 * TRAIN[:, 0].std()
    grid = np.linspace(-5, 20, 2001)
    p, q = (stats.norm.pdf(grid, each, width).mean(axis=0) for each in (truth, forecast))
    expected = integrate.simpson(p * np.log(p / q), x=grid)
    got = measured("kl-divergence", forecast, truth, TRAIN[:, :1], width=0.5, samples=20_000)
    assert got == pytest.approx(expected, rel=0.03)


def test_the_divergence_of_two_points_is_half_their_squared_distance():
    still = np.zeros((9, 2))
    assert measured("kl-divergence", still + TRAIN.std(axis=0) * [1, 2], still) == pytest.approx(
        2.5
    )
    assert measured("kl-divergence", TRUTH[::-1]) == pytest.approx(0, abs=1e-12)


def test_the_hellinger_distance_is_that_of_two_periodograms():
    def roots(values):
        centred = values - TRAIN.mean(axis=0)
        power = signal.periodogram(centred, detrend=False, return_onesided=False, axis=0)[1][:100]
        return np.sqrt(power / power.sum(axis=0))

    expected = np.linalg.norm(roots(FORECAST) - roots(TRUTH), axis=0).mean() / math.sqrt(2)
    assert measured("hellinger") == pytest.approx(expected)
    assert measured("hellinger", FORECAST * np.nan) == 1


@pytest.mark.parametrize("name", ["smape", "valid-time", "kl-divergence", "hellinger"])
def test_the_shipped_metrics_conform_and_ignore_units(name):
    assert not retrobench.check(name).failures
    assert measured(name, FORECAST * 1e3, TRUTH * 1e3, TRAIN * 1e3) == pytest.approx(measured(name))


def offset(history, steps):
    return np.resize(history[-25:], steps) + 0.05


def broken(history, steps):
    raise ValueError("no")


def test_a_strangers_metric_is_stored_and_read_without_its_plugin():
    class Closeness:
        higher_is_better = True

        def measure(self, forecast, truth, background):
            return 1 / (1 + abs(forecast - truth).max())

        def bounds(self, background):
            return 0, 1

    metrics = [Closeness, "valid-time", "valid-time(unit='steps')", "kl-divergence"]
    results = run([broken, "mean", offset], series=SINE, steps=20, metrics=metrics)
    retrobench.save(results, "r.jsonl")
    board = overall(retrobench.leaderboard("r.jsonl", metric="Closeness"))
    assert list(board)[:3] == ["offset", "mean", "broken"]
    assert board["offset"]["Closeness"] == pytest.approx(1 / 1.05)
    assert (board["broken"]["Closeness"], board["broken"]["kl-divergence"]) == (0, np.inf)
    assert "valid-time" not in board["offset"]  # the sine has no exponent
    (duration,) = (key for key in board["offset"] if key.endswith(")"))
    assert (board["offset"][duration], board["offset"][f"{duration}_at_least"]) == (20, True)


@pytest.mark.parametrize("edited", [{}, {"smape": -1.0}, {"smape": 1.0, "other": 1.0}])
def test_a_row_that_lacks_a_metric_or_leaves_its_bounds_is_refused(edited):
    scales = {"smape": Scale(False, 0, 200, False)}
    results = forecasts([[[[3]]]], facts={"scales": scales})
    results.scores[0].metrics = {"smape": 1.0}
    retrobench.save(results, "r.jsonl")
    assert retrobench.load("r.jsonl").scores[0].metrics == {"smape": 1.0}
    results.scores[0].metrics = edited
    retrobench.save(results, "r.jsonl")
    with pytest.raises(retrobench.InputError, match="metric"):
        retrobench.load("r.jsonl")


def test_a_metric_is_part_of_the_cache_key():
    def stored(threshold):
        metric = {"use": "valid-time", "unit": "steps", "threshold": threshold, "label": "valid"}
        results = run(["mean"], series=SINE, metrics=metric, origins=1, options={"cache": True})
        return results.scores[0].metrics["valid"]

    assert stored(0.01) < stored(9) == 80


def test_a_metric_that_cannot_take_nan_gives_the_worst_and_spares_the_method():
    def strict(forecast, truth, background):
        return abs(np.asarray_chkfinite(forecast) - truth).mean()

    def fading(history, steps):
        return np.where(np.arange(steps) < 7, offset(history, steps), np.nan)

    (score,) = run([fading], series=SINE, origins=1, metrics=strict).scores
    assert (score.status, score.horizon, score.metrics) == ("ok", 7, {"strict": None})


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        (lambda forecast, truth, background: 1 / 0, "raised ZeroDivisionError"),
        (lambda forecast, truth, background: forecast, "must return a number"),
        ({"use": "smape", "label": "horizon"}, "two metrics are labelled 'horizon'"),
        (["smape", {"use": "hellinger", "label": "smape"}], "two metrics are labelled 'smape'"),
        ("smap", "did you mean 'smape'"),
    ],
)
def test_a_faulty_metric_is_refused_before_the_run(metrics, message):
    with pytest.raises(retrobench.InputError, match=message):
        run(["mean"], series=SINE, metrics=metrics)


def test_check_finds_a_metric_that_points_the_wrong_way_or_ignores_nan():
    class Backwards:
        def measure(self, forecast, truth, background):
            return -np.nanmean(abs(forecast - truth))

    failed = [finding.check for finding in retrobench.check(Backwards).failures]
    assert failed == ["the truth is best", "NaN does not help"]


def test_a_new_metric_passes_its_own_test():
    folder = retrobench.new("metric", "my-error")
    code = "import runpy; runpy.run_path('tests/test_metric.py')['test_it_conforms']()"
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


def test_saved_forecasts_are_those_that_were_scored():
    options = {"save_forecasts": "f.npz", "cache": True}
    case = {"series": SINE, "steps": 5, "origins": 3, "noise": [0, 0.01]}
    run(["persistence"], options={"cache": True}, **case)
    for _ in range(2):  # The second run replaces the file, and reads the cache.
        results = run(["persistence", broken], options=options, **case)
    with np.load("f.npz") as saved:
        assert (list(saved["methods"]), list(saved["cells"])) == (results.methods, [*results.cells])
        series = retrobench.series_from(retrobench.plugin("series", "sine", length=600), RNG).values
        origins = saved["origins_0"]
        assert (saved["truth_1"] == series[origins[:, None] + np.arange(5)]).all()
        assert (saved["forecasts_0"][0] == series[origins - 1, None]).all()
        assert saved["forecasts_1"].shape == (2, 3, 5, 1)
        assert np.isnan(saved["forecasts_1"][1]).all()


def test_forecasts_replace_no_other_file_and_retrodiction_has_none():
    np.savez("mine.npz", TRUTH)
    with pytest.raises(retrobench.InputError, match="did not write it"):
        run(["mean"], series=SINE, options={"save_forecasts": "mine.npz"})
    with pytest.raises(retrobench.InputError, match="forecast track"):
        run(["random"], map="tent", n=3, starts=[0.1], options={"save_forecasts": "f.npz"})
