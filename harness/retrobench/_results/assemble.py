"""From a run's outcomes to its results."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from retrobench._plugins.spec import Spec, name_of
from retrobench._results.environment import environment
from retrobench._results.file import FORMAT_VERSION
from retrobench._results.results import Results, describe_cells
from retrobench._suite.plan import FACTS, Outcome, Plan, Row
from retrobench._suite.suite import Suite

ScoreFields = Callable[[Row, Outcome, int], Row]
"""A track's fields for one problem (with its facts), given an outcome and the problem's place."""


def assemble(
    suite: Suite,
    plan: Plan,
    outcomes: Sequence[Mapping[str, Outcome]],
    score_fields: ScoreFields,
    run: dict[str, Any],
    track: dict[str, Any],
) -> Results:
    """`run` and `track` are what the header says of the command and of the scoring rules."""
    rows, traced = [], set()
    for entry in plan.problems:
        answers = outcomes[entry.question]
        problem = entry.row | answers[FACTS].scores[entry.position]
        for spec in suite.methods:
            outcome = answers[spec.label]
            row = {
                "method": spec.label,
                **problem,
                **score_fields(problem, outcome, entry.position),
                "status": outcome.status,
                "seconds": round(outcome.seconds, 7),
                "random": outcome.random,
                "message": outcome.message,
            }
            if outcome.traceback and (spec.label, outcome.message) not in traced:
                traced.add((spec.label, outcome.message))
                # Results are passed on, and a home folder names its owner.
                row["traceback"] = outcome.traceback.replace(
                    f'File "{Path.home()}{os.sep}', f'File "~{os.sep}'
                )
            rows.append(row)
    table = {key: value for key, value in suite.document.table.items() if key != "methods"}
    described = {"name": suite.name, "seed": suite.seed, **run, "suite": _plain(table)}
    header = {
        "format": "retrobench",
        "format_version": FORMAT_VERSION,
        **track,
        "runs": [described | {"environment": environment()}],
        "methods": list(map(_describe, suite.methods)),
        "cells": describe_cells(entry.row for entry in plan.problems),
        "notes": list(plan.notes),
    }
    return Results(header, rows)


def _describe(spec: Spec) -> dict[str, Any]:
    return {
        "label": spec.label,
        "use": _plain({"use": spec.name, **spec.written}),
        "parameters": spec.parameters,
        "distribution": spec.origin.distribution,
        "version": spec.origin.version,
        "source_digest": spec.origin.source_digest,
    }


def _plain(value: Any) -> Any:
    """A suite built in Python, as JSON."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return name_of(value) if callable(value) else str(value)
