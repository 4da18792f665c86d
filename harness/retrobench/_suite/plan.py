"""What a track makes of a suite, in terms that the runner can work with."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from retrobench._plugins.spec import Spec
from retrobench._table import Table

Row = dict[str, Any]
FACTS = ""
"""Stands where a method's label would, for what is true of a question whatever the method."""


class Skipped(Exception):
    """The method does not apply to this question."""


class Invalid(Exception):
    """The method returned something that is no answer."""


class Session(Protocol):
    """A question, opened in a worker."""

    @property
    def raw_answer(self) -> list[Any]:
        """All of the last answer, to compare with another."""

    def facts(self) -> list[Row]:
        """For each of its problems, the fields that are the same whatever the method."""

    def answer(self, method: Any, rng: np.random.Generator) -> Any:
        """Asks a fresh instance of a method, and returns its scores as JSON."""

    def explanation(self, position: int) -> Table:
        """What the last answer made of one of the problems."""


class Question(Protocol):
    """What a method is asked once, for one or more problems. It travels to the workers."""

    @property
    def identity(self) -> str:
        """A digest of what a method can see, and of nothing else. It seeds the method."""

    @property
    def key(self) -> str:
        """A digest of that and of the answers, for the cache."""

    @property
    def plugins(self) -> Sequence[Spec]: ...

    @property
    def time_limit(self) -> float:
        """Seconds for one call, unless the run says otherwise."""

    @property
    def memory(self) -> int:
        """About how many bytes a worker needs for it."""

    def allowance(self, method: Spec) -> float:
        """The most seconds that the harness's own work may add to a call."""


class Training(Protocol):
    """What a method that learns is fitted on, once a run."""

    @property
    def key(self) -> str: ...

    @property
    def plugins(self) -> Sequence[Spec]: ...

    def fit(self, method: Any, seed: tuple[object, ...]) -> bool:
        """Returns whether the method drew random numbers."""


@dataclass(frozen=True)
class Outcome:
    """How one call went."""

    status: str
    scores: Any = None
    seconds: float = 0.0
    random: bool = False
    message: str = ""
    traceback: str = ""
    reads: dict[str, str | None] = field(default_factory=dict)

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "skipped")


@dataclass(frozen=True)
class Entry:
    """One problem: where its answer is, and the part of its rows that is known beforehand."""

    question: int
    position: int
    row: Row


@dataclass(frozen=True)
class Plan:
    questions: Sequence[Question]
    problems: Sequence[Entry]
    open: Callable[[Sequence[Any]], Iterator[Session]]
    """Opens a batch of the questions, in order. It may share work between them."""
    training: Training | None = None
    notes: Sequence[str] = ()
