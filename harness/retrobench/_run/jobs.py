"""What is sent to a worker, and what comes of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from retrobench._suite.plan import Outcome, Question, Row, Session, Training


@dataclass(frozen=True)
class Workplace:
    """What a worker needs in order to see the plugins as the run's own process does."""

    folder: Path
    """The working folder."""
    plugin_files: tuple[Path, ...]


class Call(NamedTuple):
    """One method, to be asked one question."""

    label: str
    probe: bool
    """Whether this is one of the calls that are replayed, to see if the method is random."""


class Item(NamedTuple):
    """One question of a batch."""

    number: int
    """Its position in the plan."""
    question: Question
    cell: str
    wants_facts: bool
    calls: Sequence[Call]


@dataclass(frozen=True)
class Batch:
    """Questions that are opened together."""

    items: Sequence[Item]
    open: Callable[[Sequence[Question]], Iterator[Session]]


@dataclass(frozen=True)
class Limits:
    """Seconds for one step of a job."""

    own: float
    """For the method's own work."""
    patience: float
    """For that and the harness's work together, after which the worker is killed."""


@dataclass(frozen=True)
class Job:
    """A batch of questions, or one method's fit."""

    team: int
    """Jobs with the same team may run in the same process."""
    contenders: dict[str, bytes]
    """Each method that is called, pickled."""
    task: Batch | Training
    limits: dict[str, Limits]
    """For each call of each method."""
    opening_patience: float = 0
    """Seconds for opening one question, which runs the map's code."""


class Facts(NamedTuple):
    number: int
    rows: Sequence[Row]


class Answer(NamedTuple):
    number: int
    label: str
    outcome: Outcome


class Fitted(NamedTuple):
    label: str
    instance: bytes
    replayed: bytes | None


class Unusable(NamedTuple):
    """A method could not be imported or fitted, so it can answer nothing."""

    label: str
    outcome: Outcome


class Libraries(NamedTuple):
    versions: dict[str, str]


Event = Facts | Answer | Fitted | Unusable | Libraries
