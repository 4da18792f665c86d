"""Gets an outcome for every question and method, from the cache or from a lane."""

import contextlib
import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cloudpickle

from retrobench._errors import InputError, summary
from retrobench._plugins import registry
from retrobench._plugins.origin import harness_origin
from retrobench._plugins.spec import Spec
from retrobench._run.cache import Cache, code_digest
from retrobench._run.calls import Contender
from retrobench._run.lane import Call, Job, Lane, LocalLane
from retrobench._run.progress import progress_bar
from retrobench._seeds import digest
from retrobench._suite.plan import FACTS, Outcome, Plan
from retrobench._suite.suite import Suite

log = logging.getLogger("retrobench")

_STRIKES = 3
_GIVEN_UP = Outcome("timeout", message=f"not tried after {_STRIKES} time-outs in a row")
_FIT_LIMITS = 20
"""A fit may take this many times the limit of one call."""
_SAVE_SECONDS = 0.05


@dataclass(frozen=True)
class Resources:
    """Where and for how long the work runs. Only the limit can change a row."""

    jobs: int | None = None
    timeout: float | None = None
    cache: Path | None = None
    scheduler: str | None = None
    progress: bool = True


def execute(suite: Suite, plan: Plan, resources: Resources) -> list[dict[str, Outcome]]:
    """For each question: the outcome of each method by its label, and the facts."""
    with contextlib.closing(Cache(resources.cache)) as store:
        return _Run(suite, plan, resources, store).finish()


