"""The families that are too large to list, and the suite `challenge`."""

import itertools
import math
import re
from pathlib import Path

import gmpy2
import mpmath
import numpy as np
import pytest

import retrobench
from retrobench._suite.suite import Document, Suite, View
from retrobench._tracks.retrodiction.planning import plan
from retrobench.testing import assert_conforms

DYNAMICS = retrobench.Dynamics(retrobench.plugin("map", "logistic"))


def drawn(name, count=6, **parameters):
    family, rng = retrobench.plugin("start", name, **parameters), np.random.default_rng(1)
    return [family.draw(DYNAMICS, rng) for _ in range(count)]


def places(number, count=200):
    with gmpy2.context(precision=2000):
        return str(int(gmpy2.floor(number.value() * 10**count))).zfill(count)


@pytest.mark.parametrize(("degree", "height"), [(2, 10), (5, 30)])
def test_an_algebraic_start_is_a_root_and_its_mirror_counts_if_it_is_one_too(degree, height):
    def polynomial(x):
        return mpmath.pslq([x**k for k in range(degree + 1)], maxcoeff=10**5, maxsteps=10**5)

    with mpmath.workdps(150):
        for draw in drawn("algebraic", degree=degree, height=height):
            x = mpmath.mpf("0." + places(draw.points[0]))
            assert max(map(abs, polynomial(x))) <= height
            assert mpmath.pslq([1, x], maxcoeff=10**20) is None
            assert (max(map(abs, polynomial(1 - x))) <= height) == (len(draw.points) == 2)


@pytest.mark.parametrize("size", [1, 4, 12])
def test_an_expression_has_its_size_and_the_value_that_it_is_written_as(size):
    names = vars(mpmath) | {"cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x))}
    with mpmath.workdps(80):
        for draw in drawn("expression", size=size):
            start, mirror = draw.points
            assert len(re.findall(r"[-+*/]|[a-z]{3,}\(", str(start))) == size + 1  # and frac
            value = eval(re.sub(r"(\d)", r"mpf(\1)", str(start)), names)
            assert abs(value - mpmath.mpf("0." + places(start))) < 1e-70
            assert abs(1 - value - mpmath.mpf("0." + places(mirror))) < 1e-70


def test_digit_rules():
    for draw in drawn("repeating", period=7):
        assert (digits := places(draw.points[0]))[7:] == digits[:-7]
    for draw in drawn("counting", width=3):
        first = int((digits := places(draw.points[0]))[:3])
        assert "".join(map(str, range(first, first + 70))).startswith(digits)
    for draw in drawn("counting", width=9, step=100, degree=2):
        terms = list(map(int, re.findall(".{9}", places(draw.points[0]))))
        assert len(set(np.diff(terms, 2))) == 1 < len(set(np.diff(terms)))


def test_an_automatic_start_has_no_more_kinds_of_aligned_block_than_states():
    for draw in drawn("automatic", states=6):
        digits = places(draw.points[0], 390)
        kinds = [len(set(re.findall(".{8}", digits[shift:]))) for shift in range(8)]
        assert 1 < min(kinds) <= 6


def test_the_markov_density_is_the_chance_of_the_digits_one_after_another():
    def log_chance(digits):
        total, pairs = 0.0, []
        for pair in itertools.pairwise(digits):
            seen = sum(before == pair[0] for before, _ in pairs)
            total += math.log((pairs.count(pair) + 0.3) / (seen + 7 * 0.3))
            pairs.append(pair)
        return total

    family = {"use": "markov-digits", "order": 1, "concentration": 0.3, "base": 7, "length": 20}
    (example,) = retrobench.examples({"map": "tent", "n": 3, "starts": family | {"count": 1}})
    plugin = retrobench.plugin("start", family.pop("use"), **family)
    expected = [
        log_chance(np.base_repr(int(x * 7**20), 7).zfill(20)) for x in example.candidates.exact()
    ]
    assert plugin.log_density(DYNAMICS.domain, example.candidates, 1e-30) == pytest.approx(expected)
    assert plugin.log_density(DYNAMICS.domain, example.candidates, 1e-9) is None


@pytest.mark.parametrize("name", ["algebraic", "long-fraction", "markov-digits", "bumps"])
def test_they_pass_their_checks(name):
    assert_conforms(name)


def test_check_sees_a_density_that_the_draws_do_not_follow():
    class Honest:
        def draw(self, dynamics, rng):
            return f"sqrt(random({rng.integers(2**63)}))"

        def log_density(self, domain, candidates, blur):
            return np.log(candidates.values[:, 0])

    class Wrong(Honest):
        def log_density(self, domain, candidates, blur):
            return np.zeros(len(candidates))

    assert_conforms(Honest)
    with pytest.raises(AssertionError, match="do not follow its density"):
        assert_conforms(Wrong)


def test_check_tries_the_search_of_an_entry_that_also_scores():
    class Both:
        def score(self, problem, candidates):
            return np.zeros(len(candidates))

        def search(self, problem):
            return 0.5

    with pytest.raises(AssertionError, match="search must yield guesses"):
        assert_conforms(Both)


def challenge(seed, count):
    table = Document.read("challenge").table
    cases = [
        case | {"starts": [family | {"count": count} for family in np.ravel(case["starts"])]}
        for case in table["cases"]
    ]
    document = Document(table | {"cases": cases, "train": []}, "", Path.cwd())
    return plan(Suite(document, "", seed, None, View(), []))


def test_every_cell_of_the_challenge_has_a_floor_and_another_seed_has_other_starts():
    planned = challenge(0, 1)
    facts = [session.facts() for session in planned.open(planned.questions)]
    assert all(facts[entry.question][entry.position]["floor"] for entry in planned.problems)
    first, second = ({each.observation for each in p.questions} for p in (planned, challenge(1, 1)))
    assert not first & second
