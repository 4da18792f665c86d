"""The floor, against posteriors that are worked out the plain way."""

import itertools
import math
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import retrobench
from floors import bits_lost
from retrobench._suite.suite import Document, Suite, View
from retrobench._tracks.retrodiction.planning import plan


def sessions(**case):
    planned = plan(Suite(Document({"cases": [case]}, "", Path.cwd()), "", 0, None, View(), []))
    return list(planned.open(planned.questions))


def facts(**case):
    return [fact for session in sessions(**case) for fact in session.facts()]


def floors(**case):
    return [(fact["floor_lo"], fact["floor_hi"]) for fact in facts(**case)]


def span(weights, own):
    """The ranks of a weight among others, the largest first."""
    return sum(w > own * (1 + 1e-9) for w in weights) + 1, sum(
        w >= own * (1 - 1e-9) for w in weights
    )


def tent(x, n):
    for _ in range(n):
        x = 2 * min(x, 1 - x)
    return x


def logistic(x, n, mu=4):
    for _ in range(n):
        x = mu * x * (1 - x)
    return x


class Skewed:
    """k/40, in proportion to k."""

    def members(self, domain):
        return [Fraction(k, 40) for k in range(1, 40)]

    def weights(self, domain):
        return range(1, 40)


@pytest.mark.parametrize("n", [2, 40])
def test_the_oracle_orders_the_members_that_share_y_by_their_weights(n):
    found = facts(map="tent", n=n, starts={"use": Skewed, "count": 300})
    starts = [Fraction(fact["start"]) for fact in found]
    assert np.mean(starts) == pytest.approx(79 / 120, abs=0.05)
    for start, fact in zip(starts, found, strict=True):
        rivals = [x for x in Skewed().members(None) if tent(x, n) == tent(start, n)]
        assert (fact["floor_lo"], fact["floor_hi"]) == span(rivals, start)


@pytest.mark.parametrize("weights", [[1, 2], [1, 0, 2], [1, math.nan, 1], [1, -1, 1]])
def test_bad_weights_are_refused(weights):
    class Bad:
        def members(self, domain):
            return ["0.1", "0.2", "0.3"]

        def weights(self, domain):
            return weights

    with pytest.raises(retrobench.InputError, match="a positive number for each of the 3"):
        sessions(map="tent", n=1, starts=Bad)


def test_a_parameter_that_is_named_weights_is_not_taken_for_the_method():
    class Mixed:
        weights = (0.2, 0.8)

        def members(self, domain):
            return ["0.1", "0.2", "0.3"]

    assert floors(map="tent", n=1, starts=Mixed) == [(1, 1)] * 3


@pytest.mark.parametrize("n", [3, 40])
def test_a_start_that_is_listed_twice_is_likelier(n):
    assert floors(map="logistic", n=n, starts=[0.3, 0.7, 0.7]) == [(2, 2), (1, 1), (1, 1)]


@pytest.mark.parametrize("map", ["logistic", "skew-tent"])
def test_the_oracle_of_a_density_agrees_with_counting_the_starts_that_land_near_y(map):
    grid = (np.arange(2**20) + 0.5) / 2**20
    peaks = np.arange(1, 3) * (math.sqrt(5) - 1) / 2
    density = np.exp(np.cos(math.tau * (grid[:, None] - peaks)) / (math.tau * 0.1) ** 2).sum(axis=1)
    ends = grid
    for _ in range(3):
        ends = logistic(ends, 1) if map == "logistic" else np.minimum(ends / 0.3, (1 - ends) / 0.7)
    for session in sessions(map=map, n=3, starts={"use": "bumps(peaks=2, width=0.1)", "count": 5}):
        near = abs(ends - float(session.question.observation.y[0])) < 1e-3
        nearest = abs(grid[near, None] - session.candidates.values[:, 0]).argmin(axis=1)
        counted = np.bincount(nearest, density[near])
        ours = np.exp(-session.oracle_scores(session.question.targets[0]))
        assert ours / ours.sum() == pytest.approx(counted / counted.sum(), abs=0.003)


