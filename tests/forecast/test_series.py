from fractions import Fraction

import mpmath
import numpy as np
import pytest

import plain
import retrobench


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
