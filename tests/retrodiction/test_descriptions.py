"""mdl, levin, and the language that they share."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

import retrobench
from retrobench_plugins.rankers.language.forms import FORMS, UNDESCRIBED, shortest
from retrobench_plugins.rankers.language.points import simplest_points
from support import example, mean, overall, run

THREE = ["logistic", "tent", "bernoulli"]


def test_the_prior_sums_to_no_more_than_one():
    total = sum((2 ** -shortest(form, 26).bits).sum() for form in FORMS)
    assert 0.4 < total < 1 - UNDESCRIBED


@pytest.mark.parametrize("form", FORMS, ids=lambda form: type(form).__name__)
def test_a_form_recognises_what_it_lists_at_the_same_length(form):
    listed = shortest(form, 20)[::7]
    index, found = form.near(listed.value, np.full(len(listed), 1e-12))
    assert np.array_equal(index, np.arange(len(listed)))
    assert found.bits == pytest.approx(listed.bits)
    texts = [float(retrobench.Number(str(listed.number(i)))) for i in range(0, len(listed), 5)]
    assert texts == pytest.approx(listed.value[::5], abs=1e-13)


def test_points_are_distinct_inside_the_domain_and_begin_with_the_simplest():
    points = simplest_points(retrobench.Interval(-1, 1), 5000)
    assert len(np.unique(points.values)) == 5000
    assert np.abs(points.values).max() <= 1
    assert {-0.5, 0, 0.5} <= set(points.values[:6, 0])


@pytest.mark.parametrize(
    ("map", "start"),
    [
        ("logistic", "123457/999983"),
        ("logistic", "0.12345678901234567"),
        ("logistic", "12345678901/2^40"),
        ("bernoulli", "log(7)/3"),
        ("bernoulli", "cbrt(5)-1"),
        ("tent", "(sqrt(5)-1)/2"),
        ("tent", "frac(13*sqrt(97)/17)"),
        ("chebyshev", "-pi/7"),
        ("julia", "sqrt(2)/3+2j/7"),
        ("julia", "1.25-0.5j"),
        ("coupled-logistic", ["1/3", "e/4"]),
    ],
)
def test_mdl_reaches_well_past_the_standard_suite(map, start):
    found, mdl = example(map, 6, start), retrobench.ranker("mdl")
    chances = np.exp(mdl.log_probabilities(found.problem, found.candidates))
    assert chances.sum() == pytest.approx(1)
    assert chances[found.target] > 0.1
    (description,) = mdl.describe(found.problem, found.candidates, [found.target])
    assert list(map_floats(description)) == pytest.approx(found.candidates.values[found.target])


def map_floats(numbers):
    return (float(number) for number in numbers)


def test_mdl_has_no_description_for_a_random_real():
    (found,) = retrobench.examples(
        {"map": "tent", "n": 8, "starts": {"use": "uniform", "count": 1}}
    )
    assert set(
        retrobench.ranker("mdl").describe(found.problem, found.candidates, range(0, 256, 8))
    ) == {None}


def test_mdl_is_near_the_floor_and_far_ahead_of_zlib():
    families = [{"use": name, "count": 12} for name in ("decimal", "fraction", "closed-form")]
    results = run(["mdl", "zlib-decimal"], map=THREE, n=10, starts=families, seed=991)
    board = overall(retrobench.leaderboard(results))
    assert board["mdl"]["above_floor"] < 0.3
    assert board["mdl"]["bits"] > board["zlib-decimal"]["bits"] + 2


@pytest.mark.parametrize("noise", [{"noise": 1e-6}, {"noise": 1e-20}, {"observation_noise": 1e-3}])
def test_mdl_carries_noise_back(noise):
    results = run(["mdl"], map="bernoulli", n=15, starts={"use": "decimal", "count": 15}, **noise)
    assert mean(results, "mdl", "rank") < 15


def test_levin_yields_exactly_the_simple_numbers_that_land_on_y():
    found = example("bernoulli", 5, "1/3")
    guesses = itertools.islice(retrobench.ranker("levin").search(found.problem), 32)
    values = [Fraction(str(x)) for (x,) in guesses]
    assert set(values) == {(Fraction(2, 3) + k) / 32 for k in range(32)}
    assert [x.denominator for x in values] == sorted(x.denominator for x in values)


def test_levin_finds_every_start_at_great_depth():
    starts = ["0.35", "0.125", "22/97", "pi/7"]
    results = run(
        ["levin", "simplest-first"], map=THREE, n=[40, 1000], starts=starts, options={"jobs": 2}
    )
    board = overall(retrobench.leaderboard(results))
    assert board["levin"]["hit_rate"] == 1
    assert board["levin"]["log2_rank"] < 1.5 < 6 < board["simplest-first"]["log2_rank"]


@pytest.mark.parametrize(
    ("map", "start"),
    [
        ("logistic(mu=3.9)", "0.37"),
        ("beta", "5/9"),
        ("skew-tent", "0.3"),
        ("julia(c=-0.123+0.745j)", "0.3+0.1j"),
    ],
)
@pytest.mark.parametrize("n", [10, 100])
def test_levin_needs_no_algebra(map, start, n):
    (row,) = run(["levin(tries=3000)"], map=map, n=n, starts=[start]).rows
    assert row["rank_lo"] == row["rank_hi"] < 200
