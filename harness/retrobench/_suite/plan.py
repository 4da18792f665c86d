"""What a track makes of a suite, in terms that the runner can work with."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from msgspec import Struct

from retrobench._plugins.spec import Spec
from retrobench._table import Table

Status = Literal["ok", "skipped", "error", "invalid", "timeout", "crash"]
FAILURES = ("error", "invalid", "timeout", "crash")
Fit = Literal["none", "fixed", "random"]
"""Whether a method was fitted once for the run, and whether other random numbers changed that."""

Row = dict[str, Any]
"""Some of the fields of a problem's record, before the record is put together."""


class Skipped(Exception):
    """The method does not apply to this question."""


class Invalid(Exception):
    """The method returned something that is no answer."""


class Session(Protocol):
    """A question, opened in a worker."""

    @property
    def raw_answer(self) -> object:
        """All of the last answer, or a digest of it, to compare with another by `==`."""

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
    """What a method that learns is fitted on. All its answers in a run come from one fit."""

    @property
    def key(self) -> str: ...

    @property
    def plugins(self) -> Sequence[Spec]: ...

    def fit(self, method: Any, seed: tuple[object, ...]) -> bool:
        """Returns whether the method drew random numbers."""


class Outcome(Struct, frozen=True, array_like=True):
    """How one call went."""

    status: Status
    scores: Any = None
    seconds: float = 0.0
    random: bool = False
    """Whether the answer changed when the call was replayed with other random numbers."""
    message: str = ""
    traceback: str = ""

    @property
    def failed(self) -> bool:
        return self.status in FAILURES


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


class Traits(Struct):
    """What a run finds out about a method, besides its answers."""

    libraries: dict[str, str] = {}
    """The versions of the libraries that its worker had loaded."""
    fit: Fit = "none"


@dataclass(frozen=True)
class Answers:
    """What came of running a plan."""

    facts: Sequence[Sequence[Row]]
    """For each question, the facts of each of its problems."""
    outcomes: Mapping[str, Sequence[Outcome]]
    """For each method, the outcome on each problem."""
    traits: Mapping[str, Traits]
    """For each method."""
