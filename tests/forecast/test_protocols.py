import gc

import numpy as np
import pytest
from scipy import stats

import retrobench
from forecasters import driving
from support import mean, overall, rows_of, run

LOGISTIC = {"use": "orbit", "map": "logistic", "start": 0.2, "length": 3000}


class Ramp:
    """0, 1, 2, …, so that a value tells its time."""

    def __init__(self, length: int = 303, columns: int = 1):
        self.shape = length, columns

    def generate(self, rng):
        return np.arange(self.shape[0])[:, None] * 10.0 ** np.arange(self.shape[1])


def ramp_on(history, steps):
    return history[-1] + (history[-1] - history[-2]) * np.arange(1, steps + 1)[:, None]


def spoilt(label, step, by, column=0):
    def predict(history, steps):
        forecast = ramp_on(history, steps)
        forecast[step : step + 1, column] += by
        return forecast

    return {"use": predict, "label": label}


def test_the_horizon_counts_the_steps_before_the_first_error():
    methods = [
        spoilt("inside", 3, 9.9),
        spoilt("outside", 3, 10.1),
        spoilt("first", 0, 50),
        spoilt("nan", 5, np.nan),
        spoilt("wide column", 2, 99, column=1),
        {"use": lambda history, steps: history[-steps - 1 :], "label": "wrong shape"},
    ]
    results = run(methods, series={"use": Ramp, "columns": 2}, train=101, steps=10, origins=7)
    assert [row["horizon"] for row in results.rows[:6]] == [10, 3, 0, 5, 10, 0]
    assert {row["method"] for row in results.failures} == {"wrong shape"}
    assert [row.origin for row in results.problems] == [101, 133, 165, 197, 229, 261, 293]
    board = overall(retrobench.leaderboard(results, metric="horizon,tracked,train_rmse"))
    assert (board["inside"]["horizon_at_least"], board["outside"]["horizon_at_least"]) == (
        True,
        False,
    )
    assert board["outside"]["tracked"] == pytest.approx(0.9)
    assert board["first"]["rmse"] == board["first"]["train_rmse"] == pytest.approx(0.5 / np.sqrt(2))
    assert (board["wrong shape"]["rmse"], board["wrong shape"]["tracked"]) == (np.inf, 0)


def test_a_forecaster_that_hunts_for_the_future_finds_none():
    class Hunter:
        def fit(self, train, context):
            self.latest, self.kept = 0, []
            assert set(vars(context)) == {"rng", "alphabet"}
            self.search([train, context], train[-1, 0])
            train[:] = -1

        def predict(self, history, steps):
            assert history[-1, 0] == len(history) - 1 >= self.latest
            self.latest = history[-1, 0]
            self.search([history], self.latest)
            for earlier in self.kept:  # rewriting old forecasts, now that the truth is known
                earlier[:] = earlier[0] + 1000 + np.arange(len(earlier))[:, None]
            self.kept.append(ramp_on(history, steps) - 1000)
            history[:] = -1
            return self.kept[-1]

        def search(self, things, latest):
            for thing in things:
                if isinstance(thing, np.ndarray):
                    assert thing.base is None
                    assert thing.max() <= latest
                elif isinstance(thing, retrobench.Context | dict | tuple | list):
                    self.search(gc.get_referents(thing), latest)

    assert mean(run([Hunter], series=Ramp, steps=5, origins=30), "Hunter", "horizon") == 0


def test_noise_is_on_the_observations_and_errors_are_against_the_clean_series():
    class Flat:
        def generate(self, rng):
            return np.r_[0, np.ones(4999)]

    def one(history, steps):
        return np.ones(steps)

    results = run(["persistence", one], series=Flat, noise=0.3, steps=1, origins=1500)
    board = overall(retrobench.leaderboard(results))
    assert (board["persistence"]["rmse"], board["one"]["rmse"]) == (pytest.approx(0.3, rel=0.07), 0)


def test_the_reference_and_the_lyapunov_time():
    results = run(["mean"], series=LOGISTIC, noise=[0, 0.01])
    clean, noisy = (
        overall(retrobench.leaderboard(results, where={"noise": s}))["reference"] for s in (0, 0.01)
    )
    assert clean["horizon"] == pytest.approx(53, abs=1)
    assert clean["lyapunov_times"] == pytest.approx(clean["horizon"] * np.log(2), rel=0.01)
    assert noisy["horizon"] == pytest.approx(4.0, abs=0.4)


