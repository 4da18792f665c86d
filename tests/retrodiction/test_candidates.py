"""The fast path against the plain implementation."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, strategies as st

import plain
import retrobench
from retrobench._maps import candidates as views
from support import example


def check(name, parameters, start, n, digits=30, working=150):
    def written(value):
        return f"{value[0]}+({value[1]})*1j" if isinstance(value, tuple) else value

    map = {"use": name} | {key: written(value) for key, value in parameters.items()}
    found = example(map, n, written(start), digits=digits)
    with mpmath.workdps(working):
        f = plain.MAPS[name](**parameters)
        points, index = plain.candidates(f, f.number(start), n, digits)
        assert list(found.candidates.decimal()) == [plain.decimal(x, digits) for x in points]
        assert found.target == index
        if digits < 30:
            return found
        bits = ["".join(map_row) for map_row in found.candidates.bits().astype(str)]
        assert bits == [plain.bits(x) for x in points]
        floats = [[whole / 2**60 for whole in plain.rounded(x, 2**60)] for x in points]
        assert np.abs(found.candidates.values - floats).max() < 1e-12
        some = slice(None, None, len(points) // 50 + 1)
        stretch = np.array(plain.log_stretch(f, points[some], n))
        regular = stretch > -60  # past that, a critical point within the oracle's rounding
        assert found.candidates.log_stretch[some][regular] == pytest.approx(
            stretch[regular], abs=1e-7
        )
    return found


def decimals(low, high, places=3):
    return st.decimals(low, high, places=places).map(str)


unit = decimals(0, "0.999") | st.fractions(0, Fraction(49, 50), max_denominator=50).map(str)
depth = st.integers(0, 8)


@given(decimals("2.3", 4, 2), unit, depth)
def test_logistic(mu, start, n):
    check("logistic", {"mu": mu}, start, n)


@given(decimals("0.1", "0.9", 1), unit, depth)
def test_skew_tent(peak, start, n):
    check("skew-tent", {"peak": peak}, start, n)


@given(decimals("1.1", "3.5", 1), unit, st.integers(0, 6))
def test_beta(beta, start, n):
    check("beta", {"beta": beta}, start, n)


@given(
    st.tuples(decimals(-1, 1, 1), decimals(-1, 1, 1)),
    st.tuples(decimals(-1, 1, 1), decimals(-1, 1, 2)),
    st.integers(0, 6),
)
def test_julia(c, start, n):
    check("julia", {"c": c}, start, n, working=400)


@pytest.mark.parametrize("n", [0, 1, 2, 7])
@pytest.mark.parametrize("start", ["0", "1", "0.5", "0.25", "0.75"])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("logistic", {}),
        ("logistic", {"mu": "3.9"}),
        ("logistic", {"mu": "0.7"}),
        ("tent", {}),
        ("bernoulli", {}),
    ],
)
def test_ends_breaks_and_critical_points(name, parameters, start, n):
    if (name, start) == ("bernoulli", "1"):
        with pytest.raises(retrobench.InputError, match=r"outside the map's domain, \[0, 1\)"):
            example(name, n, start)
    else:
        check(name, parameters, start, n)


def test_the_papers_julia_start_is_found_at_depth_15_where_complex128_loses_it():
    found = check("julia", {"c": ("0.01", "0.03")}, ("0.05", "0.025"), 15, working=80)
    assert len(found.candidates) == 2**15


@pytest.mark.parametrize(("start", "n"), [(("1", "1"), 12), (("2", "-3"), 9), (("1.5", "0"), 11)])
def test_julia_starts_that_escape_past_the_range_of_floats(start, n):
    check("julia", {"c": ("0.01", "0.03")}, start, n)


def test_a_real_c_puts_candidates_on_the_branch_cut():
    check("julia", {"c": ("-1.3", "0")}, ("0.3", "0"), 9)


def test_a_superattracting_orbit_gets_the_digits_that_it_needs():
    found = example({"use": "logistic", "mu": 2}, 15, "0.35")
    assert found.candidates.decimal() == ["0.35", "0.65"]


def test_an_orbit_that_needs_more_digits_than_the_limit_is_refused():
    with pytest.raises(retrobench.InputError, match="contracts too fast"):
        example({"use": "logistic", "mu": 2}, 20, "0.35")


@pytest.mark.parametrize("digits", [2, 5, 60])
@pytest.mark.parametrize("name", ["logistic", "tent"])
def test_candidates_are_distinct_at_the_stated_digits(name, digits):
    check(name, {}, "0.37", 9, digits)


def test_a_start_whose_orbit_meets_the_critical_point():
    found = example("logistic", 6, "(2-sqrt(2))/4")
    # y = 0, whose preimages are sin²(kπ/64).
    assert found.candidates.values[:, 0] == pytest.approx(
        np.sin(np.arange(33) * np.pi / 64) ** 2, abs=1e-12
    )
    assert found.target == 8


def test_the_papers_eight_candidates():
    values = example("logistic", 3, 0.35).candidates.values[:, 0]
    expected = [0.02303, 0.05667, 0.2688, 0.35, 0.65, 0.7312, 0.94333, 0.97697]
    assert values == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("start", "m"), [("0.3", 3**5), ("1", (3**5 + 1) // 2), ("0.5", (3**5 + 1) // 2)]
)
def test_chebyshev_preimages_are_the_cosines_of_the_divided_angle(start, m):
    values = example("chebyshev", 5, start).candidates.values[:, 0]
    angles = np.arccos(float(start)) + 2 * np.pi * np.arange(3**5) / 3**5
    assert len(values) == m
    assert np.abs(values[:, None] - np.cos(angles)).min(axis=0).max() < 1e-12


def test_a_map_of_two_dimensions_without_coupling_has_the_product_of_the_candidates():
    found = example({"use": "coupled-logistic", "coupling": 0}, 3, [0.35, 0.12])
    first, second = (example("logistic", 3, x).candidates.decimal() for x in (0.35, 0.12))
    assert found.candidates.decimal() == [f"{a},{b}" for a in first for b in second]


@pytest.mark.parametrize(
    ("map", "start"), [("logistic(mu=3.8)", 0.2), ("beta", 0.7), ("julia", "0.3+0.4j")]
)
def test_orbits_and_branches_lead_from_each_candidate_to_y(map, start):
    found = example(map, 6, start)
    dynamics, orbits, branches = (
        found.problem.dynamics,
        found.candidates.orbits,
        found.candidates.branches,
    )
    assert np.array_equal(orbits[:, 0], found.candidates.values)
    assert np.abs(orbits[:, -1] - np.array(found.problem.y_coordinates, dtype=float)).max() < 1e-15
    for time in range(6):
        assert dynamics.step(orbits[:, time]) == pytest.approx(orbits[:, time + 1], abs=1e-10)
        chosen = dynamics.preimages(orbits[:, time + 1])[np.arange(len(orbits)), branches[:, time]]
        assert chosen == pytest.approx(orbits[:, time], abs=1e-9)


@pytest.mark.parametrize(("map", "start"), [("logistic", 0.35), ("tent", 0), ("julia", "0.5-0.1j")])
def test_views_in_blocks_are_the_views_kept_whole(map, start, monkeypatch):
    def every_view(candidates):
        sequences = (candidates.decimal(), candidates.exact())
        arrays = (candidates.bits(), candidates.branches, candidates.orbits)
        return [
            *(list(each) for each in sequences),
            *(np.asarray(each).tolist() for each in arrays),
        ]

    whole = every_view(example(map, 8, start).candidates)
    monkeypatch.setattr(views, "KEPT", 10)
    monkeypatch.setattr(views, "BLOCK", 50)
    blocked = example(map, 8, start).candidates
    assert every_view(blocked) == whole
    assert blocked.decimal()[-1] == whole[0][-1]
    assert blocked.bits()[3:5, :8].tolist() == [row[:8] for row in whole[2][3:5]]


def test_no_method_can_spoil_a_view_for_the_next():
    candidates = example("tent", 3, 0.3).candidates
    candidates.decimal().clear()
    assert len(candidates.decimal()) == 8
    for array in (candidates.values, candidates.bits(), candidates.log_stretch, candidates.orbits):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
