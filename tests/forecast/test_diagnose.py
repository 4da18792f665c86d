import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

import retrobench
from known_series import not_chaotic


def findings(*arguments, **options):
    return {
        each["quantity"]: each["value"]
        for each in retrobench.diagnose(*arguments, **options).records()
    }


@pytest.mark.parametrize(
    ("series", "period"), [("sine", 25), ("fibonacci-mod", 76), ("pi-digits", None)]
)
def test_periods(series, period):
    found = findings(series)
    assert (found["period"], found["autocorrelation peak"]) == (period, period)
    assert found["symbols look random"] == (period is None)


def test_the_logistic_map_from_the_command_line(cli):
    done = cli("diagnose", "logistic", "--format", "json", "--plot", "d.svg")
    found = {each["quantity"]: each["value"] for each in json.loads(done.stdout)}
    assert found["Lyapunov exponents"] == pytest.approx([0.693], abs=5e-4)
    assert [found[f"steps from {gap} to an error of 0.1"] for gap in ("1e-3", "1e-12")] == [7, 37]
    assert "Return map" in Path("d.svg").read_text("utf-8")


def test_henon_has_two_exponents_that_sum_to_its_contraction():
    exponents = retrobench.diagnose("henon").exponents
    assert exponents[0] == pytest.approx(0.419, abs=0.01)
    assert sum(exponents) == pytest.approx(np.log(0.3))


def test_the_largest_exponent_from_a_file_alone(write):
    orbit = (
        retrobench.plugin("series", "orbit", start=0.37, length=5000).generate(None).values[:, 0]
    )
    write("run (2).csv", "t,x\n" + "".join(f"{t},{x:.6f}\n" for t, x in enumerate(orbit)))
    assert retrobench.diagnose("run (2).csv", column="x").exponents == pytest.approx(
        [0.693], abs=0.03
    )
    assert retrobench.diagnose("henon(column=0)").exponents == pytest.approx([0.419], abs=0.03)


def test_the_largest_exponent_of_a_sampled_flow():
    def lorenz(t, s):
        return [10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]]

    x = solve_ivp(lorenz, (0, 420), [1, 1, 20], t_eval=np.arange(20, 420, 0.04), rtol=1e-7).y[0]
    assert retrobench.diagnose(x).exponents[0] / 0.04 == pytest.approx(0.906, rel=0.25)


def test_noise_has_no_exponent_and_a_noisy_cycle_shows_in_the_autocorrelation():
    noise = np.random.default_rng(0).normal(size=4000)
    assert retrobench.diagnose(noise).exponents == []
    found = findings(np.sin(np.arange(4000) * np.pi / 20) + 0.1 * noise)
    assert (found["period"], found["autocorrelation peak"], found["strongest frequency"]) == (
        None,
        40,
        0.025,
    )


def test_a_constant_series_and_one_too_short():
    assert retrobench.diagnose(np.ones(100)).period == 1
    with pytest.raises(retrobench.InputError, match="at least 64"):
        retrobench.diagnose([1, 2, 3])


def henon(length=600):
    return retrobench.plugin("series", "henon", length=length).generate(None).values[:, :1]


def test_a_constant_series_has_no_frequency():
    assert set(findings(np.full(100, 0.1))) == {"samples", "period", "Lyapunov exponents"}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: np.c_[np.full(len(x), 1e13), x],
        lambda x: np.r_[x, np.zeros((400, 1))],
        lambda x: np.r_[np.zeros((400, 1)), x] * 1e-200,
        lambda x: pd.Series(x[:, 0], pd.date_range("2020", periods=len(x)))[::-1],
        lambda x: x + np.random.default_rng(0).normal(0, 0.01, x.shape),
    ],
    ids=["constant column", "trailing zeros", "leading zeros", "newest first", "noise"],
)
def test_chaos_is_still_found(spoil):
    found = retrobench.diagnose(spoil(henon()))
    assert (found.period, found.chaotic) == (None, True)
    assert abs(found.exponents[0] - 0.419) < found.uncertainty < 0.15


def test_a_series_that_settles_has_period_one():
    assert retrobench.diagnose(1 + (-0.7) ** np.arange(400)).period == 1


def test_column_is_honoured_for_arrays():
    both = np.c_[np.random.default_rng(0).random(300), henon(300)]
    assert [retrobench.diagnose(both, column=column).chaotic for column in (0, 1)] == [False, True]
    with pytest.raises(retrobench.InputError, match="`column` is for a data file"):
        retrobench.diagnose("sine", column=0)


def test_a_flow_that_is_sampled_very_finely():
    def lorenz(t, s):
        return [10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]]

    times = np.arange(20, 120, 0.001)
    x = solve_ivp(lorenz, (0, 120), [1, 1, 20], "DOP853", times, rtol=1e-8).y[0]
    assert retrobench.diagnose(x).exponents[0] / 0.001 == pytest.approx(0.906, rel=0.2)


def test_a_coordinate_that_is_flat_between_spikes():
    def rossler(t, s):
        return [-s[1] - s[2], s[0] + 0.2 * s[1], 0.2 + s[2] * (s[0] - 5.7)]

    z = solve_ivp(rossler, (0, 900), [1, 1, 0], "DOP853", np.arange(100, 900, 0.2), rtol=1e-8).y[2]
    assert retrobench.diagnose(z).exponents[0] / 0.2 == pytest.approx(0.0714, rel=0.3)


def test_the_cut_in_a_map_does_not_inflate_its_exponent():
    orbit = list(itertools.accumulate(range(400), lambda x, _: 2.7 * x % 1, initial=0.3))
    assert retrobench.diagnose(orbit).exponents == pytest.approx([np.log(2.7)], rel=0.03)


def test_no_evidence_of_chaos_where_there_is_none():
    for known in not_chaotic("development", each=1, seed=7):
        found = retrobench.diagnose(known.values[:700], missing="none")
        assert (known.kind, found.exponents) == (known.kind, [])
        assert "no evidence of chaos" in found.render("csv")
        assert "Lyapunov time" not in found.render("csv")


def test_reading_options_on_the_command_line_and_the_name_once(cli, write):
    write("run.csv", "0\n" + "".join(f"{x:.5f}\n" for x in np.random.default_rng(0).random(99)))
    refusal = cli("diagnose", "run.csv", status=2).stderr
    assert refusal.count("run.csv") == 1
    assert "(--header)" in refusal
    taken = cli("diagnose", "run.csv", "--header").stderr
    assert taken == "retrobench: run.csv: took 99 samples of column '0', lines 2 to 100\n"
