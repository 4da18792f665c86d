"""Which methods beat a control or the floor beyond luck (docs/scoring.md).

The test is a bet. Stake a fixed share of a capital of 1 on the method's gain in each independent
draw. If the method cannot expect to gain, the capital ends above 1/α with a chance of at most α,
by Markov's inequality, whatever the distribution of the gains and however few the draws.
"""

import math
from collections.abc import Iterator
from operator import attrgetter

import numpy as np
from scipy.special import logsumexp

from retrobench._analysis.bootstrap import Grouping, numbered
from retrobench._analysis.scoring import Columns, Limit, Scoring
from retrobench._numbers.types import Floats, Indices
from retrobench._results.results import Results

FALSE_FLAGS = 0.003
"""The greatest chance that an honest method is flagged, in all its tests together."""
_STAKES = np.array([0.95, 0.5, 0.2, 0.05])


def flags(results: Results, scoring: Scoring) -> dict[str, list[str]]:
    """For each method that did better than an honest one can, sentences that say where."""
    found: dict[str, list[str]] = {}
    columns = Columns(results, list(scoring.baselines(results).values()))
    for limit in scoring.limits:
        level = FALSE_FLAGS / len(scoring.limits)
        for method, place in _beaten(results, columns, limit, level):
            label = results.methods[method]
            found.setdefault(label, []).append(f"{label} beats {limit.name} beyond luck, {place}.")
    return found


def _beaten(
    results: Results, columns: Columns, limit: Limit, level: float
) -> Iterator[tuple[int, str]]:
    """Half of the level goes to the cells together, and half is shared among the single cells."""
    with np.errstate(all="ignore"):
        measures = [each[:, : len(results.methods)] for each in limit.gains(columns)]
    gains = np.stack(measures, axis=-1).astype(float)
    applies = ~np.isnan(gains).any(axis=(1, 2))
    if not applies.any():
        return
    units = numbered(map(attrgetter(limit.unit), results.problems))
    members = {name: np.array(each) for name, each in results.cells.items()}
    cells = {name: kept for name, each in members.items() if len(kept := each[applies[each]])}
    singly = {
        name: _wins(gains[each], units[each], level / 2 / len(cells))
        for name, each in cells.items()
    }
    together = _wins(gains[applies], units[applies], level / 2)
    for method in range(len(results.methods)):
        if names := [name for name, won in singly.items() if method in won]:
            yield (
                method,
                f"in the cell {names[0]!r}" + f" and {len(names) - 1} more" * (len(names) > 1),
            )
        elif method in together:
            yield method, f"over {len(cells)} cell{'s' * (len(cells) > 1)}"


def _wins(gains: Floats, units: Indices, level: float) -> set[int]:
    """The methods whose capital, spread over all measures and stakes, reaches 1/level."""
    grouping, target = Grouping(units), -math.log(level)
    means = (grouping.sums(gains) / grouping.counts[:, None, None]).clip(-1)
    hopeful = np.flatnonzero(means.sum(axis=0).max(axis=1) > target)  # since log(1 + x) ≤ x
    capitals = {int(i): np.log1p(means[:, i, :, None] * _STAKES).sum(axis=0) for i in hopeful}
    return {i for i, logs in capitals.items() if logsumexp(logs) - math.log(logs.size) >= target}
