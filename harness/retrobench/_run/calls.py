"""One timed call of a method, with all its randomness fixed. Errors come back as text."""

import pickle
import random
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import cloudpickle
import numpy as np

from retrobench import _clock
from retrobench._errors import summary
from retrobench._plugins import reads
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest, generator, was_used
from retrobench._suite.plan import Invalid, Outcome, Question, Session, Skipped, Training

_MESSAGE_LENGTH = 500
_TRACE_LENGTH = 20_000


@dataclass(frozen=True)
class Contender:
    """A method as a run uses it."""

    spec: Spec
    seed: int
    fitted: Outcome | None = field(default=None, repr=False)
    """If it learns: how the fit went, with the pickled instance for scores."""

    def instance(self) -> Any:
        return pickle.loads(self.fitted.scores) if self.fitted else self.spec.build()

    def answer(self, question: Question, session: Session) -> Outcome:
        """Raises what the method raises, other than to skip."""
        seed = (self.seed, self.spec.name, question.identity)
        rng = generator(*seed)
        before = rng.bit_generator.state
        with _SeededGlobals(seed) as globals_:
            began = _clock.now()
            try:
                status, message, scores = "ok", "", session.answer(self.instance(), rng)
            except Skipped as reason:
                status, message, scores = "skipped", str(reason), None
            seconds = _clock.now() - began
        drew = globals_.used or was_used(rng, before) or bool(self.fitted and self.fitted.random)
        return Outcome(status, scores, seconds, drew, message)

    def fit(self, training: Training) -> Outcome:
        seed = (self.seed, self.spec.name, "fit")
        with _SeededGlobals(seed) as globals_:
            began, method = _clock.now(), self.spec.build()
            drew = training.fit(method, seed)
            seconds = _clock.now() - began
        return Outcome("ok", cloudpickle.dumps(method), seconds, drew or globals_.used)

    def guarded(self, call: Callable[[], Outcome]) -> Outcome:
        """The outcome of a call whatever it raises, with the files that the method has read."""
        began = _clock.now()
        try:
            with reads.watching(self.spec.origins):
                outcome = call()
        except BaseException as error:
            invalid = isinstance(error, Invalid)
            return Outcome(
                "invalid" if invalid else "error",
                seconds=_clock.now() - began,
                message=_storable(str(error) if invalid else summary(error))[:_MESSAGE_LENGTH],
                traceback="" if invalid else _storable(traceback.format_exc())[-_TRACE_LENGTH:],
            )
        earlier = self.fitted.reads if self.fitted else {}
        read = earlier | reads.read_by(self.spec.origins)
        return replace(outcome, reads=read) if read else outcome


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


class _SeededGlobals:
    """Seeds `random` and `np.random`, which libraries draw from unasked, and sees if they did."""

    def __init__(self, seed: tuple[object, ...]) -> None:
        self._seed = int(digest(*seed, length=8), 16)
        self.used = False

    def __enter__(self) -> "_SeededGlobals":
        self._reseed()
        self._next = (random.random(), np.random.random())
        self._reseed()
        return self

    def __exit__(self, *_: object) -> None:
        self.used = (random.random(), np.random.random()) != self._next

    def _reseed(self) -> None:
        random.seed(self._seed)
        np.random.seed(self._seed)
