"""The process in which methods run.

It replies once it has started, and then after each step of a job, in an order that the lane knows:
for each new method, once it is imported; for each question, once it is opened; and for each call.
So if the process hangs or dies, the lane can name the step.
"""

import contextlib
import logging
import os
import pickle
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

import gmpy2
import numpy as np
from msgspec import structs

from retrobench._plugins.origin import installed_versions
from retrobench._plugins.registry import Registry
from retrobench._run.calls import Attempt, Contender, failure, guarded, seed_globals
from retrobench._run.jobs import Batch, Call, Item, Workplace
from retrobench._suite.plan import Outcome, Session, Training

_IMPORT_SEED = 0
"""What a module draws from the global generators as it is imported is the same in every worker."""
_CHEAP_SECONDS = 0.05
"""A call this quick is replayed even if its method has promised not to need it."""
_REPLAYS_OF_DRAWS = 3
"""How many of a cell's calls that drew random numbers are replayed, besides its probes."""


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    """Works until the lane closes its end."""
    logging.getLogger("retrobench").setLevel(logging.ERROR)  # The parent has said it all.
    workplace: Workplace = pickle.load(requests)
    seed_globals(_IMPORT_SEED)
    with Registry(workplace.plugin_files).in_use(), contextlib.suppress(EOFError, BrokenPipeError):
        worker = _Worker(replies)
        while True:
            worker.work(*pickle.load(requests))


class _Worker:
    def __init__(self, replies: BinaryIO) -> None:
        self._replies, self._folder = replies, os.getcwd()  # noqa: PTH109
        self._contenders: dict[str, Contender] = {}
        self._cacheable: dict[str, bool] = {}
        self._draws_replayed: Counter[tuple[str, str]] = Counter()
        self._random: set[tuple[str, str]] = set()
        """The methods and cells in which a replay has changed an answer."""
        self._versions: dict[str, str] = {}
        self._module_count = 0
        self._reply(Outcome("ok"))

    def work(self, new: dict[str, bytes], labels: list[str], pickled_task: bytes) -> None:
        for label, pickled in new.items():  # Importing a method is no part of its time.
            with self._restoring():
                loaded = guarded(partial(self._load, label, pickled))
            self._reply(loaded.outcome)
        try:
            task: Batch | Training = pickle.loads(pickled_task)
            if isinstance(task, Batch):
                self._ask_all(task)
            else:
                self._fit(labels[0], task)
        except BaseException as error:  # The methods are guarded, so this came from a question.
            self._reply(failure(error))
        else:
            self._reply(Outcome("ok", self._libraries()))

    def _load(self, label: str, pickled: bytes) -> Attempt:
        seed_globals(_IMPORT_SEED)
        self._contenders[label], self._cacheable[label] = pickle.loads(pickled)
        self._contenders[label].instance()
        return Attempt(Outcome("ok"))

    def _ask_all(self, batch: Batch) -> None:
        sessions = batch.open([item.question for item in batch.items])
        for item, session in zip(batch.items, sessions, strict=True):
            self._reply(Outcome("ok", session.facts() if item.wants_facts else None))
            for call in item.calls:
                self._ask(call, item, session)

    def _ask(self, call: Call, item: Item, session: Session) -> None:
        """Replies with the outcome and then, if the call is replayed, with whether it changed."""
        answer = partial(self._contenders[call.label].answer, item.question, session)
        with self._restoring():
            first = guarded(answer)
        outcome, place = first.outcome, (call.label, item.cell)
        if first.drew and place in self._random:
            self._reply(structs.replace(outcome, random=True))
        elif outcome.failed or not self._needs_replay(call, first, place):
            self._reply(outcome)
        else:
            self._reply(outcome, replay_follows=True)
            original = (outcome.status, outcome.scores, session.raw_answer)
            with self._restoring():
                again = guarded(partial(answer, replay=True)).outcome
            if differs := original != (again.status, again.scores, session.raw_answer):
                self._random.add(place)
            self._reply(Outcome("ok", random=differs))

    def _needs_replay(self, call: Call, first: Attempt, place: tuple[str, str]) -> bool:
        if first.drew:
            self._draws_replayed[place] += 1
            return call.probe or self._draws_replayed[place] <= _REPLAYS_OF_DRAWS
        return call.probe and not self._surely_fixed(call.label, first)

    def _surely_fixed(self, label: str, first: Attempt) -> bool:
        """A cacheable method has promised to use no random numbers but those that it is given."""
        return self._cacheable[label] and not first.drew and first.outcome.seconds > _CHEAP_SECONDS

    def _fit(self, label: str, training: Training) -> None:
        fit = partial(self._contenders[label].fit, training)
        with self._restoring():
            first = guarded(fit)
        replay = not first.outcome.failed and not self._surely_fixed(label, first)
        self._reply(first.outcome, replay_follows=replay)
        if replay:
            with self._restoring():
                self._reply(guarded(partial(fit, replay=True)).outcome)

    @contextlib.contextmanager
    def _restoring(self) -> Iterator[None]:
        """Undoes what a method does to the folder and the arithmetic that the harness works in."""
        with np.errstate(), gmpy2.context(gmpy2.get_context()):
            yield
        os.chdir(self._folder)

    def _reply(self, outcome: Outcome, replay_follows: bool = False) -> None:
        self._replies.write(pickle.dumps((structs.astuple(outcome), replay_follows)))
        self._replies.flush()

    def _libraries(self) -> dict[str, str]:
        if len(sys.modules) != self._module_count:
            self._module_count, self._versions = len(sys.modules), _loaded_versions()
        return self._versions


def _loaded_versions() -> dict[str, str]:
    """The version of each library that this process has imported, by its import name."""
    installed = installed_versions()
    versions = {
        name: installed.get(name.lower()) or getattr(module, "__dict__", {}).get("__version__")
        for name, module in sys.modules.copy().items()
        if "." not in name and not name.startswith("_") and name not in sys.stdlib_module_names
    }
    return {name: version for name, version in versions.items() if isinstance(version, str)}
