import json
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import retrobench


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
