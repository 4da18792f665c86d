"""Flags, pooled seeds, and the test at a fresh seed."""

import numpy as np
import pytest

import retrobench
from retrobench._analysis.reseeding import drop
from retrobench._tracks.track import track_named
from simulated import forecasts, rankings, ranks_of
from support import overall, run


def test_a_method_that_beats_the_floor_is_flagged_and_cannot_win():
    fair = np.random.default_rng(0).integers(1, 5, 40)
    ranks = np.c_[np.ones(40, dtype=int), fair, np.full(40, 500)]
    results = rankings([ranks, ranks[:, [1, 1, 2]]], floors=[[(1, 4)] * 40] * 2)
    board = retrobench.leaderboard(results)
    assert board.flags == {
        "m0": ["m0 beats the floor beyond luck, in the cell 'tent n=10 family 0'."]
    }
    assert (board.winner, overall(board)["m0"]["place"]) == ("m1", None)
    assert "Flagged: m0" in board.brief()
    assert "m0" in retrobench.leaderboard(results, where={"family": "family 1"}).flags


@pytest.mark.parametrize("draws", [3, 12, 60])
def test_honest_methods_are_hardly_ever_flagged(draws):
    rng = np.random.default_rng(draws)
    for results in (
        rankings([ranks_of(0, (draws, 400), rng)], control=True),
        rankings([rng.integers(1, 3, (draws, 400))], floors=[[(1, 2)] * draws]),
    ):
        assert len(retrobench.leaderboard(results).flags) <= 1


def test_a_forecaster_that_knows_pi_is_flagged_and_the_control_counts_for_nothing():
    source = retrobench.plugin("series", "pi-digits", length=300)
    digits = retrobench.series_from(source, np.random.default_rng(0)).values

    def knows(history, steps):
        return digits[len(history) :][:steps]

    series = ["pi-digits(length=300, symbols=true)", "sine(length=300)"]
    results = run([knows, "persistence"], series=series, steps=5, origins=20)
    board = retrobench.leaderboard(results)
    assert list(board.flags) == ["knows"]
    on_the_sine = np.mean([row.horizon for row in results.scores_of(1)[20:]])
    assert overall(board)["persistence"]["horizon"] == pytest.approx(on_the_sine)


def test_luck_on_the_same_problems_is_not_counted_once_for_each_seed():
    lucky = [rankings([[[1]] * 2], control=True, listed=True, seed=seed) for seed in range(8)]
    assert not retrobench.leaderboard(*lucky).flags
    leaking = [rankings([[[1]] * 2], control=True, seed=seed) for seed in range(8)]
    assert retrobench.leaderboard(*leaking).flags


def test_seeds_narrow_an_interval_only_where_they_draw_other_starts():
    def width(*results):
        record = overall(retrobench.leaderboard(*results))["zlib-decimal"]
        return record["bits_high"] - record["bits_low"]

    def at_seeds(starts):
        return [run(["zlib-decimal"], map="tent", n=4, starts=starts, seed=s) for s in (0, 1)]

    listed, drawn = at_seeds("decimal(places=1)"), at_seeds({"use": "uniform", "count": 9})
    assert width(*listed) == pytest.approx(width(listed[0]))
    assert width(*drawn) < 0.8 * width(drawn[0])
    assert "18 problems in 1 cell, at 2 seeds" in str(retrobench.leaderboard(*drawn))


def test_nobody_gains_by_leaving_a_seed_out():
    first, second = rankings([[[2, 1]] * 4]), rankings([[[8]] * 4], seed=1)
    with pytest.raises(retrobench.InputError, match="'m1' was not run at seed 1"):
        retrobench.leaderboard(first, second)
    assert overall(retrobench.leaderboard(first, second, first, only="m0"))["m0"]["rank"] == 5
    with pytest.raises(retrobench.InputError, match="4 problems in one and 3 in the other"):
        retrobench.leaderboard(first, rankings([[[8, 1]] * 3], seed=1))


def worse(first, second):
    scoring = track_named(first.track).scoring
    return [drop(first, second, method, scoring, 0.01).significant for method in first.methods]


def test_a_fresh_seed_exposes_a_memory_and_spares_the_honest():
    rng = np.random.default_rng(0)
    claimed = rankings([ranks_of(np.r_[1, [0.9] * 300], (40, 301), rng)])
    fresh = rankings([ranks_of(np.r_[0, [0.9] * 300], (40, 301), rng)], seed=1)
    caught, *honest = worse(claimed, fresh)
    assert caught
    assert sum(honest) <= 3
    assert not worse(fresh, claimed)[0]


@pytest.mark.parametrize(("fit", "expected"), [("none", True), ("fixed", False)])
def test_a_learner_is_allowed_the_luck_of_its_training_data(fit, expected):
    first, second = (rankings([[[10 + 3 * seed]] * 50], seed=seed, fit=fit) for seed in (0, 1))
    assert worse(first, second) == [expected]


@pytest.mark.parametrize("random", [False, True])
def test_a_forecaster_may_collapse_at_a_fresh_seed_only_by_a_random_fit(random):
    first, second = (forecasts([[[[60 - 50 * s]] * 100]], seed=s, random=random) for s in (0, 1))
    assert worse(first, second) == [not random]
