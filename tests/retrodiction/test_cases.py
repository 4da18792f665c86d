"""The score of a case, cases in float64, and noise past the tree."""

import math
from fractions import Fraction

import pytest

import retrobench
from support import example, overall, run


def guessing(label, *guesses):
    def search(problem):
        yield from guesses

    return {"use": search, "label": label}


def in_a_loop(x, n):
    for _ in range(n):
        x = 4 * x * (1 - x)
    return x


def test_score_is_0_at_chance_and_100_at_the_floor_and_a_control_counts_for_nothing():
    def flat(problem, candidates):
        return [0] * len(candidates)

    def knows_one_depth(problem, candidates):
        places = [len(text) for text in candidates.decimal()]
        return places if problem.n == 4 else flat(problem, candidates)

    starts = [{"use": "decimal", "places": 3, "count": 12}, {"use": "control", "count": 12}]
    results = run([flat, knows_one_depth], map="logistic", n=[4, 8], starts=starts)
    board = overall(retrobench.leaderboard(results, metric=["score", "bits"]))
    scores = [board[name]["score"] for name in ("flat", "knows_one_depth", "floor", "chance")]
    assert scores == pytest.approx([0, 50, 100, 0], abs=1e-9)
    gap = sum(map(math.log2, range(1, 17))) / 16 - 0.5
    assert board["knows_one_depth"]["bits"] == pytest.approx(gap / 2)


def test_in_float64_y_is_what_a_python_loop_gives_and_the_ranker_is_told():
    floats, exact = (
        example("logistic", 10, 0.37, arithmetic=kind) for kind in ("float64", "exact")
    )
    assert floats.problem.y == in_a_loop(0.37, 10) != exact.problem.y
    assert (floats.problem.arithmetic, exact.problem.arithmetic) == ("float64", "exact")
    assert floats.candidates.values[floats.target, 0] == pytest.approx(0.37, abs=1e-14)


def test_in_float64_past_the_tree_a_guess_hits_if_it_rounds_to_the_start():
    methods = [
        guessing("typed", "1/3"),
        guessing("float", Fraction(1 / 3)),
        guessing("next float", math.nextafter(1 / 3, 1)),
    ]
    rows = run(methods, map="logistic", n=60, arithmetic=["exact", "float64"], starts=["1/3"]).rows
    assert [row["hit"] for row in rows] == [True, False, False, True, True, False]
    assert [row["cell"] for row in rows[::3]] == [
        "logistic n=60 listed",
        "logistic n=60 float64 listed",
    ]


def test_under_noise_past_the_tree_the_start_and_the_preimage_beside_it_both_hit():
    def beside(problem):
        # On this map the preimages of y are (y + k)/2ⁿ.
        k = math.floor(0.3 * 2**problem.n)
        yield from ((problem.y + k + 1) / 2**problem.n, (problem.y + k) / 2**problem.n)

    methods = [guessing("start", 0.7, 0.3), beside, guessing("close", "0.3+10^-20")]
    rows = run(methods, map="bernoulli", n=30, noise=1e-13, starts=[0.3]).rows
    assert [(row["hit"], row["rank_lo"]) for row in rows] == [(True, 2), (True, 2), (False, 2)]
    assert 1e-16 < rows[0]["distance"] < 5e-13


@pytest.mark.parametrize("map", ["logistic", "tent"])
def test_noise_that_leaves_y_no_trace_of_the_start_is_refused(map):
    # 2⁴⁰ times the noise is about the width of the domain.
    with pytest.raises(
        retrobench.InputError, match=r"says nothing about the start; use n = 4[0-2] "
    ):
        run([guessing("g")], map=map, n=60, noise=1e-12, starts=[0.3])


def test_noise_on_y_alone_is_not_stretched():
    (row,) = run([guessing("g", 0.3)], map="tent", n=500, observation_noise=0.01, starts=[0.3]).rows
    assert row["hit"]
    with pytest.raises(retrobench.InputError, match="use less noise"):
        run([guessing("g")], map="tent", n=500, observation_noise=5, starts=[0.3])
