"""Small seeded versions of benchmarks/intervals.py, and widths against known answers."""

import numpy as np
import pytest
from scipy import stats

import intervals
import retrobench
from simulated import forecasts, rankings
from support import made_up, overall


def interval(results, metric, method="m0"):
    record = overall(retrobench.leaderboard(results, metric=metric, by="none"))[method]
    return record[f"{metric}_low"], record[f"{metric}_high"]


@pytest.mark.parametrize(("cells", "starts"), [(1, 2), (1, 3), (1, 5), (1, 30), (12, 1), (12, 2)])
@pytest.mark.parametrize("solved", [0, 0.9])
def test_intervals_of_rankers_hold_at_any_size(cells, starts, solved):
    held = intervals.ranker_coverage(cells, starts, solved, 200, np.random.default_rng(0))
    assert min(held.values()) >= 0.92, held


@pytest.mark.parametrize("kind", intervals.FORECASTERS)
def test_intervals_of_forecasters_hold_on_three_blocks(kind):
    assert min(intervals.forecast_coverage(1, 24, kind, 200, np.random.default_rng(0))) >= 0.92


def test_intervals_cover_the_luck_of_fits_and_of_the_floor():
    rng = np.random.default_rng(0)
    assert intervals.fit_coverage(2, 0.5, 100, rng) >= 0.92
    assert intervals.score_coverage(3, 10, 0.5, 150, rng) >= 0.92


def test_a_large_sample_has_students_interval():
    ranks = np.random.default_rng(0).integers(1, 1025, 3000)
    low, high = stats.ttest_1samp(ranks, 0).confidence_interval()
    got = interval(rankings([ranks[:, None]]), "rank")
    assert got == pytest.approx((low, high), abs=0.1 * (high - low))


@pytest.mark.parametrize("hits", [0, 3, 20, 40])
def test_a_share_has_about_the_interval_of_clopper_and_pearson(hits):
    results = rankings([[[1]] * hits + [[900]] * (40 - hits)])
    assert interval(results, "top1") == pytest.approx(
        stats.binomtest(hits, 40).proportion_ci(), abs=0.025
    )


def test_one_start_at_several_depths_is_one_draw():
    ranks = np.random.default_rng(0).integers(1, 1025, 30)
    once, often = (
        interval(made_up({"m0": dict.fromkeys(depths, ranks)}), "rank")
        for depths in ([5], range(5, 15))
    )
    assert often == pytest.approx(once)


def test_repeats_that_change_nothing_do_not_narrow_an_interval():
    horizons = np.random.default_rng(0).integers(80, size=(1, 80, 1))
    once, often = (interval(forecasts([horizons.repeat(n, axis=0)]), "horizon") for n in (1, 30))
    assert often == pytest.approx(once)


@pytest.mark.parametrize(
    ("ranks", "metric", "reason"),
    [([[3]], "bits", "a single draw"), ([[3], [4]], "seconds", "no bound")],
)
def test_a_withheld_interval_says_why(ranks, metric, reason):
    board = retrobench.leaderboard(rankings([ranks]), metric=metric)
    assert overall(board)["m0"][f"{metric}_low"] is None
    assert reason in overall(board)["m0"][f"{metric}_withheld"]
    assert all(reason in " ".join(table.notes) for table in board.tables())
