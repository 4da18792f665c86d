"""How often `compare` cries wolf, how small a loss it catches, and how often intervals hold.

Real random methods are run with many random streams. A trial gives each question two different
streams, one as the old result and one as the new, and compares them.
"""

from dataclasses import replace
from functools import partial

import numpy as np

import retrobench
from measuring import main, overall

STREAMS = 24
ALARM_TRIALS, LOSS_TRIALS = 1000, 200


class Restreamed:
    """The same ranker, as it would be after an edit that changes how it draws random numbers."""

    def __init__(self, inner: retrobench.Ranker, stream: int):
        self.inner, self.stream = inner, stream

    def score(self, problem, candidates):
        rng = problem.rng.spawn(STREAMS)[self.stream]
        return self.inner.score(replace(problem, rng=rng), candidates)


class RestreamedForecaster:
    def __init__(self, inner: retrobench.Forecaster, stream: int):
        self.inner, self.stream, self.predict = inner, stream, inner.predict

    def fit(self, train, context):
        self.inner.fit(train, replace(context, rng=context.rng.spawn(STREAMS)[self.stream]))


class Trials:
    def __init__(self, suite, wrapper, name, question, **options):
        method = {"use": wrapper, "inner": name, "sweep": {"stream": list(range(STREAMS))}}
        self.all = retrobench.run(suite, add=[method], cache=False, **options)
        self.first = len(self.all.methods) - STREAMS
        self.header = self.all.header | {"methods": self.all.header["methods"][-1:]}
        self.questions = np.unique(list(map(question, self.all.problems)), return_inverse=True)[1]
        self.rng = np.random.default_rng(0)

    def results(self, streams):
        width, label = len(self.all.methods), self.header["methods"][0]["label"]
        rows = [
            self.all.rows[index * width + self.first + stream] | {"method": label}
            for index, stream in enumerate(streams[self.questions] % STREAMS)
        ]
        return retrobench.Results(self.header, rows)

    def alarms(self, count, cell=None, worsen=None):
        """The share of trials with a regression: anywhere, or in a cell that is made worse."""
        alarms, size = 0, self.questions.max() + 1
        for _ in range(count):
            streams = self.rng.integers(STREAMS, size=size)
            old, new = (
                self.results(streams),
                self.results(streams + self.rng.integers(1, STREAMS, size)),
            )
            for index in new.cells.get(cell, []):
                worsen(new.rows[index])
            regressions = retrobench.compare(old, new).regressions
            alarms += any(cell in (None, change.cell) for change in regressions)
        return alarms / count

    def smallest_caught(self, cell, worsen, most):
        """By bisection, the loss that is caught 9 times in 10."""
        low, high = 0, most
        for _ in range(7):
            loss = (low + high) / 2
            caught = self.alarms(LOSS_TRIALS, cell, partial(worsen, loss)) >= 0.9
            low, high = (low, loss) if caught else (loss, high)
        return high


def rankers():
    """False alarms a comparison, and the bits lost in one cell that are caught 9 times in 10."""

    def worsen(loss, row):
        row["log2_rank"] += loss

    for suite, cell in (
        ("quick", "logistic n=10 decimal(places=2)"),
        ("standard", "logistic n=12 uniform"),
    ):
        for name in ("random", "particle-filter"):
            trials = Trials(suite, Restreamed, name, lambda row: row["question"], only="random")
            yield {
                "suite": suite,
                "ranker": name,
                "false alarms (%)": 100 * trials.alarms(ALARM_TRIALS),
                "smallest loss": trials.smallest_caught(cell, worsen, 4),
            }


def forecasters():
    """The same for forecasters on the logistic map, as a share of the horizon."""

    def worsen(loss, row):
        row["horizon"] *= 1 - loss

    for name, repeats in (("lstm", 1), ("esn(units=50)", 1), ("esn(units=50)", 12)):
        series = {"use": "orbit", "start": 0.2, "length": 2000, "label": "logistic"}
        case = {"series": series, "origins": 50, "repeats": repeats}
        suite = {"track": "forecast", "methods": "mean", "cases": case}
        trials = Trials(suite, RestreamedForecaster, name, lambda row: row["repeat"])
        yield {
            "forecaster": name,
            "repeats": repeats,
            "false alarms (%)": 100 * trials.alarms(ALARM_TRIALS),
            "smallest loss": trials.smallest_caught("logistic", worsen, 1),
        }


def intervals():
    """How often the 95% interval of `random` holds the truth, which is 0 bits over chance."""
    for suite in ("quick", "standard"):
        trials = Trials(suite, Restreamed, "random", lambda row: row["question"], only="random")
        held = 0
        for _ in range(ALARM_TRIALS):
            streams = trials.rng.integers(STREAMS, size=trials.questions.max() + 1)
            board = retrobench.leaderboard(trials.results(streams), by="none")
            method, *_ = overall(board).values()
            held += method["bits_low"] <= 0 <= method["bits_high"]
        yield {"suite": suite, "held (%)": 100 * held / ALARM_TRIALS}


if __name__ == "__main__":
    main(__doc__, rankers, forecasters, intervals)
