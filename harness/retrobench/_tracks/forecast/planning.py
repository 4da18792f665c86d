"""From a suite's cases to forecast questions."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._plugins.call_syntax import format_call
from retrobench._plugins.series import generated
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest
from retrobench._suite.plan import Entry, Plan
from retrobench._suite.suite import Suite
from retrobench._tracks.forecast.cases import DEFAULT_TRAIN, Case, LyapunovTimes
from retrobench._tracks.forecast.measuring import gauge_for
from retrobench._tracks.forecast.question import SHORTEST_HISTORY, Question, Record
from retrobench._tracks.forecast.records import Scale
from retrobench._tracks.forecast.scoring import SCORING
from retrobench._tracks.forecast.session import open_sessions
from retrobench._validation import at

SCORING_VERSION = 1
"""Goes up when a rule changes what a number means. It is part of every problem's id."""
_DEFAULT_ORIGINS = 200
_FEW_BLOCKS = 12
"""Past this many blocks of origins, a longer series gives longer blocks as well as more."""


def plan(suite: Suite) -> Plan:
    made: dict[tuple[str, str], Record] = {}

    def record(spec: Spec) -> Record:
        if (name := (spec.key, spec.label)) not in made:
            made[name] = Record(spec, generated(spec, suite.seed), suite.seed)
        return made[name]

    questions: list[Question] = []
    entries: dict[str, Entry] = {}
    notes: dict[str, None] = {}
    known_metrics: dict[str, str] = {}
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
            metrics = _metrics(suite, case, known_metrics)
            for question, protocol in _questions(case, taught, tested, metrics):
                for entry in _entries(question, len(questions), protocol):
                    if entries.setdefault(entry.row["problem"], entry) is not entry:
                        raise InputError(f"it repeats a problem of the cell {entry.row['cell']!r}")
                questions.append(question)
                if len(entries) > _limits.PROBLEMS:
                    raise InputError(f"a suite may have at most {_limits.PROBLEMS:,} problems")
    return Plan(questions, list(entries.values()), open_sessions, notes=list(notes))


def further_metrics(plan: Plan) -> list[str]:
    """The labels of the metric plugins that apply to some problem."""
    return list({label: None for entry in plan.problems for label in entry.row["scales"]})


def _metrics(suite: Suite, case: Case, known: dict[str, str]) -> list[Spec]:
    """`known` gathers the key of each label, so that a label means one thing in all cases."""
    specs, built_in = suite.specs("metric", "metrics", case.metrics or []), SCORING.metrics
    for spec in specs:
        is_taken = any(metric.name == spec.label.replace("-", "_") for metric in built_in)
        if is_taken or known.setdefault(spec.label, spec.key) != spec.key:
            raise InputError(f"two metrics are labelled {spec.label!r}; give one another `label`")
    return specs


def _scales(question: Question) -> dict[str, Scale]:
    """Tries each metric once, so that a fault in it is found before any method is blamed."""
    with at("metrics"):
        found = (gauge_for(spec, question.background()) for spec in question.metrics)
        gauges = list(filter(None, found))
        for gauge in gauges if question.repeat == 0 else ():
            gauge.value(*question.truth()[[-1, 0]])
    return {gauge.label: gauge.scale for gauge in gauges}


def _questions(
    case: Case, series: list[Record], tests: list[Record], metrics: list[Spec]
) -> Iterator[tuple[Question, str]]:
    """Each question, with the name of its protocol."""
    periods: list[int | None] = [*case.correct_every] if case.correct_every else [None]
    contexts: list[int | None] = [*case.context] if case.context else [None]
    others: list[Record | None] = [*tests] if tests else [None]
    for taught, noise, period, other in itertools.product(series, case.noise, periods, others):
        tested = other or taught
        _check_alike(taught, tested, noise)
        steps = period or _steps(case, tested)
        origins = _origins(case, tested, steps, period)
        split = max(_length(train, taught) for train in case.train)
        _check_range(taught, split)
        for train, context, repeat in itertools.product(case.train, contexts, range(case.repeats)):
            question = Question(
                taught=taught,
                tested=tested,
                split=split,
                origins=origins,
                steps=steps,
                noise=noise,
                tolerance=case.tolerance,
                repeat=repeat,
                taught_from=split - _length(train, taught),
                tested_from=int(origins[0]) - _length(train, tested),
                context=context,
                stated_lyapunov=case.lyapunov,
                metrics=metrics,
            )
            yield question, _protocol(case, question, train, period)


def _check_alike(taught: Record, tested: Record, noise: float) -> None:
    ours, theirs = taught.series, tested.series
    if (ours.values.shape[1], ours.alphabet) != (theirs.values.shape[1], theirs.alphabet):
        raise InputError(f"{tested.spec.label} lacks the columns or symbols of {taught.spec.label}")
    if noise and ours.alphabet:
        raise InputError(f"{taught.spec.label} is symbols, which cannot take Gaussian noise")


