"""Whether a method did worse at another seed of the same suite than luck allows."""

from dataclasses import dataclass

import numpy as np

from retrobench._analysis.bootstrap import Grouping, numbered
from retrobench._analysis.chance import sign_p_value
from retrobench._analysis.scoring import Columns, Scoring
from retrobench._errors import unknown
from retrobench._results.pool import counterparts
from retrobench._results.results import Results


@dataclass(frozen=True)
class Drop:
    """A method's mean of the gated metric at two seeds, with cells weighted equally."""

    metric: str
    claimed: float
    fresh: float
    p_value: float
    significant: bool


def drop(claimed: Results, fresh: Results, method: str, scoring: Scoring, level: float) -> Drop:
    """Whether `method` is worse in `fresh`, which an honest one is at most `level` of the time.

    To an honest method the two seeds are alike, so the change from a draw to the draw in its place
    is as likely up as down. One that is trained is first allowed the luck of its training data.
    """
    order, gate = counterparts(claimed, fresh), scoring.gate
    metric, values, random = scoring.metric(gate.metric), [], np.zeros(len(order), dtype=bool)
    for results, places in ((claimed, np.arange(len(order))), (fresh, np.array(order))):
        if method not in results.methods:
            raise unknown("method", method, results.methods)
        column = results.methods.index(method)
        values.append(metric.values(Columns(results))[places, column])
        random |= results.column("random")[places, column] > 0
    before, after = values
    trained = gate.unit_is_fit or fresh.header.methods[fresh.methods.index(method)].fit != "none"
    losses, weights = np.zeros(len(order)), np.zeros(len(order))
    for members in claimed.cells.values():
        old, new = before[members], after[members]
        weights[members] = 1 / len(members) / len(claimed.cells)
        if (old != new).any():
            loss = old - new if metric.higher_is_better else new - old
            loss = loss - trained * gate.luck * (old if gate.relative else 1)
            losses[members] = loss / (1 + (old + new).mean() / 2 if gate.relative else 1)
    # Where the method's random numbers are what differs, the rows that share them move together.
    units = numbered(
        getattr(problem, gate.unit)
        if is_random and (gate.unit_is_fit or problem.problem == fresh.problems[place].problem)
        else problem.draw
        for problem, place, is_random in zip(claimed.problems, order, random, strict=True)
    )
    p_value = sign_p_value(Grouping(units).sums(losses * weights))
    means = (float(each @ weights) for each in (before, after))
    return Drop(gate.metric, next(means), next(means), p_value, p_value <= level)
