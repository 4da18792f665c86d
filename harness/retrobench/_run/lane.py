"""A lane gives one job at a time to a worker process, and replaces the worker when it must."""

import threading
from collections.abc import Iterator
from typing import Protocol

import cloudpickle
from msgspec import structs

from retrobench._errors import HarnessError
from retrobench._run.jobs import (
    Answer,
    Batch,
    Event,
    Facts,
    Fitted,
    Job,
    Libraries,
    Limits,
    Unusable,
    Workplace,
)
from retrobench._run.process import STARTING, WorkerProcess, timed_out
from retrobench._suite.plan import Outcome


class Lane(Protocol):
    def work(self, job: Job) -> Iterator[Event]:
        """What comes of a job, as it comes. The job is cut short if it costs its worker."""

    def close(self) -> None:
        """May be called from another thread, to stop the work at once."""


class _CutShort(Exception):
    """The worker is of no more use, so the rest of its job must be handed out again."""


class LocalLane:
    def __init__(self, workplace: Workplace) -> None:
        self._workplace = workplace
        self._worker: WorkerProcess | None = None
        self._team: int | None = None
        self._loaded: dict[str, bytes] = {}
        self._has_run_a_method = False
        self._lock = threading.Lock()
        self._closed = False

    def work(self, job: Job) -> Iterator[Event]:
        worker = self._worker_for(job.team)
        try:
            for event in self._events(worker, job):
                if self._closed:
                    return
                yield event
        except _CutShort:
            worker.kill()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._worker:
                self._worker.close()

    def _worker_for(self, team: int) -> WorkerProcess:
        with self._lock:
            if self._closed:
                raise HarnessError("the run was stopped")
            if self._worker and not self._worker.dead and team == self._team:
                return self._worker
            if self._worker:
                self._worker.close()
            self._worker = worker = WorkerProcess(self._workplace)
            self._team, self._loaded, self._has_run_a_method = team, {}, False
        if (started := worker.receive(STARTING)[0]).failed:
            raise HarnessError(f"a worker could not start: {started.message}")
        return worker

    def _events(self, worker: WorkerProcess, job: Job) -> Iterator[Event]:
        new = {
            k: pickled for k, pickled in job.contenders.items() if self._loaded.get(k) != pickled
        }
        worker.send((new, list(job.contenders), cloudpickle.dumps(job.task)), STARTING)
        for label, pickled in new.items():
            if (outcome := worker.receive(STARTING)[0]).failed:
                yield Unusable(label, outcome)
                raise _CutShort
            self._loaded[label] = pickled
        if isinstance(job.task, Batch):
            yield from self._answers(worker, job, job.task)
        else:
            yield from self._fit(worker, job)
        if (last := worker.receive(STARTING)[0]).failed:
            raise _CutShort
        yield Libraries(last.scores)

    def _answers(self, worker: WorkerProcess, job: Job, batch: Batch) -> Iterator[Event]:
        opening = Limits(job.opening_patience, job.opening_patience)
        for item in batch.items:
            if (opened := worker.receive(opening)[0]).failed:
                if self._has_run_a_method:  # A method may have spoilt the process, so try anew.
                    raise _CutShort
                raise HarnessError(f"cannot prepare {item.question}: {opened.message}")
            if item.wants_facts:
                yield Facts(item.number, opened.scores)
            for call in item.calls:
                outcome, replay = self._call(worker, job.limits[call.label])
                if replay and not outcome.failed:
                    outcome = structs.replace(outcome, random=replay.random or replay.failed)
                yield Answer(item.number, call.label, outcome)
                _stop_if_spent(worker, outcome)

    def _fit(self, worker: WorkerProcess, job: Job) -> Iterator[Event]:
        ((label, limits),) = job.limits.items()
        outcome, replay = self._call(worker, limits)
        if outcome.failed:
            message = f"in fit: {outcome.message}"
            yield Unusable(label, structs.replace(outcome, message=message, seconds=0.0))
            raise _CutShort
        differs = replay and replay.scores != outcome.scores
        yield Fitted(label, outcome.scores, replay.scores if replay and differs else None)
        _stop_if_spent(worker, outcome)

    def _call(self, worker: WorkerProcess, limits: Limits) -> tuple[Outcome, Outcome | None]:
        """The outcome of a call, and of its replay if there is one."""
        self._has_run_a_method = True
        outcome, replay_follows = worker.receive(limits)
        replay = worker.receive(limits)[0] if replay_follows else None
        return timed_out(limits.own) if outcome.seconds > limits.own else outcome, replay


def _stop_if_spent(worker: WorkerProcess, outcome: Outcome) -> None:
    """A worker that ran out of memory may still hold it, and after a time-out plans may change."""
    if worker.dead or outcome.status == "timeout" or "MemoryError" in outcome.message:
        raise _CutShort
