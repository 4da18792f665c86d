import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st

import retrobench
from retrobench._tracks.retrodiction.ranks import (
    mean_log2_rank,
    mean_prefix_code,
    mean_rank,
    tie_spans,
)
from support import overall, rows_of, run


@given(st.integers(1, 5000), st.integers(0, 5000))
def test_a_tie_is_the_mean_over_its_ranks(low, extra):
    ranks = np.arange(low, low + extra + 1)
    assert mean_log2_rank(low, low + extra) == pytest.approx(np.log2(ranks).mean(), abs=1e-11)

    def survival(r):
        return 1 / np.log(r + 2) - 1 / math.log(10_002)

    code = -np.log2((survival(ranks - 1) - survival(ranks)) / survival(0))
    assert mean_prefix_code(low, low + extra, 10_000) == pytest.approx(code.mean(), abs=1e-6)


@pytest.mark.parametrize("m", [2**64, 2**1000, 3**1000], ids=["2^64", "2^1000", "3^1000"])
def test_ties_hold_for_any_m(m):
    assert mean_log2_rank(1, m) == pytest.approx(math.log2(m) - 1 / math.log(2), abs=1e-9)
    assert mean_log2_rank(m - 1, m) == pytest.approx(math.log2(m), abs=1e-9)
    assert abs(Fraction(mean_rank(1, m)) / m - Fraction(1, 2)) < 1e-15
    loglog = 2 * math.log2(math.log(m)) - math.log2(math.log(2))
    assert mean_prefix_code(1, m, m) == pytest.approx(mean_log2_rank(1, m) + loglog, abs=0.1)


def test_many_starts_of_one_question_are_ranked_as_each_would_be_alone():
    scores = np.random.default_rng(0).integers(20, size=200)
    expected = [(sum(scores < own) + 1, sum(scores <= own)) for own in scores]
    assert tie_spans(scores, range(200)) == expected
    assert tie_spans(scores, range(5)) == expected[:5]


def scoring(function, label):
    return {"use": lambda problem, candidates: function(len(candidates)), "label": label}


