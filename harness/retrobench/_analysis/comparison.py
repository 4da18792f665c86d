"""Whether new results are worse than old ones (docs/ci.md)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from retrobench._analysis.scoring import Columns, Scoring
from retrobench._errors import InputError
from retrobench._results.merge import differences, is_same_problem
from retrobench._results.records import ProblemRecord
from retrobench._results.results import Results
from retrobench._suite.plan import FAILURES

FALSE_ALARMS = 0.01
"""The chance that a comparison may give to all its paired tests together."""
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Change:
    """One method in one cell. `verdict` is regression, improvement, unchanged or new."""

    method: str
    cell: str
    verdict: str
    reason: str = ""
    old: float | None = None
    new: float | None = None
    p_value: float | None = None
    """Of the paired test, corrected for the number of tests; None if no test was needed."""


@dataclass(frozen=True)
class Comparison:
    metric: str
    tolerance: float
    relative: bool
    changes: list[Change]
    environment: list[str]
    """What differs between the two runs' environments."""

    @property
    def regressions(self) -> list[Change]:
        return [change for change in self.changes if change.verdict == "regression"]


def compare(old: Results, new: Results, scoring: Scoring, tolerance: float | None) -> Comparison:
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise InputError(f"the tolerance must be a number that is not negative, not {tolerance}")
    place = {row.problem: index for index, row in enumerate(new.problems)}

    def is_kept(problem: ProblemRecord) -> bool:
        index = place.get(problem.problem)
        return index is not None and is_same_problem(old, new, problem, new.problems[index])

    paired = {
        cell: (members, [place[old.problems[i].problem] for i in members])
        for cell, members in old.cells.items()
        if all(is_kept(old.problems[i]) for i in members)
    }
    if not paired:
        causes = "; ".join(differences(old, new)) or "the facts of their problems differ"
        raise InputError(f"{old.source} and {new.source} have no cell in common: {causes}")
    judge = _Judge(old, new, scoring, scoring.gate.tolerance if tolerance is None else tolerance)
    changes = judge.verdicts(paired) + list(_unpaired(old, new, set(paired)))
    gate = scoring.gate
    return Comparison(gate.metric, judge.tolerance, gate.relative, changes, _environment(old, new))


def paired_p_value(
    changes: NDArray[np.float64], draws: list[object], luck: float, weight: int
) -> float:
    """One-sided, for a mean change as far from 0 as this one, with each draw counted once.

    It is a moderated t-test. A few draws say little of their own spread, and one says nothing, so
    theirs is pooled with `weight` presumed draws that scatter by `luck` more than the rows do.
    """
    _, unit = np.unique(np.array(draws), return_inverse=True)
    count, mean = unit.max() + 1, changes.mean()
    seen = count * (np.bincount(unit, changes - mean) ** 2).sum() / len(changes) ** 2
    presumed = weight * (luck**2 / count + changes.var() / len(changes))
    freedom = count - 1 + weight
    return float(stdtr(freedom, -abs(mean) / math.sqrt((seen + presumed) / freedom))) if mean else 1


class _Judge:
    def __init__(self, old: Results, new: Results, scoring: Scoring, tolerance: float) -> None:
        self.tolerance = tolerance
        self._old, self._new, self._gate = old, new, scoring.gate
        self._metric = scoring.metric(scoring.gate.metric)
        self._before, self._after = (self._metric.values(Columns(each)) for each in (old, new))

    def verdicts(self, paired: dict[str, tuple[list[int], list[int]]]) -> list[Change]:
        changes = [
            self._change(method, cell, *problems)
            for method in self._old.methods
            if method in self._new.methods
            for cell, problems in paired.items()
        ]
        tests = sum(change.p_value is not None for change in changes)
        return [self._corrected(change, tests) for change in changes]

    def _change(self, method: str, cell: str, olds: list[int], news: list[int]) -> Change:
        was, now = (olds, self._old.methods.index(method)), (news, self._new.methods.index(method))
        before, after = self._before[was], self._after[now]
        change = Change(method, cell, "unchanged", "", float(before.mean()), float(after.mean()))
        then, status = self._old.column("status")[was], self._new.column("status")[now]
        lost = ((then == "ok") & (status != "ok")) | (
            (then == "skipped") & np.isin(status, FAILURES)
        )
        if lost.any():
            row = self._new.score(news[lost.argmax()], now[1])
            reason = f"{lost.sum()} new {row.status}: {row.message}"
            return replace(change, verdict="regression", reason=reason)
        moves = after - before
        if self._old.column("random")[was].any() or self._new.column("random")[now].any():
            draws = [getattr(self._old.problems[index], self._gate.unit) for index in olds]
            luck = self._gate.luck * (
                max(before.mean(), after.mean()) if self._gate.relative else 1
            )
            p_value = paired_p_value(moves, draws, luck, self._gate.luck_weight)
            change = replace(change, p_value=p_value)
        moved = float(moves.mean())
        allowed = self.tolerance * (abs(before.mean()) if self._gate.relative else 1)
        if abs(moved) <= allowed + _ROUNDING:
            return change
        if (moved > 0) == self._metric.higher_is_better:
            return replace(change, verdict="improvement")
        return replace(change, verdict="regression", reason="worse by more than the tolerance")

    @staticmethod
    def _corrected(change: Change, tests: int) -> Change:
        if change.p_value is None:
            return change
        p_value = min(1.0, change.p_value * tests)
        if change.verdict != "unchanged" and p_value > FALSE_ALARMS:
            return replace(change, p_value=p_value, verdict="unchanged", reason="within its noise")
        return replace(change, p_value=p_value)


def _unpaired(old: Results, new: Results, paired: set[str]) -> Iterator[Change]:
    """What only one side has."""
    for method in old.methods:
        for cell in old.cells:
            if method not in new.methods:
                yield Change(method, cell, "regression", "the method is missing")
            elif cell not in paired:
                how = "has other problems now" if cell in new.cells else "is missing"
                yield Change(method, cell, "regression", f"the cell {how}")
    known = {row.problem for row in old.problems}
    failed = {
        (row.method, problem.cell): f"new {row.status}: {row.message}"
        for problem, row in new.failed
        if row.problem not in known or row.method not in old.methods
    }
    for method in new.methods:
        for cell in new.cells:
            if (method, cell) in failed:
                yield Change(method, cell, "regression", failed[method, cell])
            elif method not in old.methods or cell not in old.cells:
                yield Change(method, cell, "new")


def _environment(old: Results, new: Results) -> list[str]:
    before, after = (
        each.header.runs[0].environment
        | {"seed": each.header.runs[0].seed}
        | {f"parameters of {m.label}": m.parameters for m in each.header.methods}
        for each in (old, new)
    )
    return [
        f"{key}: {value} -> {after[key]}"
        for key, value in before.items()
        if key in after and value != after[key]
    ]
