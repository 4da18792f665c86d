"""From a suite's cases to questions. Starts that share y share a question."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from retrobench import _limits
from retrobench._contract.rankers import ArithmeticName
from retrobench._errors import InputError, summary
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.forest import Observation
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest
from retrobench._suite.plan import Entry, Plan, Row
from retrobench._suite.suite import Suite
from retrobench._tracks.retrodiction.cases import Case
from retrobench._tracks.retrodiction.families import Family, Start, families_from
from retrobench._tracks.retrodiction.past_tree import check_y_remembers
from retrobench._tracks.retrodiction.priors import Atoms, Prior, WholeFamily
from retrobench._tracks.retrodiction.question import Question, Setting, Target, dynamics_of
from retrobench._tracks.retrodiction.remembering import forget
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
    forget()
    blocks = list(_blocks(suite, "cases"))
    has_searcher = any(spec.offers("search") for spec in suite.methods)
    has_trees = any(block.dynamics.enumerable(min(block.case.n)) for block in blocks)
    # A ranker that is run alone on a suite with deep cells skips those, and answers the rest.
    if suite.methods and not has_searcher and not (suite.is_selection and has_trees):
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
                families = families_from(case.starts, suite)
            for spec in suite.specs("map", "map", case.map):
                with at("map"):
                    dynamics = _tried(spec)
                for family in families:
                    with at("starts"):
                        problems += len(_crossed(case)) * family.size(dynamics)
                    if problems > _limits.PROBLEMS:
                        raise InputError(
                            f"a suite may have at most {_limits.PROBLEMS:,} problems; "
                            f"give {family.label} a smaller `count`"
                        )
                    yield _Block(key, case, spec, dynamics, family)


def _crossed(case: Case) -> list[tuple[int, float, float, ArithmeticName]]:
    return list(itertools.product(case.n, case.noise, case.observation_noise, case.arithmetic))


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
    index_of: dict[tuple[str, Observation], int] = {}
    questions: list[Question] = []
    entries: dict[str, Entry] = {}
    for block in blocks:
        with at(block.key):
            for setting, cell, start, observation, target in _problems(block, seed):
                index = index_of.setdefault((setting.key, observation), len(questions))
                if index == len(questions):
                    questions.append(Question(setting, observation, []))
                question = questions[index]
                named = (cell["cell"], start.draw, target.key, question.identity)
                if (problem := digest(SCORING_VERSION, *named, length=16)) in entries:
                    raise InputError(f"it repeats a problem of the cell {cell['cell']!r}")
                row: Row = {
                    "problem": problem,
                    "question": question.identity[:16],
                    "draw": start.draw,
                    "control": start.pick is not None,
                }
                entries[problem] = Entry(index, len(question.targets), row | cell)
                question.targets.append(target)
    return questions, list(entries.values())


def _problems(
    block: _Block, seed: tuple[object, ...]
) -> Iterator[tuple[Setting, dict[str, object], Start, Observation, Target]]:
    with at("starts"):
        starts = block.family.starts(block.dynamics, seed)
    points, seeds = [start.point for start in starts], [f"{seed}/{each.draw}" for each in starts]
    digits, branches = block.case.digits, block.dynamics.branch_count
    for n, noise, observation_noise, arithmetic in _crossed(block.case):
        setting = Setting(block.map, n, noise, observation_noise, digits, branches, arithmetic)
        if not setting.enumerable:
            with at("n"):
                _check_past_the_tree(block, setting, starts)
        try:
            observations = setting.experiment.observe(points, seeds)
        except Exception as error:
            raise InputError(f"{block.map.label}: {summary(error)}") from None
        cell, prior = _cell(block, setting), _prior(block, setting, starts)
        for start, observation in zip(starts, observations, strict=True):
            target = Target(start.point, start.pick, start.among or prior)
            yield setting, cell, start, observation, target


def _check_past_the_tree(block: _Block, setting: Setting, starts: list[Start]) -> None:
    if any(start.pick is not None for start in starts):
        raise _too_deep(block, setting.n, "a control start needs its candidates")
    if setting.noisy:
        check_y_remembers(block.dynamics, setting.n, setting.noise, setting.observation_noise)


def _cell(block: _Block, setting: Setting) -> dict[str, object]:
    key = {
        "ladder": block.case.ladder,
        "map": block.map.label,
        "n": setting.n,
        "noise": setting.noise,
        "observation_noise": setting.observation_noise,
        "arithmetic": setting.arithmetic,
        "digits": setting.digits,
        "family": block.family.label,
    }
    return {"cell": " ".join(SCORING.describe(key)), **key, "branches": setting.branches}


def _prior(block: _Block, setting: Setting, starts: list[Start]) -> Prior | None:
    """What the oracle is told of all the block's starts, in the form that is cheapest to use."""
    family = block.family
    if family.is_whole and not setting.noisy:
        return WholeFamily(digest(block.key, family.label, family.spec and family.spec.identity))
    if family.spec is None:
        return Atoms([start.point for start in starts])
    return family.spec if family.is_finite or family.spec.offers("log_density") else None
