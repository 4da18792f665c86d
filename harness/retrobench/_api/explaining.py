"""Replaying problems in this process, where a debugger can follow."""

import contextlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from retrobench._api.arguments import PluginFiles, listed
from retrobench._api.running import planned
from retrobench._api.storing import ResultsSource, load
from retrobench._errors import InputError, unknown
from retrobench._plugins import registry
from retrobench._plugins.spec import name_of
from retrobench._render.printable import Printable, Tables
from retrobench._results.results import FAILURES, Results
from retrobench._run.calls import Contender
from retrobench._suite.plan import Entry, Invalid, Outcome, Plan, Row
from retrobench._suite.suite import Document
from retrobench._table import Table
from retrobench._tracks.track import Track, track_named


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

    `method` is a label in the results, or the class or function that was run under its name.
    What it raises is raised here, unless `catch` puts the traceback in the output instead.
    """
    loaded, label = load(results), name_of(method)
    if label not in loaded.methods:
        raise unknown("method", label, loaded.methods)
    column, run = loaded.methods.index(label), loaded.header["runs"][0]
    rows = _chosen(loaded, track_named(loaded.track), column, worst, problem)
    use = loaded.header["methods"][column]["use"] | (
        {} if isinstance(method, str) else {"use": method}
    )
    with registry.with_files(listed(plugins)):
        try:
            track, suite, plan = planned(_document(run, use | {"label": label}))
        except InputError as error:
            hint = "".join(f" --plugin {file}" for file in run["plugins"])
            raise InputError(
                f"{error}; the run had{hint}" if hint and not plugins else str(error)
            ) from None
        entries = {entry.row["problem"]: entry for entry in plan.problems}
        if gone := [row["problem"] for row in rows if row["problem"] not in entries]:
            raise InputError(
                f"the suite no longer gives problem {gone[0]}: its data or map has changed"
            )
        contender = Contender(suite.methods[0], suite.seed)
        # A debugger talks to stdout, so only output that is piped is kept clear of the method's.
        with contextlib.redirect_stdout(
            sys.stdout if sys.stdin.isatty() or not catch else sys.stderr
        ):
            if plan.training and contender.spec.offers("fit"):
                contender = replace(contender, fitted=contender.fit(plan.training))
            return Tables(
                *(
                    _replayed(contender, plan, entries[row["problem"]], row, track, catch)
                    for row in rows
                )
            )


def _document(run: dict[str, Any], method: object) -> Document:
    source = Path(run["source"])
    with contextlib.suppress(InputError):  # a shipped suite's data lie beside it
        source = (
            source
            if source.is_file()
            else Path(registry.current().find("suite", run["source"]).loaded)
        )
    return Document(run["suite"] | {"methods": [method]}, run["source"], source.resolve().parent)


def _chosen(
    results: Results, track: Track, column: int, worst: int, problem: str | None
) -> Sequence[Row]:
    rows = results.rows[column :: len(results.methods)]
    if problem is not None:
        found = [row for row in rows if row["problem"].startswith(problem)]
        if len(found) != 1:
            raise InputError(
                f"{len(found) or 'no'} problems have an id that starts with {problem!r}"
            )
        return found
    if worst < 1:
        raise InputError(f"worst must be at least 1, not {worst}")
    metric = track.scoring.metric(track.scoring.gate.metric)
    merit = metric.values(results.column)[:, column] * (1 if metric.higher_is_better else -1)
    answered = ~np.isin(results.column("status")[:, column], FAILURES)
    return [rows[index] for index in np.lexsort([merit, answered])[:worst]]


def _replayed(
    contender: Contender, plan: Plan, entry: Entry, row: Row, track: Track, catch: bool
) -> Table:
    place = f"start {row['start']}" if "start" in row else f"origin {row['origin']}"
    title = f"Problem {row['problem']}: {row['cell']}, {place}"
    notes = [f"In the run: {row['status']}: {row['message']}"] if row["status"] != "ok" else []
    if row["status"] in ("crash", "timeout"):
        print(f"replaying {row['problem']}, a {row['status']} in the run", file=sys.stderr)
    question = plan.questions[entry.question]
    (session,) = plan.open([question])
    try:
        if catch:
            outcome = contender.guarded(lambda: contender.answer(question, session))
        else:
            outcome = contender.answer(question, session)
    except Invalid as error:
        outcome = Outcome("invalid", message=str(error))
    if outcome.status != "ok":
        notes += [f"Now: {outcome.status}: {outcome.message}", *outcome.traceback.splitlines()]
        return Table(title, [], [], 0, notes)
    table = session.explanation(entry.position)
    key = track.scoring.gate.metric
    if (now := track.score_fields(row, outcome, entry.position)[key]) != row[key]:
        notes.append(f"Its {key} is {now:.4g} now, and was {row[key]:.4g} in the run.")
    return replace(table, title=f"{title}. {table.title}.", notes=notes)
