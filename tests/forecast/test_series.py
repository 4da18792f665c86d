import json
import tomllib
from fractions import Fraction
from importlib.resources import files

import mpmath
import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import plain
import retrobench
from retrobench_plugins.series.flow import INDEX

STORED = json.loads(INDEX.read_text("utf-8"))["flows"]


def series(name, seed=0, **parameters):
    return retrobench.series_from(
        retrobench.plugin("series", name, **parameters), np.random.default_rng(seed)
    )


def test_the_notes_series():
    assert series("sine", length=999).values[:, 0] == pytest.approx(
        np.sin(0.08 * np.pi * np.arange(999)), abs=1e-12
    )
    assert series("fibonacci-mod").values[:14, 0].tolist() == [
        0,
        1,
        1,
        2,
        3,
        5,
        8,
        13,
        21,
        34,
        55,
        89,
        31,
        7,
    ]
    with mpmath.workdps(2100):
        digits = [int(digit) for digit in str(+mpmath.pi).replace(".", "")]
    assert series("pi-digits", length=2000).values[:, 0].tolist() == digits[:2000]
    coded = series("symbols", series={"use": "orbit", "start": 0.2, "length": 20})
    assert "".join("TH"[int(symbol)] for symbol in coded.values[:, 0]) == "THHTHHHTTHTHHTTTTTTH"
    assert (coded.alphabet, coded.dynamics) == ((0, 1), None)


@pytest.mark.parametrize(
    ("map", "parameters", "start"),
    [
        ("logistic", {}, "0.2"),
        ("logistic", {"mu": "3.9"}, "0.2"),
        ("skew-tent", {"peak": "0.3"}, "0.2"),
        ("beta", {"beta": "7.5"}, "1/3"),
    ],
)
def test_an_orbit_is_the_true_orbit(map, parameters, start):
    with mpmath.workprec(5000):
        f, expected = plain.MAPS[map](**parameters), []
        x = f.number(start)
        for _ in range(1500):
            expected.append(float(x))
            x = f.step(x)
    assert (
        series("orbit", map={"use": map} | parameters, start=start, length=1500)
        .values[:, 0]
        .tolist()
        == expected
    )


@pytest.mark.parametrize("length", [300, 3000])
def test_a_shift_does_not_fall_to_zero(length):
    with mpmath.workprec(10_000):
        expected = [float(mpmath.frac(mpmath.pi / 7 * 8**t)) for t in range(length)]
    assert (
        series("orbit", map="beta(beta=8)", start="pi/7", length=length).values[:, 0].tolist()
        == expected
    )


def test_henon_has_two_columns_or_one():
    x, y = Fraction(0), Fraction(0)
    for _ in range(12):
        x, y = 1 - Fraction(7, 5) * x * x + y, Fraction(3, 10) * x
    assert series("henon", length=1, skip=12).values.tolist() == [[float(x), float(y)]]
    one = series("henon", length=50, column=1)
    assert (one.values.shape, one.dynamics) == ((50, 1), None)


def test_an_orbit_that_is_periodic_or_escapes_is_said_to_be_so():
    assert "period 2 from sample 1" in series("orbit", map="tent", start=0.2, length=100).notes[0]
    assert "period 4" in series("orbit", map="logistic(mu=3.5)", length=1000).notes[0]
    assert not series("orbit", map="tent", length=1000).notes
    for map, start in [("julia", "1+1j"), ("henon", [1.9, 0.9])]:
        with pytest.raises(retrobench.InputError, match="escapes"):
            series("orbit", map=map, start=start)


def test_an_orbit_too_long_to_compute_is_refused():
    with pytest.raises(retrobench.InputError, match="at most 100,000 points"):
        series("orbit", map="logistic(mu=3.9)", length=1_000_000)


def test_an_exponent_may_be_stated_and_is_kept_by_its_symbols():
    assert series("henon", length=50, column=0, lyapunov=0.42).lyapunov == 0.42
    coded = {"use": "orbit", "length": 50, "lyapunov": 0.69}
    assert series("symbols", series=coded).lyapunov == 0.69
    assert series("symbols", series=coded, lyapunov=0.5).lyapunov == 0.5


@pytest.mark.parametrize("system", STORED)
def test_a_stored_flow_is_standardized_and_long_enough_for_the_suite(system):
    flow = series("flow", system=system)
    assert flow.values.mean(axis=0) == pytest.approx(0, abs=1e-12)
    assert flow.values.std(axis=0) == pytest.approx(1)
    assert (len(flow.values) - 2680) * flow.lyapunov >= 110
    assert (series("flow", system=system, column=1).values == flow.values[:, [1]]).all()


def test_a_stored_exponent_is_that_of_the_stored_trajectory():
    """The product of the Jacobians of a polynomial map, fitted to the samples, gives it again."""
    flow = series("flow", system="BurkeShaw")
    model = make_pipeline(PolynomialFeatures(6), LinearRegression())
    step = model.fit(flow.values[:-1], flow.values[1:]).predict
    slopes = np.dstack([step(flow.values + h) - step(flow.values - h) for h in 1e-4 * np.eye(3)])
    vector, stretching = np.ones(3), 0
    for slope in slopes / 2e-4:
        vector = slope @ (vector / np.linalg.norm(vector))
        stretching += np.log(np.linalg.norm(vector))
    assert stretching / len(slopes) == pytest.approx(flow.lyapunov, rel=0.05)


def test_the_suite_flows_names_every_stored_flow():
    suite = tomllib.loads(files("retrobench_suites").joinpath("flows.toml").read_text("utf-8"))
    assert [case["series"]["sweep"]["system"] for case in suite["cases"]] == [sorted(STORED)] * 2


def test_a_flow_that_is_not_stored_is_refused_with_the_list():
    with pytest.raises(retrobench.InputError, match=r"Chua, Dadras.*`dysts`"):
        series("flow", system="Lorenz")