def test_where_every_candidate_is_as_likely_the_floor_is_chance():
    uniform, control = {"use": "uniform", "count": 3}, {"use": "control", "count": 3}
    assert set(floors(map=["tent", "bernoulli"], n=6, starts=uniform)) == {(1, 64)}
    assert set(floors(map="logistic", n=6, noise=[0, 1e-6], starts=control)) == {(1, 64)}


@pytest.mark.parametrize(
    ("map", "n", "places", "noise", "on_y"),
    [
        ("logistic", 7, 2, 1e-3, 0),
        ("bernoulli", 7, 2, 1e-3, 0),
        ("skew-tent", 5, 2, 1e-2, 1e-2),
        ("logistic", 6, 3, 0, 1e-2),
        ("skew-tent", 7, 6, 1e-3, 0),
        ("skew-tent", 8, None, 3e-3, 0),
    ],
)
def test_under_noise_the_oracle_is_nearly_as_good_as_a_posterior_on_a_grid(
    map, n, places, noise, on_y
):
    family = {"use": "decimal", "places": places} if places else {"use": "uniform"}
    lost, gained = bits_lost(map, n, family, 12 if places in (2, 3) else 2, noise, on_y)
    assert -1e-6 < lost < 0.05
    assert gained > 1


@pytest.mark.parametrize("places", [3, 12])
@pytest.mark.parametrize("noise", [1e-20, 1e-25])
def test_noise_far_below_the_last_bit_of_a_float_leaves_the_floor_as_it_was(noise, places):
    starts = {"use": "decimal", "places": places, "count": 6}
    assert set(floors(map="logistic", n=8, noise=noise, starts=starts)) == {(1, 2)}


@pytest.mark.parametrize("map", ["julia", "coupled-logistic"])
def test_in_two_dimensions_the_oracle_under_noise_agrees_with_simulation(map):
    values = [0.3, 0.301, 0.302, 0.699, 0.7] if map != "julia" else [-0.7, -0.699, 0.7, 0.7005]
    members, rng = np.array(list(itertools.product(values, repeat=2))), np.random.default_rng(0)
    case = {"map": map, "n": 2, "noise": 2e-3, "starts": {"use": "grid", "values": values}}
    opened = sessions(**case)
    ends = np.repeat(members, 4000, axis=0)
    for _ in range(2):
        ends = opened[0].dynamics.step(ends) + 2e-3 * rng.standard_normal(ends.shape)
    laws = [
        stats.multivariate_normal(e.mean(axis=0), np.cov(e.T)) for e in np.split(ends, len(members))
    ]
    for session in opened:
        chances = [law.pdf(np.array(session.question.observation.y, float)) for law in laws]
        simulated = np.bincount(session.candidates.nearest(members)[1], chances, session.m)
        ours = np.exp(-session.oracle_scores(session.question.targets[0]))
        assert ours / ours.sum() == pytest.approx(simulated / simulated.sum(), abs=0.04)


def test_in_two_dimensions_noise_that_blurs_the_candidates_together_leaves_no_floor():
    case = {"map": "coupled-logistic", "n": 3, "starts": {"use": "uniform", "count": 4}}
    assert floors(**case, noise=1e-12) == floors(**case)
    assert set(floors(**case, noise=0.1)) == {(None, None)}


