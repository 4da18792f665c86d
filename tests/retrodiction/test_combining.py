"""Rankers that take other rankers as parameters, given a stranger's."""

from fractions import Fraction

import numpy as np
import pytest

import retrobench
from support import example, mean, run

HOSTS = {
    "ensemble": lambda member: {"use": "ensemble", "members": [member]},
    "portfolio": lambda member: {"use": "portfolio", "members": [member]},
    "gp-prior": lambda member: {"use": "gp-prior", "prior": member},
    "nested": lambda member: {"use": "portfolio", "members": [HOSTS["ensemble"](member)]},
}
every_host = pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)


def built(host, member):
    parameters = host(member)
    return retrobench.ranker(parameters.pop("use"), **parameters)


def scores(host, member):
    found = example("tent", 4, 0.3)
    return built(host, member).score(found.problem, found.candidates)


class Remembering:
    """Relies on the contract's promise that `score` comes first, and rules candidates out."""

    def score(self, problem, candidates):
        self.last = [-np.inf] * (len(candidates) - 2) + [5, 7]
        return [-each for each in self.last]

    def log_probabilities(self, problem, candidates):
        return self.last


def fractions(problem, candidates):
    return [Fraction(10**30 - index, 3) for index in range(len(candidates))]


def infinite(problem, candidates):
    return [np.inf] * (len(candidates) - 2) + [0, -np.inf]


@every_host
@pytest.mark.parametrize("member", [Remembering, fractions, infinite])
def test_any_valid_member_keeps_its_order(host, member):
    found = scores(host, member)
    assert found[-1] < found[-2] < found[:-2].min()


@every_host
@pytest.mark.parametrize(
    ("answer", "message"),
    [(1.0, "one number for each of the 16"), ([[0.0]] * 16, "shape"), ([np.nan] * 16, "NaN")],
)
def test_a_members_invalid_answer_is_named(host, answer, message):
    class Faulty:
        def score(self, problem, candidates):
            return answer

    with pytest.raises(ValueError, match=f"Faulty.*{message}"):
        scores(host, Faulty)


@every_host
def test_a_searcher_is_refused_as_a_member(host):
    with pytest.raises(retrobench.InputError, match="not searchers"):
        built(host, "simplest-first")


class Taught:
    def applies(self, problem):
        return problem.n > 3

    def fit(self, examples):
        self.centre = np.mean([each.candidates.values[each.target] for each in examples])

    def score(self, problem, candidates):
        assert problem.n > 3
        return abs(candidates.values[:, 0] - self.centre)


def test_members_are_fitted_and_may_decline():
    methods = [host(Taught) | {"label": name} for name, host in HOSTS.items()]
    train = [{"map": "tent", "n": 4, "starts": [0.301, 0.302]}]
    results = run(methods, map="tent", n=[3, 5], starts=[0.3], train=train)
    found = {(row["method"], row["n"]): row for row in results.rows}
    assert [found[name, 5]["rank"] for name in HOSTS] == [1, 1, 1, 1]
    assert [found[name, 3]["status"] for name in HOSTS] == ["skipped", "ok", "skipped", "ok"]


def test_the_default_ensemble_does_not_trail_its_best_member():
    results = run(["ensemble", "zlib-decimal"], map=["tent", "bernoulli"], n=6, starts="decimal")
    ranks = [mean(results, method, "log2_rank") for method in ("ensemble", "zlib-decimal")]
    assert ranks[0] <= ranks[1] + 1e-9
