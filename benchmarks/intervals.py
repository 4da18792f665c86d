"""How often the leaderboard's 95% intervals hold the truth, on made-up methods of known merit."""

from functools import partial

import numpy as np

from measuring import main
from retrobench._api.reading import standings_of
from simulated import CANDIDATES, STEPS, forecasts, horizons_of, rankings, ranks_of

TRIALS = 1000
RANKS = np.arange(1, CANDIDATES + 1)
LOG_CHANCE = np.log2(RANKS).mean()
SOLVED = (0, 0.03, 0.3, 0.7, 0.9, 0.97, 0.99)
"""The shares of problems that the made-up rankers solve."""


def held(results, metric, truth):
    """The share of the methods whose interval holds the truth, or None if it is withheld."""
    standings = standings_of([results], metric=metric)
    estimates = standings.estimates(standings.metrics[0], standings.overall)
    return _share(estimates[: len(results.methods)], truth)


def leads_held(results, truth):
    """The same for the lead of each even column over the next."""
    standings = standings_of([results])
    means = standings.means(standings.metrics[0], standings.overall)
    if means.withheld:
        return None
    following = np.roll(np.arange(len(means.value)), -1)
    lows, highs = np.array(means.less(following).interval())[:, : len(results.methods) : 2]
    return np.mean((lows <= truth) & (truth <= highs))


def _share(estimates, truth):
    shown = [each.low <= truth <= each.high for each in estimates if each.low is not None]
    return np.mean(shown) if shown else None


def _row(label, shares):
    """The least share of each kind, in percent."""
    least = {
        key: min((x for x in each if x is not None), default=None) for key, each in shares.items()
    }
    return label | {key: value and 100 * value for key, value in least.items()}


