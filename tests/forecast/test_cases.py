import numpy as np
import pytest

import retrobench
from support import mean, run


def clock(rng):
    """0, 1, 2, …, so that a value tells its time."""
    return np.arange(600.0)


def stating(exponent):
    def flow(rng):
        return retrobench.Series(np.sin(np.arange(900) / 3), lyapunov=exponent)

    return {"use": flow, "label": f"flow {exponent}"}


def test_steps_in_lyapunov_times_follow_the_exponent_of_each_series():
    series = [stating(0.05), stating(0.3), {"use": "orbit", "start": 0.2, "length": 900}]
    results = run(["mean"], series=series, steps={"lyapunov_times": 6}, origins=1)
    assert [problem.steps for problem in results.problems] == [120, 20, 9]
    assert [problem.lyapunov for problem in results.problems] == pytest.approx(
        [0.05, 0.3, np.log(2)], rel=0.01
    )
    assert {problem.protocol for problem in results.problems} == {"closed-loop(lyapunov_times=6)"}


def test_a_case_may_state_the_exponent_of_any_series():
    results = run(
        ["mean"], series=[clock, stating(0.3)], lyapunov=0.1, steps={"lyapunov_times": 2}, origins=1
    )
    assert [(problem.steps, problem.lyapunov) for problem in results.problems] == [(20, 0.1)] * 2


def test_training_parts_of_several_lengths_end_together_and_share_origins_and_tolerance():
    class Witness:
        def fit(self, train, context):
            assert train[-1, 0] == 399
            self.first = train[0, 0]

        def predict(self, history, steps):
            assert history[0, 0] == self.first
            return history[-1] + np.arange(1, steps + 1) + self.first / 10

    results = run([Witness], series=clock, train=[100, 400], origins=5, steps=3)
    short, long = ([results.rows[i] for i in cell] for cell in results.cells.values())
    assert [row["origin"] for row in short] == [row["origin"] for row in long]
    assert [short[0]["error"], short[0]["train_error"]] == pytest.approx([30 / 399] * 2)
    assert long[0]["error"] == 0
    alone = run([Witness], series=clock, train=400, origins=5, steps=3)
    assert [row["problem"] for row in long] == [row["problem"] for row in alone.rows]


def test_context_limits_the_history_but_not_the_training_part():
    class Counter:
        def fit(self, train, context):
            assert len(train) == 402

        def predict(self, history, steps):
            assert history.base is None
            ahead = np.arange(1, steps + 1)
            return np.where(ahead <= len(history), history[-1] + ahead, np.nan)

    results = run([Counter], series=clock, context=[20, 50], origins=3)
    assert [row["horizon"] for row in results.rows] == [20] * 3 + [50] * 3
    assert next(iter(results.cells)) == "clock closed-loop(context=20)"


def test_scores_do_not_depend_on_the_units():
    def scaled(factor):
        return run(["persistence"], series=lambda rng: factor * np.sin(np.arange(600) / 40))

    assert mean(scaled(1), "persistence", "horizon") == mean(scaled(1e-9), "persistence", "horizon")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"series": lambda rng: np.r_[np.ones(500), np.arange(200)]}, "is 1 throughout its 469"),
        ({"series": lambda rng: np.c_[np.arange(600), np.zeros(600)]}, "column 1 of .* no range"),
        ({"series": "sine", "steps": {"lyapunov_times": 3}}, "no known positive exponent"),
        ({"series": "sine", "steps": {"lyapunov_time": 3}}, "did you mean 'lyapunov_times'"),
        ({"series": "sine", "steps": {"lyapunov_times": 3}, "lyapunov": 1e-9}, "at most 10,000"),
        ({"series": "sine", "steps": 0}, "steps: .*greater than or equal to 1"),
        ({"series": "sine", "context": 3}, "context: .*greater than or equal to 16"),
        ({"series": "sine", "train": [100, 100]}, "repeats a problem"),
    ],
)
def test_a_case_that_has_no_meaning_is_refused(keys, message):
    with pytest.raises(retrobench.InputError, match=message):
        run(["mean"], **keys)