class _Run:
    def __init__(self, suite: Suite, plan: Plan, resources: Resources, store: Cache) -> None:
        self._suite, self._plan, self._resources, self._store = suite, plan, resources, store
        self._methods = {spec.label: spec for spec in suite.methods}
        self._contenders: dict[str, bytes | Outcome] = {}
        self._unfitted: dict[str, bytes] = {}
        for label, spec in self._methods.items():
            learns = plan.training and spec.offers("fit")
            (self._unfitted if learns else self._contenders)[label] = self._pickled(spec)
        self._last_tried = dict.fromkeys(self._methods, len(plan.questions))
        self._keys = self._cache_keys()
        self._outcomes = [self._cached(index) for index in range(len(plan.questions))]

    def finish(self) -> list[dict[str, Outcome]]:
        pending = [i for i, got in enumerate(self._outcomes) if len(got) <= len(self._methods)]
        if cached := sum(len(got) - (FACTS in got) for got in self._outcomes):
            calls = len(self._outcomes) * len(self._methods)
            log.info("%s of %s calls were in the cache", f"{cached:,}", f"{calls:,}")
        if pending:
            self._work_through(pending)
        for label, last in self._last_tried.items():
            for outcomes in self._outcomes[last + 1 :]:  # even those that another lane got to
                outcomes[label] = _GIVEN_UP
        return self._outcomes

    def _cache_keys(self) -> list[dict[str, str | None]]:
        harness = harness_origin()

        @cache
        def code(*plugins: Spec) -> str | None:
            return code_digest(plugins, harness) if self._resources.cache else None

        methods: dict[str, str | None] = {FACTS: ""}
        for label, spec in self._methods.items():
            training = self._plan.training if label in self._unfitted else None
            source = code(spec, *(training.plugins if training else ()))
            parts = (source, spec.identity, self._suite.seed, training and training.key)
            methods[label] = source and digest(*parts)
        keys = []
        for question in self._plan.questions:
            source = code(*question.plugins)
            own = source and digest(source, question.key)
            keys.append(
                {
                    label: None if key is None else own and own + key
                    for label, key in methods.items()
                }
            )
        return keys

    def _cached(self, index: int) -> dict[str, Outcome]:
        """Nothing holds if the facts do not, and a tighter limit holds for cached calls too."""
        found = {}
        for label, key in self._keys[index].items():
            outcome = self._store.get(key)
            if outcome and outcome.seconds <= self._limit(index):
                found[label] = outcome
            elif label == FACTS:
                break
        return found

    def _limit(self, index: int) -> float:
        stated = self._resources.timeout or self._suite.timeout
        return stated or self._plan.questions[index].time_limit

    def _work_through(self, pending: list[int]) -> None:
        """No lane waits for another's fit: a second pass makes the calls that it left out."""
        with (
            self._lanes(pending) as lanes,
            progress_bar(self._suite.name, len(pending), self._resources.progress) as advance,
            ThreadPoolExecutor(len(lanes)) as threads,
        ):
            queue = iter(pending)
            try:
                while pending:
                    running = {threads.submit(self._drive, lane, queue, advance) for lane in lanes}
                    while running:  # a wait without a time-out cannot be interrupted on Windows
                        ended, running = wait(running, 0.5, FIRST_EXCEPTION)
                        for thread in ended:
                            thread.result()
                    pending = list(filter(self._due, pending))
                    queue = iter(pending)
            finally:
                list(queue)
                for lane in lanes:
                    lane.close()

    @contextlib.contextmanager
    def _lanes(self, pending: list[int]) -> Iterator[list[Lane]]:
        files, questions = registry.current().files, [self._plan.questions[i] for i in pending]
        if self._resources.scheduler:
            from retrobench._run.cluster import cluster_lanes

            plugins = {spec for question in questions for spec in question.plugins}
            everything = [*self._suite.methods, *plugins]
            with cluster_lanes(self._resources.scheduler, files, everything) as lanes:
                yield lanes[: self._resources.jobs]
        else:
            from retrobench._run.capacity import default_jobs

            jobs = min(self._resources.jobs or default_jobs(questions), len(pending))
            yield [LocalLane(files) for _ in range(jobs)]

    def _drive(self, lane: Lane, queue: Iterator[int], advance: Callable[[], None]) -> None:
        unsaved: list[tuple[str | None, Outcome]] = []
        saved_at = time.monotonic()

        def report(label: str, outcome: Outcome) -> None:
            nonlocal saved_at
            self._record(index, label, outcome)
            unsaved.append((self._keys[index][label], outcome))
            if time.monotonic() - saved_at > _SAVE_SECONDS:
                self._store.put(unsaved)
                unsaved.clear()
                saved_at = time.monotonic()

        try:
            for index in queue:
                lane.work(self._job(lane, index), report)
                if not self._due(index):
                    advance()
        finally:
            self._store.put(unsaved)

    def _due(self, index: int) -> list[str]:
        """The methods that have yet to answer a question."""
        got = self._outcomes[index]
        return [
            each for each in self._methods if each not in got and index <= self._last_tried[each]
        ]

    def _job(self, lane: Lane, index: int) -> Job:
        question, calls = self._plan.questions[index], []
        for label in self._due(index):
            if unfitted := self._unfitted.pop(label, None):  # atomic, so one lane gets it
                self._contenders[label] = self._fitted(lane, label, unfitted)
            contender = self._contenders.get(label)
            if isinstance(contender, Outcome):
                self._outcomes[index][label] = contender
            elif contender:
                allowance = question.allowance(self._methods[label])
                calls.append(Call(label, contender, self._limit(index), allowance))
        return Job(question, calls, self._plan.open)

    def _fitted(self, lane: Lane, label: str, unfitted: bytes) -> bytes | Outcome:
        """The pickled method after its fit, or the outcome of a fit that failed."""
        assert self._plan.training
        got: dict[str, Outcome] = {}
        limit = _FIT_LIMITS * self._limit(0)
        call = Call(label, unfitted, limit, limit)
        lane.work(Job(self._plan.training, [call]), got.__setitem__)
        fit = got.get(label, _GIVEN_UP)
        if fit.failed:
            return replace(fit, message=f"in fit: {fit.message}", seconds=0)
        return self._pickled(self._methods[label], fit)

    def _pickled(self, spec: Spec, fit: Outcome | None = None) -> bytes:
        try:
            return cloudpickle.dumps(Contender(spec, self._suite.seed, fit))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"cannot send {spec.label} to a worker: {summary(error)}") from None

    def _record(self, index: int, label: str, outcome: Outcome) -> None:
        self._outcomes[index][label] = outcome
        if outcome.status != "timeout":
            return
        for last in range(max(index, _STRIKES - 1), min(index + _STRIKES, len(self._outcomes))):
            streak = (got.get(label) for got in self._outcomes[last - _STRIKES + 1 : last + 1])
            if all(each and each.status == "timeout" for each in streak):
                self._last_tried[label] = min(self._last_tried[label], last)