def ranker_coverage(cells, starts, solved, trials, rng):
    made = rankings([ranks_of(solved, (starts, trials), rng) for _ in range(cells)])
    rival = np.tile([solved, solved**2], trials // 2)
    pairs = rankings([ranks_of(rival, (starts, trials), rng) for _ in range(cells)])
    return {
        "bits": held(made, "bits", solved * LOG_CHANCE),
        "rank": held(made, "rank", solved + (1 - solved) * RANKS.mean()),
        "top10": held(made, "top10", solved + (1 - solved) * 10 / CANDIDATES),
        "lead": leads_held(pairs, (solved - solved**2) * LOG_CHANCE),
    }


def rankers():
    """The least share held (%), over a guesser and rankers that solve 3% to 99% of problems."""
    rng = np.random.default_rng(0)
    sizes = [(1, n) for n in (2, 3, 5, 10, 30, 100)] + [(4, 2), (30, 2), (30, 1), (8, 10)]
    for cells, starts in sizes:
        found = [ranker_coverage(cells, starts, solved, TRIALS, rng) for solved in SOLVED]
        yield _row({"cells": cells, "starts": starts}, {k: [f[k] for f in found] for k in found[0]})


def score_coverage(cells, starts, known, trials, rng):
    """The oracle's rank is skewed towards 1, and a ranker has it on a share `known` of problems."""
    hits = []
    for _ in range(trials // 5):
        oracle = np.ceil(CANDIDATES * rng.random((cells, starts, 1)) ** 3).astype(int)
        guesses = rng.integers(1, CANDIDATES + 1, (cells, starts, 5))
        ranks = np.where(rng.random(guesses.shape) < known, oracle, guesses)
        made = rankings(ranks, floors=oracle.repeat(2, axis=2).tolist())
        hits.append(held(made, "score", 100 * known))
    return np.mean([each for each in hits if each is not None])


def scores():
    """The share held (%) for `score`, whose floor is itself drawn."""
    rng = np.random.default_rng(0)
    for cells, starts in ((1, 2), (1, 5), (1, 30), (10, 4), (10, 30)):
        shares = {
            f"{k:.0%} known": [score_coverage(cells, starts, k, TRIALS, rng)]
            for k in (0, 0.5, 0.95)
        }
        yield _row({"cells": cells, "starts": starts}, shares)


def _calm_spells(length, methods, rng):
    """The hazard of an intermittent series: 0.5, but 0 in spells that take a tenth of the time."""
    calm = np.empty((length, methods), dtype=bool)
    calm[0] = rng.random(methods) < 0.1
    for time, chance in enumerate(rng.random((length - 1, methods))):
        calm[time + 1] = np.where(calm[time], chance > 1 / 60, chance < 1 / 540)
    return np.where(calm, 0, 0.5)


FORECASTERS = {
    "guesser": lambda *_: 0.8,
    "good": lambda *_: 0.05,
    "seldom wrong": lambda *_: 0.002,
    "intermittent": _calm_spells,
}


def _horizons(kind, origins, methods, rng):
    hazard = FORECASTERS[kind](origins * 10 + STEPS, methods, rng)
    return horizons_of(hazard, origins, methods, rng)


def forecast_coverage(cells, origins, kind, trials, rng):
    """Over several cells, the truth is the geometric mean that runs of this size centre on."""
    means = _horizons(kind, origins, 300_000 // origins, rng).mean(axis=0)
    truth = means.mean() if cells == 1 else np.expm1(np.log1p(means).mean())
    made = forecasts([_horizons(kind, origins, trials, rng)[None] for _ in range(cells)])
    return held(made, "horizon", truth), leads_held(made, 0)


def forecasters():
    """The share held (%) for the horizon, and the least for a lead. A block is 8 origins."""
    rng = np.random.default_rng(0)
    for cells, origins in (
        (1, 16),
        (1, 24),
        (1, 64),
        (1, 160),
        (1, 500),
        (4, 24),
        (7, 16),
        (24, 8),
        (24, 24),
        (24, 80),
    ):
        found = {kind: forecast_coverage(cells, origins, kind, TRIALS, rng) for kind in FORECASTERS}
        shares = {kind: [pair[0]] for kind, pair in found.items()}
        leads = [pair[1] for pair in found.values()]
        yield _row({"cells": cells, "origins": origins}, shares | {"lead": leads})


def fit_coverage(repeats, collapses, trials, rng):
    """A forecaster whose fit sometimes collapses, so that all its origins fail together."""
    horizons = _horizons("good", 100, trials, rng) * (rng.random((repeats, 1, trials)) > collapses)
    truth = (1 - collapses) * _horizons("good", 500, 600, rng).mean()
    return held(forecasts([horizons], random=True), "horizon", truth)


def fits():
    """The share held (%) with `repeats`, for fits that collapse 10% and 50% of the time."""
    rng = np.random.default_rng(0)
    for repeats in (2, 3, 8):
        shares = {f"{c:.0%}": [fit_coverage(repeats, c, TRIALS // 2, rng)] for c in (0.1, 0.5)}
        yield _row({"repeats": repeats}, shares)


def unbounded():
    """The share held (%) for `rmse`, which has no bound, by the distribution of the errors."""
    rng = np.random.default_rng(0)
    kinds = {
        "normal": (rng.standard_normal, 1),
        "exponential": (rng.standard_exponential, 2**0.5),
        "Student's t, 3 degrees": (partial(rng.standard_t, 3), 3**0.5),
        "log-normal": (partial(rng.lognormal, 0, 1), np.e),
    }
    for origins in (10, 16, 24, 50, 200):
        shape, shares = (1, 1, origins, TRIALS), {}
        for name, (draw, truth) in kinds.items():
            made = forecasts(np.ones(shape, dtype=int), errors=abs(draw(shape)), gap=STEPS)
            shares[name] = [held(made, "rmse", truth)]
        yield _row({"origins": origins}, shares)


if __name__ == "__main__":
    main(__doc__, rankers, scores, forecasters, fits, unbounded)
