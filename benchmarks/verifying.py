"""How often the statistical checks of `verify` fail an honest method.

Each method is run at many seeds. Every ordered pair of seeds then stands for one submission and its
fresh seed. The other two checks, of the facts and of the replay, involve no luck on one machine.
"""

import itertools

import retrobench
from measuring import main
from retrobench._analysis.flags import flags
from retrobench._analysis.reseeding import drop
from retrobench._api.verifying import FALSE_DROPS
from retrobench._tracks.track import track_named

SEEDS = range(1000, 1040)
RETRODICTION = {
    "methods": ["mdl", "zlib-decimal", "stretch", "random"],
    "map": "logistic",
    "n": [4, 7],
    "cases": [
        {"starts": [{"use": name, "count": 24} for name in ("decimal", "uniform", "control")]},
        {"starts": {"use": "decimal", "count": 24}, "noise": 1e-4},
    ],
}
FORECAST = {
    "track": "forecast",
    "methods": ["analogue(lags=2, delay=1)", "local-linear(lags=2, delay=1)", "persistence"],
    "steps": 30,
    "origins": 40,
    "cases": [
        {"series": "henon(length=1500)", "noise": [0.001, 0.01]},
        {"series": "pi-digits(length=1500, symbols=true)"},
    ],
}


def honest():
    """The share of submissions that are failed."""
    for suite in (RETRODICTION, FORECAST):
        runs = [retrobench.run(suite, seed=seed, cache=False, jobs=1) for seed in SEEDS]
        scoring = track_named(runs[0].track).scoring
        flagged = [flags(results, scoring) for results in runs]
        pairs = list(itertools.permutations(range(len(runs)), 2))
        for method in runs[0].methods:
            failed = sum(
                method in flagged[claimed] | flagged[fresh]
                or drop(runs[claimed], runs[fresh], method, scoring, FALSE_DROPS).significant
                for claimed, fresh in pairs
            )
            yield {
                "method": method,
                "pairs of seeds": len(pairs),
                "% failed": 100 * failed / len(pairs),
            }


if __name__ == "__main__":
    main(__doc__, honest)