def test_what_scores_mean():
    methods = [
        scoring(lambda m: [7] * m, "constant"),
        scoring(lambda m: [-np.inf, np.inf] * (m // 2), "infinite"),
        scoring(lambda m: [2**70 + k for k in range(m)], "huge"),
        scoring(lambda m: [Fraction(1, 10**30 + k) for k in range(m)], "fractions"),
        scoring(lambda m: [Decimal(k) for k in range(m)], "decimals"),
        scoring(lambda m: [np.nan] + [1] * (m - 1), "nan"),
        scoring(lambda m: [1] * (m + 1), "long"),
        scoring(lambda m: np.ones((m, 2)), "wide"),
        scoring(lambda m: ["a"] * m, "text"),
        scoring(lambda m: [None] * m, "nones"),
        scoring(lambda m: [1j] * m, "complex"),
        scoring(lambda m: None, "nothing"),
    ]
    rows = run(methods, map="logistic", n=3, starts=[0.35]).rows  # the fourth of eight
    got = {row["method"]: (row["status"], row["rank"]) for row in rows}
    valid = {"constant": 4.5, "infinite": 6.5, "huge": 4, "fractions": 5, "decimals": 4}
    assert got == dict.fromkeys(got, ("invalid", 8)) | {k: ("ok", v) for k, v in valid.items()}


def test_a_ranker_that_does_not_apply_gets_chance():
    class Picky:
        def applies(self, problem):
            return problem.n > 3

        def score(self, problem, candidates):
            return -candidates.values[:, 0]

    results = run([Picky], map="bernoulli", n=[3, 4], starts=[0.99])
    assert [(row["status"], row["rank"]) for row in results.rows] == [("skipped", 4.5), ("ok", 1)]
    assert not results.failures


def test_probabilities_are_normalised_so_that_nobody_can_claim_them_all():
    class Greedy:
        def score(self, problem, candidates):
            return np.zeros(len(candidates))

        log_probabilities = score

    (row,) = run([Greedy], map="tent", n=5, starts=[0.3]).rows
    assert row["code_bits"] == pytest.approx(5)


def guessing(label, *guesses):
    def search(problem):
        yield from guesses

    return {"use": search, "label": label}


def test_a_guess_stands_for_its_nearest_candidate_and_a_repeat_takes_no_place():
    def endless(problem):
        while True:
            yield 0

    methods = [  # the candidates are 0.1, 0.35, 0.6 and 0.85
        guessing("second", 0.12, 0.1, "1/3"),
        guessing("midway below", 0.225, 0.9),
        guessing("midway above", 0.475),
        guessing("silent"),
        guessing("far", -5, 7, 0.3),
        guessing("wrong", "nonsense"),
        endless,
    ]
    results = run(methods, map="bernoulli", n=2, starts=[0.35])
    spans = [(row["rank_lo"], row["rank_hi"]) for row in results.rows]
    assert spans == [(2, 2), (3, 4), (1, 1), (1, 4), (3, 3), (4, 4), (2, 4)]
    assert [row["method"] for row in results.failures] == ["wrong"]


def test_only_a_guess_that_finds_the_start_is_a_hit():
    methods = [  # the candidates are 0.1, 0.35, 0.6 and 0.85
        guessing("silent"),
        guessing("all the others", 0.1, 0.6, 0.85),
        guessing("last", 0.1, 0.6, 0.85, 0.35),
        guessing("wrong", "nonsense"),
        "stretch",
    ]
    results = run(methods, map="bernoulli", n=2, starts=[0.35])
    assert [row.get("hit") for row in results.rows] == [False, False, True, None, None]
    board = overall(retrobench.leaderboard(results, metric=["hit_rate", "rank"]))
    assert [board[name]["hit_rate"] for name in ("silent", "all the others", "last")] == [0, 0, 1]
    assert board["stretch"]["hit_rate"] is None

    (lone,) = run([guessing("silent")], map="bernoulli", n=0, starts=[0.35]).rows
    assert (lone["rank"], lone["hit"]) == (1, False)


def test_an_entry_that_does_both_scores_in_a_tree_and_searches_past_it():
    class Both:
        def score(self, problem, candidates):
            return -candidates.values[:, 0]

        def search(self, problem):
            return ["0.2", "0.35"]

    class Wrapper:
        def __getattr__(self, name):
            return getattr(Both(), name)

    for method in (Both, Wrapper):
        rows = run([method], map="bernoulli", n=[2, 30], starts=[0.35]).rows
        assert [(row["rank"], row.get("hit")) for row in rows] == [(3, None), (2, True)]


def test_guesses_in_the_plane():
    others = [complex(k, 1) / 10 for k in range(30)]
    (row,) = run([guessing("g", *others, (0.3, -0.4))], map="julia", n=1, starts=["0.3-0.4j"]).rows
    assert row["rank"] in (1, 2)
    (row,) = run(
        [guessing("g", -0.3 + 0.4j, "0.3-0.4i")], map="julia", n=4, starts=["0.3-0.4j"]
    ).rows
    assert row["rank"] == 2


def test_past_the_tree_every_new_guess_takes_a_place_and_scorers_are_skipped():
    methods = [guessing("hit", 0.5, "1/2", 0.3000001, "3/10"), guessing("miss", 0.5), "random"]
    results = run(methods, map="chebyshev", n=1000, starts=[0.3])
    m = 3**1000
    assert [(row["rank_lo"], row["rank_hi"], row["m"]) for row in results.rows] == [
        (3, 3, m),
        (2, m, m),
        (1, m, m),
    ]
    assert rows_of(results, "random")[0]["status"] == "skipped"
    retrobench.save(results, "deep.jsonl")
    board = retrobench.leaderboard("deep.jsonl", metric="rank")
    assert overall(board)["hit"]["rank"] == 3
    assert overall(board)["miss"]["rank"] / m == pytest.approx(0.5)
    assert "6.61e476" in str(board)
