"""Replaying problems in this process, where a debugger can follow."""

import contextlib
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs

from retrobench._analysis.scoring import Columns
from retrobench._api.arguments import PluginFiles, listed
from retrobench._api.replaying import document_of, with_hint, with_methods
from retrobench._api.running import planned
from retrobench._api.storing import ResultsSource, load
from retrobench._errors import InputError, unknown
from retrobench._plugins import registry
from retrobench._plugins.resolving import name_of
from retrobench._render.printable import Printable, Tables
from retrobench._results.records import ProblemRecord, ScoreRecord
from retrobench._results.results import Results
from retrobench._run.calls import Contender, failure, guarded
from retrobench._run.schedule import learns
from retrobench._suite.plan import FAILURES, Entry, Invalid, Plan
from retrobench._table import Table
from retrobench._tracks.track import Track, track_named

log = logging.getLogger("retrobench")

_Row = tuple[ProblemRecord, ScoreRecord]


def explain(
    results: ResultsSource,
    method: object,
    *,
    worst: int = 3,
    problem: str | None = None,
    plugins: PluginFiles = (),
    catch: bool = False,
) -> Printable:
    """Replays a method's worst problems, with the same random numbers and no time limit.

    Args:
        results: The results of a run, or their file.
        method: A label in the results, or the class or function that was run under that name.
        worst: How many problems to replay.
        problem: The id of one problem to replay instead, or the beginning of its id.
        plugins: Python files that offer plugins which are not installed.
        catch: Whether to show what the method raises in the output, rather than raise it.
    """
    loaded, label = load(results), name_of(method)
    if label not in loaded.methods:
        raise unknown("method", label, loaded.methods)
    column, run = loaded.methods.index(label), loaded.header.runs[0]
    chosen = _chosen(loaded, track_named(loaded.track), column, worst, problem)
    described = loaded.header.methods[column]
    if not isinstance(method, str):
        described = structs.replace(described, use=described.use | {"use": method})
    with registry.with_files(listed(plugins)):
        with with_hint(run):
            track, suite, plan = planned(with_methods(document_of(run), [described]), only=[label])
        entries = {entry.row["problem"]: entry for entry in plan.problems}
        if gone := [problem.problem for problem, _ in chosen if problem.problem not in entries]:
            raise InputError(
                f"the suite no longer gives problem {gone[0]}: its data or map has changed"
            )
        contender = Contender(suite.methods[0], suite.seed)
        # A debugger talks to stdout, so only output that is piped is kept clear of the method's.
        with contextlib.redirect_stdout(
            sys.stdout if sys.stdin.isatty() or not catch else sys.stderr
        ):
            if plan.training and learns(contender.spec, plan):
                fit = partial(contender.fit, plan.training)
                if (outcome := (guarded(fit) if catch else fit()).outcome).failed:
                    notes = [outcome.message, *outcome.traceback.splitlines()]
                    return Tables(Table(f"The fit of {label} failed", [], [], 0, notes))
                contender = replace(contender, fitted=outcome.scores)
            return Tables(
                *(
                    _replayed(contender, plan, entries[row[0].problem], row, track, catch)
                    for row in chosen
                )
            )


def _chosen(
    results: Results, track: Track, column: int, worst: int, problem: str | None
) -> Sequence[_Row]:
    rows = list(zip(results.problems, results.scores_of(column), strict=True))
    if problem is not None:
        found = [row for row in rows if row[0].problem.startswith(problem)]
        if len(found) != 1:
            raise InputError(
                f"{len(found) or 'no'} problems have an id that starts with {problem!r}"
            )
        return found
    if worst < 1:
        raise InputError(f"worst must be at least 1, not {worst}")
    metric = track.scoring.metric(track.scoring.gate.metric)
    merit = metric.values(Columns(results))[:, column] * (1 if metric.higher_is_better else -1)
    answered = ~np.isin(results.column("status")[:, column], FAILURES)
    return [rows[index] for index in np.lexsort([merit, answered])[:worst]]


def _replayed(
    contender: Contender, plan: Plan, entry: Entry, row: _Row, track: Track, catch: bool
) -> Table:
    problem, score = row
    title = f"Problem {problem.problem}: {problem.cell}, {problem.description}"
    notes = [f"In the run: {score.status}: {score.message}"] if score.status != "ok" else []
    if score.status in ("crash", "timeout"):
        log.warning("replaying %s, a %s in the run", problem.problem, score.status)
    question = plan.questions[entry.question]
    (session,) = plan.open([question])
    answer = partial(contender.answer, question, session)
    try:
        outcome = (guarded(answer) if catch else answer()).outcome
    except Invalid as error:
        outcome = failure(error)
    if outcome.status != "ok":
        notes += [f"Now: {outcome.status}: {outcome.message}", *outcome.traceback.splitlines()]
        return Table(title, [], [], 0, notes)
    table = session.explanation(entry.position)
    key = track.scoring.gate.metric
    now, then = track.score_fields(problem, outcome, entry.position)[key], getattr(score, key)
    if now != then:
        notes.append(f"Its {key} is {now:.4g} now, and was {then:.4g} in the run.")
    return replace(table, title=f"{title}. {table.title}.", notes=notes)
