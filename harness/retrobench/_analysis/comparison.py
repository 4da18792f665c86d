"""Whether new results are worse than old ones (docs/gate.md)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from retrobench._analysis.judging import Change, Judge
from retrobench._analysis.scoring import Scoring
from retrobench._errors import InputError
from retrobench._results.merge import differences, is_same_problem
from retrobench._results.records import ProblemRecord
from retrobench._results.results import Results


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

    @property
    def undecided(self) -> list[Change]:
        return [change for change in self.changes if change.verdict == "undecided"]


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
    judge = Judge(old, new, scoring, scoring.gate.tolerance if tolerance is None else tolerance)
    changes = judge.verdicts(paired) + list(_unpaired(old, new, set(paired)))
    gate = scoring.gate
    return Comparison(gate.metric, judge.tolerance, gate.relative, changes, _environment(old, new))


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