def test_the_harness_scores_as_a_plain_driver_does():
    series = driving.orbit(driving.logistic(), "0.2", length=3000)
    results = run(["local-linear"], series=LOGISTIC, origins=92)
    assert mean(results, "local-linear", "horizon") == pytest.approx(
        driving.score(driving.build("local-linear"), series, origins=92)
    )
    assert mean(results, "local-linear", "reference") == pytest.approx(
        driving.score(driving.TrueMap(driving.logistic()), series, origins=92)
    )


def test_tracking_corrects_every_k_steps():
    results = run(["analogue"], series=LOGISTIC, correct_every=[3, 20], origins=40)
    assert np.diff([row.origin for row in results.problems[:40]]).tolist() == [3] * 39
    shares = [
        overall(
            retrobench.leaderboard(
                results, metric="tracked", where={"protocol": f"tracking(every={k})"}
            )
        )["analogue"]["tracked"]
        for k in (3, 20)
    ]
    assert shares[0] > 0.99 > 0.75 > shares[1]


def test_training_on_one_start_and_testing_on_others():
    others = [LOGISTIC | {"start": 0.31}, LOGISTIC | {"map": "logistic(mu=3.7)"}]
    results = run(["polynomial"], series=LOGISTIC, test=others, origins=20)
    same_map, other_map = (
        np.mean([results.rows[i]["horizon"] for i in cell]) for cell in results.cells.values()
    )
    assert same_map > 45 > 5 > other_map


def test_repeats_have_their_own_random_numbers():
    class Lucky:
        def fit(self, train, context):
            self.right = context.rng.integers(50)

        def predict(self, history, steps):
            return ramp_on(history, steps) + 99 * (np.arange(steps) >= self.right)[:, None]

    results = run([Lucky], series=Ramp, steps=50, origins=10, repeats=12)
    luck = [row["horizon"] for row in results.rows if row["origin"] == results.rows[0]["origin"]]
    assert len(set(luck)) > 6
    assert len({problem.problem for problem in results.problems}) == 120


def test_symbols_are_scored_by_the_first_wrong_one():
    coded = {"use": "symbols", "series": {"use": "sine", "length": 500}, "thresholds": [-0.5, 0.5]}
    results = run(["analogue(lags=12)", "persistence"], series=coded, steps=30, origins=125)
    board = overall(retrobench.leaderboard(results))
    assert board["analogue(lags=12)"]["horizon"] == 30
    assert board["persistence"]["accuracy"] == pytest.approx(21 / 25, abs=0.05)
    assert board["chance"]["accuracy"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("series", "symbols"),
    [
        ({"use": "symbols", "series": {"use": "orbit", "length": 1500}}, 2),
        ({"use": "pi-digits", "length": 1500, "symbols": True}, 10),
    ],
)
def test_every_forecaster_is_at_chance_on_the_controls(series, symbols):
    names = [record["name"] for record in retrobench.catalogue("forecasters").records()]
    names.remove("chronos")  # It downloads a model, and is tested in tests/pretrained.
    results = run(names, series=series, steps=1, origins=400)
    low, high = stats.binom.interval(0.999, 400, 1 / symbols)
    for name in names:
        assert low <= 400 * mean(results, name, "correct") <= high, name
    assert {"method", "series", "noise", "origin", "horizon", "status", "seconds"} <= rows_of(
        results, "mean"
    )[0].keys()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"series": {"use": "sine", "length": 40}}, "too short for the split"),
        ({"series": {"use": "sine", "length": 200}}, "too short for the split"),
        ({"series": "sine", "train": 20_000}, "too short for the split"),
        ({"series": "sine", "origins": 5000}, "need 5079"),
        ({"series": "sine", "train": 1.5}, "a share under 1 or a number of samples"),
        ({"series": "sine", "test": {"use": "henon", "length": 999}}, "lacks the columns"),
        ({"series": "pi-digits(symbols=true)", "noise": 0.1}, "cannot take Gaussian noise"),
        ({"series": "sine", "step": 3}, "did you mean 'steps'"),
        ({"series": lambda rng: [1, np.nan]}, "sample 1 is not a finite number"),
    ],
)
def test_a_case_that_cannot_be_run_is_refused(keys, message):
    with pytest.raises(retrobench.InputError, match=message):
        run(["mean"], **keys)
