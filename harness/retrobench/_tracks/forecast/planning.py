"""From a suite's cases to forecast questions."""

import itertools
import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import _limits
from retrobench._contract.series import Series
from retrobench._errors import InputError
from retrobench._plugins.call_syntax import format_call
from retrobench._plugins.series import generated
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest
from retrobench._suite.plan import Entry, Plan
from retrobench._suite.suite import Suite
from retrobench._tracks.forecast.question import SHORTEST_HISTORY, Question, Record
from retrobench._tracks.forecast.scoring import SCORING
from retrobench._tracks.forecast.session import open_sessions
from retrobench._validation import Deviation, OneOrMore, Settings, Whole, at

SCORING_VERSION = 1
"""Goes up when a rule changes what a number means. It is part of every problem's id."""
_DEFAULT_ORIGINS = 200
_Steps = Annotated[Whole, Field(ge=1, le=_limits.STEPS)]


class Case(Settings):
    """The lists are crossed."""

    series: OneOrMore[Any]
    train: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 0.67
    """A share of the series, or a number of samples."""
    origins: Annotated[Whole, Field(ge=1, le=_limits.ORIGINS)] | None = None
    steps: _Steps = 80
    noise: OneOrMore[Deviation] = Field(default=[0.0])
    tolerance: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 0.1
    correct_every: OneOrMore[_Steps] | None = None
    """Tracking: the forecast runs on, and is given the observations every so many steps."""
    test: OneOrMore[Any] | None = None
    """Other series to forecast, with what was learnt on `series`."""
    repeats: Annotated[Whole, Field(ge=1, le=1000)] = 1
    """Times to run it, each with other noise and other random numbers for the methods."""


def plan(suite: Suite) -> Plan:
    made: dict[str, Series] = {}

    def record(spec: Spec) -> Record:
        if spec.identity not in made:
            made[spec.identity] = generated(spec, suite.seed)
        return Record(spec, made[spec.identity], suite.seed)

    questions: list[Question] = []
    entries: dict[str, Entry] = {}
    notes: dict[str, None] = {}
    for index, case in enumerate(suite.cases(Case)):
        with at(f"cases[{index}]"):
            specs = suite.specs("series", "series", case.series)
            others = suite.specs("series", "test", case.test or [])
            with at("series"):
                taught = list(map(record, specs))
            with at("test"):
                tested = list(map(record, others))
            for each in taught + tested:
                notes |= dict.fromkeys(f"{each.spec.label}: {note}" for note in each.series.notes)
            for question, protocol in _questions(case, taught, tested):
                for entry in _entries(question, len(questions), protocol, case.repeats):
                    if entries.setdefault(entry.row["problem"], entry) is not entry:
                        raise InputError(f"it repeats a problem of the cell {entry.row['cell']!r}")
                questions.append(question)
                if len(entries) > _limits.PROBLEMS:
                    raise InputError(f"a suite may have at most {_limits.PROBLEMS:,} problems")
    return Plan(questions, list(entries.values()), open_sessions, notes=list(notes))


def _questions(
    case: Case, taught: list[Record], tested: list[Record]
) -> Iterator[tuple[Question, str]]:
    periods: list[int | None] = [*case.correct_every] if case.correct_every else [None]
    for first, noise, period in itertools.product(taught, case.noise, periods):
        for second in tested or [first]:
            ours, theirs = first.series, second.series
            if (ours.values.shape[1], ours.alphabet) != (theirs.values.shape[1], theirs.alphabet):
                raise InputError(
                    f"{second.spec.label} lacks the columns or symbols of {first.spec.label}"
                )
            if noise and ours.alphabet:
                raise InputError(f"{first.spec.label} is symbols, which cannot take Gaussian noise")
            steps = period or case.steps
            origins = _origins(case, second, steps, period)
            split, protocol = (
                _split(case, first),
                _protocol(case, period, second if tested else None),
            )
            for repeat in range(case.repeats):
                yield (
                    Question(first, second, split, origins, steps, noise, case.tolerance, repeat),
                    protocol,
                )


def _split(case: Case, record: Record) -> int:
    length = len(record.series.values)
    if case.train >= 1 and (case.train == 1 or not case.train.is_integer()):
        raise InputError(f"train is a share under 1 or a number of samples, not {case.train:g}")
    split = int(case.train) if case.train > 1 else round(case.train * length)
    if not 2 * SHORTEST_HISTORY <= split <= length:
        raise InputError(
            f"{record.spec.label} is too short for the split: it has {length} samples, which "
            f"gives {min(split, length)} to train on, and training needs "
            f"{max(split, 2 * SHORTEST_HISTORY)}"
        )
    return split


def _origins(case: Case, record: Record, steps: int, period: int | None) -> NDArray[np.intp]:
    """The length of the history at each origin: evenly spread, or back to back in tracking."""
    length, split = len(record.series.values), _split(case, record)
    possible = np.arange(split, length - steps + 1, period or 1)
    count = case.origins or max(1, min(_DEFAULT_ORIGINS, len(possible)))
    if count > len(possible):
        raise InputError(
            f"{record.spec.label} is too short for the split: of its {length} samples "
            f"{length - split} follow the training part, and {count} origin(s) of {steps} steps "
            f"need {steps + (count - 1) * (period or 1)}; lower `train`, `origins` or `steps`"
        )
    if count * steps * record.series.values.shape[1] > _limits.SERIES_VALUES:
        raise InputError(f"origins × steps × columns may be at most {_limits.SERIES_VALUES:,}")
    spread = np.arange(count) * (len(possible) - 1) // max(count - 1, 1)
    return possible[:count] if period else possible[spread]


def _protocol(case: Case, period: int | None, tested: Record | None) -> str:
    """Its name, with every setting that is not the default."""
    keys = ("train", "tolerance") if period else ("train", "tolerance", "steps")
    settings = {
        key: f"{value:.12g}"
        for key in keys
        if (value := getattr(case, key)) != Case.model_fields[key].default
    }
    own = ({"every": period} if period else {}) | ({"test": tested.spec.label} if tested else {})
    return format_call(
        "tracking" if period else "transfer" if tested else "closed-loop", own | settings
    )


def _entries(question: Question, index: int, protocol: str, repeats: int) -> Iterator[Entry]:
    key = {"series": question.taught.spec.label, "noise": question.noise, "protocol": protocol}
    cell, origins = " ".join(SCORING.describe(key)), question.origins.tolist()
    # Neighbouring origins forecast the same samples, so intervals resample blocks of them.
    # Repeats are independent, so where there are several, intervals resample those.
    gap = (origins[-1] - origins[0]) / max(len(origins) - 1, 1) or 1
    block = max(math.ceil(question.steps / gap), round(len(origins) ** (1 / 3)))
    stream = digest(question.tested.rough_digest, origins, block, repeats, length=8)
    for position, origin in enumerate(origins):
        row = {
            "problem": digest(SCORING_VERSION, cell, question.identity, origin, length=16),
            "draw": f"{stream}#{question.repeat if repeats > 1 else position // block}",
            "cell": cell,
            **key,
            "repeat": question.repeat,
            "origin": origin,
            "steps": question.steps,
            "symbols": len(question.taught.series.alphabet or ()) or None,
            "magnitude": question.magnitude,
        }
        yield Entry(index, position, row)
