"""Labelled problems for rankers that learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from retrobench._clock import uncharged
from retrobench._contract.rankers import Example
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest, generator, was_used
from retrobench._tracks.retrodiction.question import Question
from retrobench._tracks.retrodiction.session.in_tree import tree_sessions


@dataclass(frozen=True)
class TrainingSet:
    questions: Sequence[Question]

    def __str__(self) -> str:
        return "the training problems"

    @cached_property
    def key(self) -> str:
        return digest([question.key for question in self.questions])

    @property
    def plugins(self) -> Sequence[Spec]:
        return list(dict.fromkeys(spec for question in self.questions for spec in question.plugins))

    def examples(self, seed: tuple[object, ...]) -> list[Example]:
        examples = []
        for session in tree_sessions(self.questions):
            problem = session.problem(generator(*seed, session.question.identity))
            examples += [Example(problem, session.candidates, index) for index in session.indices]
        return examples

    def fit(self, method: Any, seed: tuple[object, ...]) -> bool:
        with uncharged():
            examples = self.examples(seed)
        before = [(each.problem.rng, each.problem.rng.bit_generator.state) for each in examples]
        method.fit(examples)
        return any(was_used(rng, state) for rng, state in before)
