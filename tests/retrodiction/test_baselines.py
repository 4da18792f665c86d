"""`digit-model`, `integer-relation` and `portfolio`."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy.special import logsumexp

import retrobench
from retrobench_plugins.rankers import fixed_point
from retrobench_plugins.rankers.digit_model import prefix_odds
from support import example, mean, run

COUNTING = "0." + "".join(map(str, range(57, 90)))
REPEATING = "0." + "902174365" * 7
THUE_MORSE = "0." + "".join("38"[index.bit_count() % 2] for index in range(64))
CANTOR = str(sum(Fraction(2 * int(bit), 3**at) for at, bit in enumerate(f"{7**40:b}", 1)))


def root(*coefficients):
    """The polynomial's least root above 0, highest power first."""
    with mpmath.workdps(70):
        roots = mpmath.polyroots(coefficients[::-1], maxsteps=500, extraprec=300, asc=True)
        return str(min(each.real for each in roots if abs(each.imag) < 1e-50 and each.real > 0))


def chance(name, found):
    """The probability that a ranker gives to the true start."""
    logs = retrobench.ranker(name).log_probabilities(found.problem, found.candidates)
    return math.exp(logs[found.target])


def test_fixed_point_arithmetic_is_that_of_whole_numbers():
    bits = np.random.default_rng(0).integers(2, size=(50, 96), dtype=np.uint8)
    wholes = [int("".join(map(str, row)), 2) for row in bits]
    limbs = fixed_point.from_bits(bits)
    squares = fixed_point.product(limbs, limbs).T.tolist()
    assert [sum(limb << 24 * (3 - at) for at, limb in enumerate(each)) for each in squares] == [
        whole**2 >> 96 for whole in wholes
    ]
    assert ["".join(map(str, row)) for row in fixed_point.digits(limbs, 7, 30).T] == [
        np.base_repr(whole * 7**30 >> 96, 7).zfill(30) for whole in wholes
    ]


@pytest.mark.parametrize(("base", "lags", "longest"), [(2, 0, 8), (3, 0, 6), (10, 2, 3)])
def test_the_digit_models_are_those_of_counting_contexts_one_by_one(base, lags, longest):
    digits = np.random.default_rng(base).integers(min(base, 4), size=60).tolist()
    odds = []
    for lag, order, total in itertools.product(range(lags + 1), range(longest + 1), [0.125, 1.5]):
        text = [
            (d - digits[at - lag]) % base if 0 < lag <= at else d for at, d in enumerate(digits)
        ]
        seen, followed, product = Counter(), Counter(), 1.0
        for at in range(order, len(text)):
            context = tuple(text[at - order : at])
            product *= base * (followed[context, text[at]] + total / base) / (seen[context] + total)
            seen[context] += 1
            followed[context, text[at]] += 1
        odds.append(product)
    found = prefix_odds(np.array(digits, dtype=np.uint8)[:, None], base, lags)
    assert found[-1, 0] == pytest.approx(np.mean(odds), rel=1e-4)


