"""From a suite's cases to questions. Starts that share y share a question."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from retrobench import _limits
from retrobench._errors import InputError, summary
from retrobench._maps.domain import point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.observation import Experiment
from retrobench._maps.tree import Observation
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest
from retrobench._suite.plan import Entry, Plan
from retrobench._suite.suite import Suite
from retrobench._tracks.retrodiction.cases import Case
from retrobench._tracks.retrodiction.families import Family, Start, families_from
from retrobench._tracks.retrodiction.question import Question, Setting, Target, dynamics_of
from retrobench._tracks.retrodiction.scoring import SCORING
from retrobench._tracks.retrodiction.session import open_sessions
from retrobench._tracks.retrodiction.training import TrainingSet
from retrobench._validation import at

SCORING_VERSION = 1
"""Goes up when a rule changes what a number means. It is part of every problem's id."""


@dataclass(frozen=True)
class _Block:
    """One map and one family of one case."""

    key: str
    case: Case
    map: Spec
    dynamics: Dynamics
    family: Family


def plan(suite: Suite) -> Plan:
    questions, problems = test_questions(suite)
    return Plan(questions, problems, open_sessions, training_set(suite, questions))


def test_questions(suite: Suite) -> tuple[list[Question], list[Entry]]:
    blocks = list(_blocks(suite, "cases"))
    if suite.methods and not any(spec.offers("search") for spec in suite.methods):
        _check_enumerable(blocks, "only searchers run there, and no method here is one")
    return _questions(blocks, (suite.seed, "cases"))


def training_set(suite: Suite, held_out: Sequence[Question]) -> TrainingSet:
    """The suite's `[[train]]` problems, less any whose y is that of a held-out question."""
    blocks = list(_blocks(suite, "train"))
    _check_enumerable(blocks, "an example needs its candidates")
    questions, _ = _questions(blocks, (suite.seed, "train"))
    tested = {_coarse(question.observation) for question in held_out} if questions else set()
    return TrainingSet([q for q in questions if _coarse(q.observation) not in tested])


def _coarse(observation: Observation) -> tuple[int, ...]:
    """y to fewer places than any two ways of rounding it agree to."""
    return tuple(round(value * 10**24) for value in observation.y)


def _blocks(suite: Suite, section: str) -> Iterator[_Block]:
    problems = 0
    for index, case in enumerate(suite.cases(Case, section)):
        with at(key := f"{section}[{index}]"):
            with at("starts"):
                families = families_from(case.starts, suite.document.base)
            for spec in suite.specs("map", "map", case.map):
                with at("map"):
                    dynamics = _tried(spec)
                for family in families:
                    with at("starts"):
                        crossed = len(case.n) * len(case.noise) * len(case.observation_noise)
                        problems += crossed * family.size(dynamics)
                    if problems > _limits.PROBLEMS:
                        raise InputError(
                            f"a suite may have at most {_limits.PROBLEMS:,} problems; "
                            f"give {family.label} a smaller `count`"
                        )
                    yield _Block(key, case, spec, dynamics, family)


def _tried(spec: Spec) -> Dynamics:
    try:
        dynamics = dynamics_of(spec)
        _ = dynamics.branch_count, dynamics.is_rational, dynamics.bits_lost(1)
    except Exception as error:
        raise InputError(f"{spec.label}: {summary(error)}; see `retrobench check`") from None
    return dynamics


def _check_enumerable(blocks: Sequence[_Block], consequence: str) -> None:
    for block in blocks:
        with at(block.key), at("n"):
            if not block.dynamics.enumerable(n := max(block.case.n)):
                raise _too_deep(block, n, consequence)


def _too_deep(block: _Block, n: int, consequence: str) -> InputError:
    deepest = max(depth for depth in range(n) if block.dynamics.enumerable(depth))
    return InputError(
        f"n = {n} is past the limit of 2^24 candidates (n = {deepest} for {block.map.label}); "
        f"{consequence}"
    )


def _questions(
    blocks: Sequence[_Block], seed: tuple[object, ...]
) -> tuple[list[Question], list[Entry]]:
    index_of: dict[tuple[object, ...], int] = {}
    questions: list[Question] = []
    entries: dict[str, Entry] = {}
    for block in blocks:
        with at(block.key):
            with at("starts"):
                starts = block.family.starts(block.dynamics, seed)
            for setting, observations in _observed(block, starts, seed):
                cell = _cell(block, setting)
                targets = _targets(block, setting, starts, observations)
                for start, observation, target in zip(starts, observations, targets, strict=True):
                    key = (setting.identity, observation)
                    if (index := index_of.setdefault(key, len(questions))) == len(questions):
                        questions.append(Question(setting, observation, []))
                    question = questions[index]
                    problem = digest(
                        SCORING_VERSION,
                        cell["cell"],
                        start.draw,
                        target.key,
                        question.identity,
                        length=16,
                    )
                    if problem in entries:
                        raise InputError(f"it repeats a problem of the cell {cell['cell']!r}")
                    row = {
                        "problem": problem,
                        "question": question.identity[:16],
                        "draw": start.draw,
                        **cell,
                    }
                    entries[problem] = Entry(index, len(question.targets), row)
                    question.targets.append(target)
    return questions, list(entries.values())


def _observed(
    block: _Block, starts: list[Start], seed: tuple[object, ...]
) -> Iterator[tuple[Setting, list[Observation]]]:
    case, points = block.case, [start.point for start in starts]
    seeds = [f"{seed}/{start.draw}" for start in starts]
    for n, noise, observation_noise in itertools.product(
        case.n, case.noise, case.observation_noise
    ):
        needs_tree = noise or observation_noise or any(start.pick is not None for start in starts)
        with at("n"):
            if needs_tree and not block.dynamics.enumerable(n):
                raise _too_deep(block, n, "past it there is no noise and no control")
        experiment = Experiment(block.dynamics, n, case.digits, noise, observation_noise)
        try:
            observations = experiment.observe(points, seeds)
        except Exception as error:
            raise InputError(f"{block.map.label}: {summary(error)}") from None
        branches = block.dynamics.branch_count
        yield Setting(block.map, n, noise, observation_noise, case.digits, branches), observations


def _cell(block: _Block, setting: Setting) -> dict[str, object]:
    key = {
        "map": block.map.label,
        "n": setting.n,
        "noise": setting.noise,
        "observation_noise": setting.observation_noise,
        "digits": setting.digits,
        "family": block.family.label,
    }
    return {"cell": " ".join(SCORING.describe(key)), **key, "branches": setting.branches}


def _targets(
    block: _Block, setting: Setting, starts: list[Start], observations: list[Observation]
) -> list[Target]:
    """Each start, with what is needed to find the floor."""
    targets = [Target(start.point, start.pick) for start in starts]
    if setting.noisy or not block.family.is_finite:
        return targets
    if not block.family.is_whole:
        return [replace(target, family=block.family.spec) for target in targets]
    sharing = defaultdict(set)
    for start, observation in zip(starts, observations, strict=True):
        sharing[observation].add(point_text(start.point))
    return [
        replace(target, rivals=len(sharing[observation]))
        for target, observation in zip(targets, observations, strict=True)
    ]
