"""The sieve never loses a start, and the language lists what it prices."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from gmpy2 import mpq

import retrobench
from retrobench._tracks.retrodiction.inference.pairs import PAIRS, Pair
from retrobench_plugins.rankers.language.points import TABLED, listed
from support import mean, run

LEVIN = retrobench.ranker("levin")


@pytest.mark.parametrize(
    "formula",
    [
        lambda x, xp: (x * x - 3) / (1 + x) + 1 / x,
        lambda x, xp: x**3 - 2 * x**1.5 + xp.sqrt(x),
        lambda x, xp: abs(1 - 7 * x) % 1 + xp.floor(5 * x),
        lambda x, xp: xp.exp(-3 * x) + xp.sin(9 * x) * xp.cos(-x),
    ],
)
def test_pairs_keep_27_digits(formula):
    highs = np.random.default_rng(0).uniform(0.1, 1, 50)
    ends = formula(Pair(highs, highs / 7e17), PAIRS)
    with mpmath.workprec(200):
        for high, end_high, end_low in zip(highs, ends.high, ends.low, strict=True):
            true = formula(mpmath.mpf(high) + high / 7e17, mpmath)
            assert abs(true - end_high - end_low) < 1e-27


@pytest.mark.parametrize(
    ("map", "n"),
    [("logistic", 36), ("logistic", 75), ("chebyshev", 40), ("beta", 70), ("beta(beta=10)", 5), ("ricker", 70), ("coupled-logistic", 50)],
)  # fmt: skip
def test_the_sieve_keeps_the_start_and_drops_nearly_all_others(map, n):
    dynamics = retrobench.Dynamics(retrobench.plugin("map", map))
    block = list(LEVIN.listed(dynamics.domain, 768))[1]
    kept = []
    for index in range(0, len(block), 37):
        y = tuple(mpq(part) for part in dynamics.land([block.point(index)], n, 40)[0])
        problem = retrobench.Problem(dynamics, n, y if len(y) > 1 else y[0], 0, 0, 30, None)
        undecided = (
            retrobench.Likelihood(problem)
            .screen(
                block.values, lambda: block.remainders(np.arange(len(block))), across_breaks=True
            )
            .undecided
        )
        assert undecided[index]
        kept.append(undecided.mean())
    assert np.median(kept) < 0.1


@pytest.mark.parametrize(
    "domain",
    [
        retrobench.Interval(0, 1),
        retrobench.Interval("-2.5", "0.3"),
        retrobench.Box(retrobench.Interval(0, 1), retrobench.Interval(-1, 1)),
    ],
    ids=str,
)
def test_the_stream_goes_on_from_the_table_in_order_of_length(domain):
    blocks = list(LEVIN.listed(domain, 4 * TABLED))
    bits, values = (np.concatenate([getattr(b, key) for b in blocks]) for key in ("bits", "values"))
    assert len(bits) == 4 * TABLED
    assert (bits >= np.maximum.accumulate(bits) - 1).all()
    assert domain.contains(values.T).all()
    assert len(np.unique(values, axis=0)) > 0.9 * len(values)
    assert 0.05 < np.exp2(-bits).sum() < 0.66
    for block in blocks[3::5]:
        point = domain.point(block.point(0))
        assert domain.rounded([point])[0].tolist() == block.values[0].tolist()
        assert LEVIN.prior(domain, point) >= 2 ** -block.bits[0] * (1 - 1e-9)


def test_no_decimal_or_fraction_is_skipped_on_the_way():
    values = np.concatenate(
        [block.values[:, 0] for block in listed(retrobench.Interval(0, 1), 10**6)]
    )
    assert np.isin(np.arange(10**5) / 10**5, values).all()
    assert np.isin([p / q for q in range(300, 600) for p in range(q)], values).all()


def test_a_fraction_has_the_prior_that_is_documented():
    share_of_denominator = math.sqrt(9 / 13) - math.sqrt(9 / 14)
    prior = LEVIN.prior(retrobench.Interval(0, 1), [retrobench.Number(Fraction(5, 6))])
    assert prior == pytest.approx(0.25 * share_of_denominator / 5)


def test_working_back_gives_each_length_whole_and_in_order():
    dynamics = retrobench.Dynamics(retrobench.plugin("map", "bernoulli"))
    problem = retrobench.Problem(dynamics, 500, mpq(3, 7), 0, 0, 30, None)
    guesses = [guess.rational for (guess,) in itertools.islice(LEVIN.traced(problem), 256)]
    assert set(guesses) == {mpq(p, 7 * 256) for p in range(7 * 256) if p * 2**492 % 7 == 3}
    assert guesses == sorted(guesses, key=lambda x: (x.denominator, x))


def test_mdl_and_levin_in_float64():
    starts = ["0.37", "0.4321", "22/97", "pi/7", "(sqrt(5)-1)/2"]
    results = run(["mdl", "levin"], map="logistic", n=12, starts=starts, arithmetic="float64")
    assert mean(results, "mdl", "rank") <= 1.5
    assert mean(results, "levin", "rank") <= 2
    deep = run(["levin"], map="logistic", n=[50, 1000], starts=starts, arithmetic="float64")
    assert mean(deep, "levin", "rank") <= 2


def test_levin_with_noise_past_the_tree():
    starts = {"use": "decimal", "places": 2, "count": 4}
    for n, noise in [(30, 1e-14), (64, 1e-25)]:
        results = run(["levin"], map=["logistic", "bernoulli"], n=n, noise=noise, starts=starts)
        assert mean(results, "levin", "rank") < 5