def test_the_digit_models_are_probabilities():
    every = np.array(list(itertools.product(range(4), repeat=6)), dtype=np.uint8).T
    assert prefix_odds(every, 4, 3).mean(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("start", [COUNTING, REPEATING, THUE_MORSE, CANTOR])
def test_digit_model_finds_digit_rules(start):
    # On the logistic map x has the twin 1 − x, whose digits are as regular.
    assert chance("digit-model", example("logistic", 9, start)) > 0.45


def test_digit_model_reads_every_digit_that_the_problem_has():
    start = "0." + "73019458266081374920586471930" * 3
    chances = [chance("digit-model", example("logistic", 7, start, digits=d)) for d in (30, 60)]
    assert chances[0] < 0.1 < 0.45 < chances[1]


@pytest.mark.parametrize(
    "start",
    [
        root(7, 3, -5),
        root(811, -97, 1203, -566),
        root(31, 0, -77, 402, -150),
        root(9, -41, 17, 0, 63, -8, -20),
        "(5*pi-3*e+log(2))/17",
        "(11+2*e)/(19+7*e)",
        "sqrt(3*pi-7)/2",
    ],
)
@pytest.mark.parametrize("map", ["logistic", "bernoulli"])
def test_integer_relation_finds_roots_and_relations_with_constants(map, start):
    # The twins (x + k)/2 or 1 − x solve equations too, and may solve simpler ones.
    assert chance("integer-relation", example(map, 8, start)) > 0.3


def test_integer_relation_takes_a_degree_and_constants():
    for start, given in [
        (root(2, 0, 1, 0, 0, -1, 0, 3, -2), "degree=8"),
        ("3*sin(1)/11", "constants=['sin(1)']"),
    ]:
        found = example("logistic", 7, start)
        assert chance("integer-relation", found) < 0.05
        assert chance(f"integer-relation({given})", found) > 0.45
    with pytest.raises(retrobench.InputError, match="must be real"):
        retrobench.ranker("integer-relation", constants=["1+2j"])


@pytest.mark.parametrize(
    ("name", "start"), [("digit-model", "0." + "27" * 30), ("integer-relation", root(5, 1, 2, -3))]
)
@pytest.mark.parametrize(
    "blur", [{"noise": 1e-12}, {"observation_noise": 1e-10}, {"arithmetic": "float64"}]
)
def test_noise_and_rounding_are_allowed_for(name, start, blur):
    assert chance(name, example("logistic", 9, start, **blur)) > 0.3


@pytest.mark.parametrize(
    ("name", "start"),
    [("digit-model", "-4/7+5j/11"), ("integer-relation", "-sqrt(2)/3+1j*cbrt(2)")],
)
def test_each_coordinate_is_read(name, start):
    assert chance(name, example("julia", 7, start)) == pytest.approx(0.5)  # −z is the twin


@pytest.mark.parametrize("name", ["mdl", "digit-model", "integer-relation", "portfolio"])
def test_evidence_for_a_random_start_is_about_that_of_an_even_prior(name):
    ranker = retrobench.ranker(name)
    for found in retrobench.examples(
        {"map": "tent", "n": 7, "starts": {"use": "uniform", "count": 5}}
    ):
        evidence = logsumexp(ranker.log_evidence(found.problem, found.candidates))
        assert 0.1 < math.exp(evidence) / len(found.candidates) < 3


class Power:
    """A stranger's prior, with the density (k + 1)·xᵏ."""

    def __init__(self, k):
        self.k = k

    def log_evidence(self, problem, candidates):
        stretch = candidates.log_stretch
        return np.log((self.k + 1) * candidates.values[:, 0] ** self.k) + stretch.min() - stretch

    def score(self, problem, candidates):
        return -self.log_evidence(problem, candidates)


def test_portfolio_is_the_posterior_under_the_mixed_prior():
    found = example("skew-tent", 2, 0.37)
    members = [{"use": Power, "k": 1}, {"use": Power, "k": 9}]
    ranker = retrobench.ranker("portfolio", members=members, weights=[1, 3])
    rng, dynamics = np.random.default_rng(0), found.problem.dynamics
    starts = rng.power(rng.choice([2, 10], 1_000_000, p=[0.25, 0.75]))[:, None]
    landed = abs(dynamics.iterate(starts, 2)[:, 0] - float(found.problem.y)) < 0.01
    counts = np.bincount(found.candidates.nearest(starts[landed])[1])
    posterior = np.exp(ranker.log_probabilities(found.problem, found.candidates))
    assert posterior == pytest.approx(counts / counts.sum(), abs=0.01)


@pytest.mark.parametrize(
    ("member", "start"),
    [
        ("mdl", "0.37"),
        ("digit-model", THUE_MORSE),
        ("integer-relation", root(31, 0, -77, 402, -150)),
    ],
)
def test_portfolio_follows_the_member_that_recognises_the_start(member, start):
    found = example("bernoulli", 8, start)
    assert chance("portfolio", found) == pytest.approx(chance(member, found), rel=0.1)


def test_portfolio_scores_in_the_tree_and_searches_past_it():
    results = run(["portfolio"], map="logistic", n=[6, 40], starts=["1/3"])
    assert mean(results, "portfolio", "rank") <= 2


def test_portfolio_takes_its_searchers_guesses_in_turn():
    class Tenths:
        def search(self, problem):
            return [0.1, 0.2]

    class Endless:
        def search(self, problem):
            return (f"1/{q}" for q in itertools.count(3))

    class Declining(Tenths):
        def applies(self, problem):
            return False

    ranker = retrobench.ranker("portfolio", searchers=[Tenths, Declining, Endless])
    guesses = ranker.search(example("tent", 3, 0.3).problem)
    assert list(itertools.islice(guesses, 6)) == [0.1, "1/3", 0.2, "1/4", "1/5", "1/6"]


def test_portfolio_describes_through_its_members():
    found = example("logistic", 6, "2/7")
    ranker = retrobench.ranker("portfolio")
    ranker.score(found.problem, found.candidates)
    (form,) = ranker.describe(found.problem, found.candidates, [found.target])
    assert list(map(str, form)) == ["2/7"]