def _check_range(record: Record, split: int) -> None:
    """Errors are shares of the training range. Without one, scores would depend on the units."""
    train = record.series.values[:split]
    flat = np.ptp(train, axis=0) <= 4 * np.spacing(abs(train).max(axis=0))
    if flat.any() and not record.series.alphabet:
        column, several = int(flat.argmax()), len(flat) > 1
        raise InputError(
            f"{f'column {column} of ' * several}{record.spec.label} is {train[0, column]:g} "
            f"throughout its {split} training samples, so it has no range to measure errors "
            f"against; raise `train`{', or leave the column out' * several}"
        )


def _steps(case: Case, record: Record) -> int:
    if not isinstance(case.steps, LyapunovTimes):
        return case.steps
    if not (exponent := case.lyapunov or record.lyapunov):
        raise InputError(
            f"`steps` is in Lyapunov times, but {record.spec.label} has no known positive "
            "exponent; state it as `lyapunov`, in nats a sample"
        )
    # Rounding keeps the count the same on machines whose estimates differ in the last bits.
    steps = round(case.steps.lyapunov_times / exponent, 4)
    if steps > _limits.STEPS:
        raise InputError(
            f"{case.steps.lyapunov_times:g} Lyapunov times of {record.spec.label} are "
            f"{steps:,.0f} steps, and a forecast may have at most {_limits.STEPS:,}"
        )
    return max(1, math.ceil(steps))


def _length(train: float, record: Record) -> int:
    """The number of samples in a training part."""
    length = len(record.series.values)
    if train >= 1 and (train == 1 or not train.is_integer()):
        raise InputError(f"train is a share under 1 or a number of samples, not {train:g}")
    samples = int(train) if train > 1 else round(train * length)
    if not 2 * SHORTEST_HISTORY <= samples <= length:
        raise InputError(
            f"{record.spec.label} is too short for the split: it has {length} samples, which "
            f"gives {min(samples, length)} to train on, and training needs "
            f"{max(samples, 2 * SHORTEST_HISTORY)}"
        )
    return samples


def _origins(case: Case, record: Record, steps: int, period: int | None) -> NDArray[np.intp]:
    """The number of samples before each origin: evenly spread, or back to back in tracking."""
    length, split = len(record.series.values), max(_length(train, record) for train in case.train)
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


def _protocol(case: Case, question: Question, train: float, period: int | None) -> str:
    """The protocol's name, with every setting that is not the default."""
    numbers = {
        "train": (train, DEFAULT_TRAIN),
        "tolerance": (case.tolerance, Case.model_fields["tolerance"].default),
        "context": (question.context or 0, 0),
    }
    if not period and isinstance(case.steps, LyapunovTimes):
        numbers["lyapunov_times"] = (case.steps.lyapunov_times, 0)
    elif not period:
        numbers["steps"] = (question.steps, Case.model_fields["steps"].default)
    own: dict[str, object] = {"every": period} if period else {}
    own |= {"test": question.tested.spec.label} if case.test else {}
    own |= {key: f"{value:.12g}" for key, (value, usual) in numbers.items() if value != usual}
    return format_call("tracking" if period else "transfer" if case.test else "closed-loop", own)


def blocks_of(origins: NDArray[np.intp], steps: int) -> list[int]:
    """The block of each origin. Neighbours forecast the same samples, so they are one draw."""
    count = len(origins)
    gap = (origins[-1] - origins[0]) / max(count - 1, 1) or 1
    blocks = count / max(math.ceil(steps / gap), round(count ** (1 / 3)))
    blocks = max(1, round(min(blocks, math.sqrt(_FEW_BLOCKS * blocks))))
    return [position * blocks // count for position in range(count)]


def _entries(question: Question, index: int, protocol: str) -> Iterator[Entry]:
    key = {"series": question.taught.spec.label, "noise": question.noise, "protocol": protocol}
    cell, origins = " ".join(SCORING.describe(key)), question.origins.tolist()
    blocks = blocks_of(question.origins, question.steps)
    stream = digest(question.tested.trajectory, origins, blocks[-1], length=8)
    scales = _scales(question)
    for position, origin in enumerate(origins):
        row = {
            "problem": digest(SCORING_VERSION, cell, question.identity, origin, length=16),
            "draw": f"{stream}#{blocks[position]}",
            "cell": cell,
            **key,
            "repeat": question.repeat,
            "origin": origin,
            "steps": question.steps,
            "symbols": len(question.taught.series.alphabet or ()) or None,
            "magnitude": question.magnitude,
            "control": question.tested.series.control and bool(question.tested.series.alphabet),
            "periodic": question.tested.is_periodic,
            "scales": scales,
        }
        yield Entry(index, position, row)