def test_past_the_tree_the_oracle_under_noise_is_about_as_good_as_simulation():
    members, rng = np.arange(1, 1000) / 1000, np.random.default_rng(0)
    ends = np.repeat(members[:, None], 300, axis=1)
    for _ in range(26):
        ends = 1 - abs(1 - abs(logistic(ends, 1) + 1e-10 * rng.standard_normal(ends.shape)))
    means, spreads = ends.mean(axis=1), ends.std(axis=1)
    ours, simulated = [], []
    starts = {"use": "decimal", "places": 3, "count": 60}
    for session in sessions(map="logistic", n=26, noise=1e-10, starts=starts):
        (fact,), (y,) = session.facts(), session.question.observation.y
        chances = np.exp(-(((float(y) - means) / spreads) ** 2) / 2) / spreads
        simulated.append(
            math.log2((chances >= chances[round(1000 * float(fact["start"])) - 1]).sum())
        )
        ours.append(fact["floor_log2_rank"])
    assert np.mean(simulated) > 1.5
    assert np.mean(ours) == pytest.approx(np.mean(simulated), abs=0.25)


def test_a_contracting_map_has_one_floor_whether_the_starts_are_drawn_or_whole():
    case = {"map": "logistic(mu=2.5)", "n": 120}
    whole = {fact["start"]: fact["floor"] for fact in facts(**case, starts="decimal")}
    assert max(whole.values()) < 3
    for fact in facts(**case, starts={"use": "decimal", "count": 5}):
        assert fact["floor"] == whole[fact["start"]]


def test_few_digits_do_not_make_rivals_of_members_with_another_y():
    starts = {"use": "decimal", "places": 3, "count": 5}
    assert set(floors(map="logistic", n=4, digits=2, starts=starts)) == {(1, 2)}


def test_past_the_tree_a_family_too_large_to_list_counts_the_orbits_that_join():
    def decimals(places):
        return {"use": "decimal", "places": places, "count": 2}

    assert set(floors(map="logistic", n=40, starts=decimals(12))) == {(1, 2)}
    assert set(floors(map="bernoulli", n=40, starts=decimals(6))) == {(1, 2**6)}
    assert set(floors(map="bernoulli", n=40, starts=decimals(30))) == {(None, None)}
    assert set(floors(map="logistic(mu=2.5)", n=900, starts=decimals(6))) == {(None, None)}


@pytest.mark.parametrize(("n", "places"), [(6, 2), (40, 2), (6, 6), (40, 6)])
def test_in_float64_the_rivals_are_the_members_whose_floats_give_the_same_y(n, places):
    sharing = Counter(logistic(np.arange(1, 10**places) / 10**places, n).tolist())
    starts = {"use": "decimal", "places": places, "count": 30}
    found = facts(map="logistic", n=n, arithmetic="float64", starts=starts)
    assert {fact["floor_hi"] for fact in found} == {1, 2}
    for fact in found:
        assert fact["floor_hi"] == sharing[logistic(float(fact["start"]), n)]


@pytest.mark.parametrize("n", [5, 40])
def test_the_oracle_is_told_the_points_of_any_of_but_not_which_was_drawn(n):
    class Three:
        def draw(self, dynamics, rng):
            return retrobench.AnyOf(["sqrt(2)-1", "2-sqrt(2)", "pi-3"])

    found = facts(map="logistic", n=n, starts={"use": Three, "count": 30})
    spans = {fact["start"]: (fact["floor_lo"], fact["floor_hi"]) for fact in found}
    assert spans == {"sqrt(2)-1": (1, 2), "2-sqrt(2)": (1, 2), "pi-3": (1, 1)}


def test_a_family_that_tells_no_prior_has_no_floor():
    assert set(floors(map="logistic", n=3, starts={"use": "burn-in", "count": 2})) == {(None, None)}


def test_a_question_has_the_same_facts_alone_as_in_a_batch():
    starts = [{"use": name, "count": 4} for name in ("uniform", "decimal", "algebraic", "control")]
    case = {"map": ["logistic", "skew-tent"], "n": 5, "noise": [0, 1e-4], "starts": starts}
    planned = plan(Suite(Document({"cases": [case]}, "", Path.cwd()), "", 0, None, View(), []))
    alone = [next(planned.open([question])).facts() for question in planned.questions]
    assert alone == [session.facts() for session in planned.open(planned.questions)]
