"""From a run's outcomes to the two tables of its results, and to the lines of its header."""

import enum
import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from retrobench._plugins.resolving import name_of
from retrobench._plugins.spec import Spec
from retrobench._results.header import Method
from retrobench._results.records import ProblemRecord, Schema, ScoreRecord
from retrobench._suite.plan import Answers, Outcome, Plan, Traits

_JSON = (type(None), bool, int, float, str)
ScoreFields = Callable[[Any, Outcome, int], dict[str, Any]]
"""A track's own fields of a score, from the problem, an outcome and the problem's place in it."""


def tables(
    plan: Plan, answers: Answers, schema: Schema, score_fields: ScoreFields
) -> tuple[list[ProblemRecord], list[ScoreRecord]]:
    problems = [
        schema.problem(**entry.row, **answers.facts[entry.question][entry.position])
        for entry in plan.problems
    ]
    columns = [
        _scores(label, outcomes, plan, problems, schema, score_fields)
        for label, outcomes in answers.outcomes.items()
    ]
    return problems, [score for scores in zip(*columns, strict=True) for score in scores]


def _scores(
    label: str,
    outcomes: Sequence[Outcome],
    plan: Plan,
    problems: Sequence[ProblemRecord],
    schema: Schema,
    score_fields: ScoreFields,
) -> list[ScoreRecord]:
    pairs = list(zip(problems, outcomes, strict=True))
    random_cells = {problem.cell for problem, outcome in pairs if outcome.random}
    scores, traced = [], set()
    for entry, (problem, outcome) in zip(plan.problems, pairs, strict=True):
        score = schema.score(
            method=label,
            problem=problem.problem,
            status=outcome.status,
            seconds=round(outcome.seconds, 7),
            random=problem.cell in random_cells,
            message=outcome.message,
            **score_fields(problem, outcome, entry.position),
        )
        if outcome.traceback and outcome.message not in traced:
            traced.add(outcome.message)
            # Results are passed on, and a home folder names its owner.
            home = f'File "{Path.home()}{os.sep}'
            score.traceback = outcome.traceback.replace(home, f'File "~{os.sep}')
        scores.append(score)
    return scores


def describe_method(spec: Spec, traits: Traits, author: str | None, url: str | None) -> Method:
    """`author` and `url` stand in where the method's class does not give its own."""
    return Method(
        label=spec.label,
        use=as_json({"use": spec.name, **spec.written}),
        parameters=as_json(spec.parameters),
        distribution=spec.origin.distribution,
        version=spec.origin.version,
        source_digest=spec.origin.source_digest,
        libraries=traits.libraries,
        fit=traits.fit,
        author=spec.stated("author") or author,
        url=spec.stated("url") or url,
        added=spec.added,
    )


def as_json(value: Any) -> Any:
    """A part of a suite that was built in Python, as JSON can hold it."""
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(as_json, value))
    if isinstance(value, np.generic) and type(item := value.item()) in _JSON:
        return as_json(item)
    if isinstance(value, enum.Enum):
        return as_json(value.value)
    if type(value) in _JSON and not (isinstance(value, float) and not math.isfinite(value)):
        return value
    return name_of(value) if callable(value) else f"{value}"
