"""How often the gate, the flags and the fresh-seed test cry wolf, and what they catch.

Real random methods are run with many random streams. A trial gives each question or fit two
different streams, one as the old result and one as the new, and compares them.
"""

from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np
from msgspec import structs

import retrobench
from measuring import main
from retrobench._analysis.bootstrap import numbered
from retrobench._analysis.flags import flags
from retrobench._analysis.reseeding import drop
from retrobench._tracks.track import track_named
from simulated import CANDIDATES, forecasts, horizons_of, rankings, ranks_of

STREAMS, FITS = 12, 24
ALARM_TRIALS, LOSS_TRIALS = 1000, 100
LEVEL = 0.003


class Restreamed:
    """The same ranker, as it would be after an edit that changes how it draws random numbers."""

    def __init__(self, inner: retrobench.Ranker, stream: int):
        self.inner, self.stream = inner, stream

    def score(self, problem, candidates):
        rng = problem.rng.spawn(STREAMS)[self.stream]
        return self.inner.score(replace(problem, rng=rng), candidates)


class RankerTrials:
    def __init__(self, name):
        method = {"use": Restreamed, "inner": name, "sweep": {"stream": list(range(STREAMS))}}
        self.all = retrobench.run("quick", add=[method], only="stretch", cache=False)
        self.questions = numbered(map(attrgetter("question"), self.all.problems))

    def pair(self, rng):
        streams = rng.integers(STREAMS, size=self.questions.max() + 1)
        others = (streams + rng.integers(1, STREAMS, len(streams))) % STREAMS
        return self._results(streams), self._results(others)

    def _results(self, streams):
        scores = [self.all.score(i, 1 + each) for i, each in enumerate(streams[self.questions])]
        header = structs.replace(self.all.header, methods=self.all.header.methods[-1:])
        return retrobench.Results(header, self.all.problems, scores)


class ForecasterTrials:
    def __init__(self, method):
        series = {"use": "orbit", "start": 0.2, "length": 2000, "label": "logistic"}
        case = {"series": series, "origins": 50, "repeats": FITS}
        suite = {"track": "forecast", "methods": method, "cases": case}
        self.horizons = retrobench.run(suite, cache=False).column("horizon").reshape(FITS, -1, 1)

    def pair(self, repeats, rng):
        chosen = rng.permutation(self.horizons)[: 2 * repeats]
        return [forecasts([fits], random=True) for fits in np.split(chosen, 2)]


def verdicts(pair, count, worsen=None):
    """The shares of trials with a regression, and with an undecided loss."""
    rng, found = np.random.default_rng(0), []
    for _ in range(count):
        old, new = pair(rng)
        if worsen:
            new = replace(new, scores=list(map(worsen, new.problems, new.scores)))
        verdict = retrobench.compare(old, new)
        found.append((bool(verdict.regressions), bool(verdict.undecided)))
    return np.mean(found, axis=0)


def _figures(pair, worsen, most):
    """With the loss that is caught 9 times in 10, which is found by bisection."""
    alarms, undecided = verdicts(pair, ALARM_TRIALS)
    low, high = 0, most
    for _ in range(6):
        loss = (low + high) / 2
        caught = verdicts(pair, LOSS_TRIALS, partial(worsen, loss))[0] >= 0.9
        low, high = (low, loss) if caught else (loss, high)
    return {
        "false alarms (%)": 100 * alarms,
        "undecided (%)": 100 * undecided,
        "smallest loss": high if high < most else None,
    }


def rankers():
    """On `quick`: false alarms, and the bits lost in one cell or in all that are caught."""

    def worsen(cell, loss, problem, score):
        is_hit = cell in (None, problem.cell)
        return structs.replace(score, log2_rank=score.log2_rank + loss) if is_hit else score

    for name in ("random", "particle-filter"):
        trials = RankerTrials(name)
        for cell in ("logistic n=10 decimal(places=2)", None):
            figures = _figures(trials.pair, partial(worsen, cell), 2)
            yield {"ranker": name, "loss in": cell or "all cells"} | figures


def forecasters():
    """The same for forecasters on the logistic map, as a share of the horizon."""

    def worsen(loss, problem, score):
        return structs.replace(score, horizon=score.horizon * (1 - loss))

    for method in ("esn(units=50)", "lstm(lags=1, activation='relu', optimizer='adam')"):
        trials = ForecasterTrials(method)
        for repeats in (1, 5, 12):
            figures = _figures(partial(trials.pair, repeats), worsen, 1)
            yield {"forecaster": method, "repeats": repeats} | figures


def _flagged(results):
    return 100 * len(flags(results, track_named(results.track).scoring)) / len(results.methods)


def flagging():
    """Flags (%) of the best honest methods, and of ones that know some of the answers."""
    rng = np.random.default_rng(0)
    for draws in (5, 20, 100):
        row = {"draws": draws}
        for known, trials in ((0, 200_000 // draws), (0.5, 200), (1, 200)):
            shape, tie = (draws, trials), [[(1, 4)] * draws]
            tied = np.where(rng.random(shape) < known, 1, rng.integers(1, 5, shape))
            symbols = (rng.random((1, *shape)) < 0.1 + 0.9 * known).astype(int)
            made = {
                "control": rankings([ranks_of(known, shape, rng)], control=True),
                "floor": rankings([tied], floors=tie),
                "digits": forecasts([symbols], facts={"symbols": 10, "control": True}),
            }
            row |= {f"{name}, {known:.0%} known": _flagged(each) for name, each in made.items()}
        yield row


def _dropped(make, trials):
    """`make` gives results for a seed, with a column for each trial."""
    first, second = make(0, trials), make(1, trials)
    scoring = track_named(first.track).scoring
    return 100 * np.mean(
        [drop(first, second, m, scoring, LEVEL).significant for m in first.methods]
    )


def fresh_seeds():
    """Methods (%) that are found worse at a fresh seed, at a level of 0.3%."""
    rng = np.random.default_rng(0)

    def ranker(solved, seed, trials):
        return rankings([ranks_of(solved[seed], (32, trials), rng) for _ in range(4)], seed=seed)

    def forecaster(hazards, seed, trials):
        cells = [horizons_of(hazards[seed], 64, trials, rng)[None] for _ in range(2)]
        return forecasts(cells, seed=seed)

    for name, make, trials in (
        (f"a guesser among {CANDIDATES}", partial(ranker, (0, 0)), 2000),
        ("a ranker that solves 90%", partial(ranker, (0.9, 0.9)), 2000),
        ("a ranker that falls from 50% to 20%", partial(ranker, (0.5, 0.2)), 200),
        ("a good forecaster", partial(forecaster, (0.05, 0.05)), 2000),
        ("a forecaster that falls from 80 steps to 20", partial(forecaster, (0, 0.05)), 200),
    ):
        yield {"method": name, "found worse (%)": _dropped(make, trials)}


if __name__ == "__main__":
    main(__doc__, rankers, forecasters, flagging, fresh_seeds)
