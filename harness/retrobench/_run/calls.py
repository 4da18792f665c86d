"""One timed call of a method, with all its randomness fixed. Errors come back as text."""

import pickle
import random
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from retrobench import _clock
from retrobench._errors import summary
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest, generator, was_used
from retrobench._suite.plan import Invalid, Outcome, Question, Session, Skipped, Status, Training

_MESSAGE_LENGTH = 500
_TRACE_LENGTH = 20_000


class Attempt(NamedTuple):
    outcome: Outcome
    drew: bool = False
    """Whether the method touched the random numbers that it was given, to any effect or none."""


@dataclass(frozen=True)
class Contender:
    """A method as a run uses it. A *replay* is a call with other random numbers."""

    spec: Spec
    seed: int
    fitted: bytes | None = field(default=None, repr=False)
    """If the method learns: the pickled instance after its fit."""
    refitted: bytes | None = field(default=None, repr=False)
    """The same after a replay of the fit, if that came out otherwise."""

    def instance(self, replay: bool = False) -> Any:
        fitted = (replay and self.refitted) or self.fitted
        return pickle.loads(fitted) if fitted else self.spec.build()

    def answer(self, question: Question, session: Session, replay: bool = False) -> Attempt:
        """Raises what the method raises, other than to skip."""
        seed = self._seed_for(question.identity, replay)
        rng = generator(*seed)
        before = rng.bit_generator.state
        status: Status
        with _SeededGlobals(seed) as globals_:
            began = _clock.now()
            try:
                status, message, scores = "ok", "", session.answer(self.instance(replay), rng)
            except Skipped as reason:
                status, message, scores = "skipped", str(reason), None
            seconds = _clock.now() - began
        drew = globals_.used or was_used(rng, before) or self.refitted is not None
        return Attempt(Outcome(status, scores, seconds, message=message), drew)

    def fit(self, training: Training, replay: bool = False) -> Attempt:
        """The outcome's scores are the pickled instance."""
        seed = self._seed_for("fit", replay)
        with _SeededGlobals(seed) as globals_:
            began, method = _clock.now(), self.spec.build()
            drew = training.fit(method, seed)
            seconds = _clock.now() - began
        return Attempt(Outcome("ok", cloudpickle.dumps(method), seconds), drew or globals_.used)

    def _seed_for(self, subject: str, replay: bool) -> tuple[object, ...]:
        return (self.seed, self.spec.name, subject, *(["replay"] if replay else []))


def guarded(call: Callable[[], Attempt]) -> Attempt:
    """The attempt that a call returns or, if it raises anything at all, a failed one."""
    began = _clock.now()
    try:
        return call()
    except BaseException as error:
        return Attempt(failure(error, _clock.now() - began))


def failure(error: BaseException, seconds: float = 0.0) -> Outcome:
    """The outcome of a call that raised this error."""
    if isinstance(error, Invalid):
        return Outcome("invalid", seconds=seconds, message=_storable(str(error))[:_MESSAGE_LENGTH])
    traceback.clear_frames(error.__traceback__)  # After a MemoryError, this frees what it can.
    return Outcome(
        "error",
        seconds=seconds,
        message=_storable(summary(error))[:_MESSAGE_LENGTH],
        traceback=_storable("".join(traceback.format_exception(error)))[-_TRACE_LENGTH:],
    )


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


class _SeededGlobals:
    """Seeds `random` and `np.random`, which libraries draw from unasked, and sees if they did."""

    def __init__(self, seed: tuple[object, ...]) -> None:
        self._seed = int(digest(*seed, length=8), 16)
        self.used = False

    def __enter__(self) -> "_SeededGlobals":
        seed_globals(self._seed)
        self._next = (random.random(), np.random.random())
        seed_globals(self._seed)
        return self

    def __exit__(self, *_: object) -> None:
        self.used = (random.random(), np.random.random()) != self._next


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
