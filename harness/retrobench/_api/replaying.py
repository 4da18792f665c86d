"""From results back to the suite that made them, and whether running it again agrees."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from retrobench._analysis.chance import sign_p_value
from retrobench._analysis.scoring import Columns, Metric, Scoring
from retrobench._errors import InputError
from retrobench._numbers.types import Floats
from retrobench._plugins import registry
from retrobench._results.header import Method, Run
from retrobench._results.results import Results
from retrobench._suite.plan import Plan
from retrobench._suite.suite import Document

_LEAST_SAMPLE = 200
"""A sample has at least this many questions, if the suite does."""
_FALSE_DRIFTS = 0.003
"""The greatest chance that two processors' small differences are taken for an edit."""
_FAR_BETTER = 0.25
"""The mean share by which a metric in one cell must lead its replay to count as edited."""
_NEGLIGIBLE = 1e-6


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
    columns = range(len(replayed.methods))
    scores = [claimed.score(place[p.problem], k) for p in replayed.problems for k in columns]
    sample = Results(replayed.header, replayed.problems, scores)
    metrics = [each for each in scoring.extended(replayed).metrics if each.name != "seconds"]
    gains = {metric.label: _gains(metric, sample, replayed) for metric in metrics}
    causes = []
    for column, label in enumerate(replayed.methods):
        kept = {
            cell: [i for i in members if not sample.score(i, column).failed]
            for cell, members in replayed.cells.items()
        }
        if cells := [cell for cell in kept if not _agree(sample, replayed, kept[cell], column)]:
            more = f" and {len(cells) - 1} more" * (len(cells) > 1)
            causes.append(f"The rows of {label} do not replay in the cell {cells[0]!r}{more}.")
            causes += _explanations(replayed, column)
            continue
        for title, gain in gains.items():
            by_cell = {cell: gain[rows, column] for cell, rows in kept.items() if rows}
            if where := _where_better(by_cell, _FALSE_DRIFTS / len(metrics)):
                causes.append(f"The {title} of {label} is better than the replay's {where}.")
                break
    return causes


def _agree(claimed: Results, replayed: Results, rows: Sequence[int], column: int) -> bool:
    ours, theirs = ([each.score(i, column) for i in rows] for each in (claimed, replayed))
    return not rows or ours[0].agree(ours, theirs)


def _gains(metric: Metric, claimed: Results, replayed: Results) -> Floats:
    """How much better each claimed value is, as a share of the larger of the two."""
    theirs, ours = (metric.values(Columns(each)) for each in (claimed, replayed))
    if (
        (theirs == ours) | (ours != ours)
    ).all():  # This also settles ranks that are too large for a float.
        return np.zeros(ours.shape)
    theirs, ours = (
        np.nan_to_num(each.astype(float), posinf=1e300, neginf=-1e300) for each in (theirs, ours)
    )
    if metric.root:
        theirs, ours = np.sqrt(theirs), np.sqrt(ours)
    gains = (theirs - ours) / np.maximum(np.maximum(abs(theirs), abs(ours)), _NEGLIGIBLE)
    return np.where(abs(gains) < _NEGLIGIBLE, 0, gains) * (1 if metric.higher_is_better else -1)


def _where_better(gains: Mapping[str, Floats], level: float) -> str | None:
    """Where the claimed values lead by more than the differences between processors explain."""
    for cell, each in gains.items():
        if each.mean() > _FAR_BETTER and sign_p_value(np.sign(each)) <= level / len(gains):
            return f"in the cell {cell!r}"
    leads = np.sign([each.sum() for each in gains.values()])
    return "in cell after cell" if sign_p_value(leads) <= level else None


def _explanations(replayed: Results, column: int) -> list[str]:
    scores = replayed.scores_of(column)
    if failed := next((score for score in scores if score.failed), None):
        return [f"Here it has the status {failed.status}: {failed.message}."]
    if any(score.random for score in scores):
        return ["It is random, and replays only if it draws from the generator that it is given."]
    return []
