"""From results back to the suite that made them, and whether running it again agrees."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from retrobench._analysis.chance import sign_p_value
from retrobench._analysis.scoring import Columns, Scoring
from retrobench._errors import InputError
from retrobench._plugins import registry
from retrobench._results.header import Method, Run
from retrobench._results.results import Results
from retrobench._suite.plan import Plan
from retrobench._suite.suite import Document

_LEAST_SAMPLE = 200
"""A sample has at least this many questions, if the suite does."""
_FALSE_DRIFTS = 0.001
"""The greatest chance that two processors' small differences are taken for an edit."""


def with_methods(document: Document, methods: Sequence[Method]) -> Document:
    """The suite with these recorded methods in place of its own."""
    tables = [method.use | {"label": method.label} for method in methods]
    added = frozenset(place for place, method in enumerate(methods) if method.added)
    return replace(document, table=document.table | {"methods": tables}, added=added)


def document_of(run: Run) -> Document:
    """The suite as the run recorded it, which is without its methods."""
    source = Path(run.source)
    with contextlib.suppress(InputError):  # A shipped suite's data lie beside it.
        if not source.is_file():
            source = Path(registry.current().find("suite", run.source).loaded)
    return Document(run.suite, run.source, source.resolve().parent)


@contextlib.contextmanager
def with_hint(run: Run) -> Iterator[None]:
    """Adds to an error the plugin files that the run had, if there are none now."""
    try:
        yield
    except InputError as error:
        if not run.plugins or registry.current().files:
            raise
        options = " ".join(f"--plugin {file}" for file in run.plugins)
        raise InputError(f"{error}; the run had {options}") from None


def sample_of(plan: Plan, share: float, rng: np.random.Generator) -> Plan:
    """A plan with a share of each cell's questions, and all the problems that those answer."""
    share = min(1, max(share, _LEAST_SAMPLE / len(plan.questions)))
    cells = defaultdict(set)
    for entry in plan.problems:
        cells[entry.row["cell"]].add(entry.question)
    chosen = {
        int(number)
        for numbers in cells.values()
        for number in rng.permutation(sorted(numbers))[: math.ceil(share * len(numbers))]
    }
    places = {number: place for place, number in enumerate(sorted(chosen))}
    return replace(
        plan,
        questions=[plan.questions[number] for number in places],
        problems=[
            replace(e, question=places[e.question]) for e in plan.problems if e.question in places
        ],
    )


def rows_that_differ(claimed: Results, replayed: Results, scoring: Scoring) -> list[str]:
    """A sentence for each method whose rows do not replay. A claimed failure need not."""
    place = {problem.problem: index for index, problem in enumerate(claimed.problems)}
    order = [place[problem.problem] for problem in replayed.problems]
    metric = scoring.metric(scoring.gate.metric)
    excess = metric.values(Columns(claimed))[order] - metric.values(Columns(replayed))
    excess *= 1 if metric.higher_is_better else -1
    causes = []
    for column, label in enumerate(replayed.methods):
        cells, drifts = [], []
        for cell, members in replayed.cells.items():
            kept = [i for i in members if not claimed.score(order[i], column).failed]
            theirs = [claimed.score(order[i], column) for i in kept]
            if kept and not theirs[0].agree(theirs, [replayed.score(i, column) for i in kept]):
                cells.append(cell)
            drifts.append(excess[kept, column].sum())
        if cells:
            more = f" and {len(cells) - 1} more" * (len(cells) > 1)
            causes.append(f"The rows of {label} do not replay in the cell {cells[0]!r}{more}.")
            causes += _explanations(replayed, column)
        elif sign_p_value(np.sign(drifts)) <= _FALSE_DRIFTS:
            causes.append(
                f"The rows of {label} are a little better than the replay in cell after cell."
            )
    return causes


def _explanations(replayed: Results, column: int) -> list[str]:
    scores = replayed.scores_of(column)
    if failed := next((score for score in scores if score.failed), None):
        return [f"Here it has the status {failed.status}: {failed.message}."]
    if any(score.random for score in scores):
        return ["It is random, and replays only if it draws from the generator that it is given."]
    return []
