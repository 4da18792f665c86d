"""Figures from an independent implementation, and from the paper."""

import numpy as np
import pytest

from support import STOCK_ZLIB, mean, run, stock_zlib

METHODS = ["zlib-decimal", "zlib-binary", "bdm", "density", "high-density", "stretch"]
MEAN_RANKS = {
    "logistic": (1018.84, 1.58, 1.60, 1.59, 3.58, 366.7, 653.1, 369.1),
    "tent": (1008.52, 4.42, 4.48, 169.06, 415.74, 505.2, 504.3, 504.8),
    "bernoulli": (1024, 2.48, 2.52, 105.08, 388.75, 512.5, 512.5, 512.5),
}


@pytest.mark.parametrize("map", MEAN_RANKS)
def test_mean_ranks_over_the_99_two_place_starts(map):
    results = run(METHODS, map=map, n=10, starts="decimal")
    m, floor, *ranks = MEAN_RANKS[map]
    assert len(results.problems) == 99
    assert mean(results, "bdm", "m") == pytest.approx(m, abs=0.005)
    assert mean(results, "bdm", "floor") == pytest.approx(floor, abs=0.005)
    for method, rank in zip(METHODS, ranks, strict=True):
        if STOCK_ZLIB or "zlib" not in method:
            close = {"abs": 0.0051} if method in METHODS[:3] else {"rel": 0.01}
            assert mean(results, method, "rank") == pytest.approx(rank, **close), method


@stock_zlib
def test_the_papers_tent_example_is_a_tie_over_eight():
    (row,) = run(["zlib-decimal"], map="tent", n=7, starts=[0.68]).rows
    assert (row["m"], row["rank_lo"], row["rank_hi"], row["rank"]) == (128, 1, 8, 4.5)
    assert row["log2_rank"] == pytest.approx(np.log2(np.arange(1, 9)).mean())


def test_the_papers_julia_rank_one_is_a_tie_of_z_with_minus_z():
    starts = {"use": "grid", "values": [-0.05, -0.025, 0.025, 0.05]}
    results = run(["zlib-decimal", "stretch"], map="julia", n=10, starts=starts)
    assert mean(results, "zlib-decimal", "log2_rank") == pytest.approx(0.5)
    assert mean(results, "stretch", "log2_rank") == pytest.approx(0.5)


@pytest.mark.parametrize(("family", "code", "log2_rank"), [("box", 6.13, 4.0), ("disc", 5.61, 3.1)])
def test_figure_7_shows_the_probability_code(family, code, log2_rank):
    results = run(["density"], map="julia", n=8, starts={"use": family, "count": 600})
    assert mean(results, "density", "code_bits") == pytest.approx(code, abs=0.3)
    assert mean(results, "density", "log2_rank") == pytest.approx(log2_rank, abs=0.35)
