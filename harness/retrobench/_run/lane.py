"""A lane gives one question at a time to a worker process, and replaces the worker if it must."""

import contextlib
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from pathlib import Path
from typing import Protocol

import cloudpickle
from loky.backend import get_context

from retrobench._errors import HarnessError
from retrobench._run.worker import serve
from retrobench._suite.plan import FACTS, Outcome, Question, Training

_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMEXPR_NUM_THREADS",
    ),
    "1",
)
_IMPORT_SECONDS = 300


@dataclass(frozen=True)
class Call:
    label: str
    contender: bytes
    """Pickled once a run."""
    limit: float
    allowance: float


@dataclass(frozen=True)
class Job:
    task: Question | Training
    calls: list[Call]
    open: object = None


Report = Callable[[str, Outcome], None]


class Lane(Protocol):
    def work(self, job: Job, report: Report) -> None:
        """Reports the facts and then each method's outcome, as they come."""

    def close(self) -> None:
        """May be called from another thread, to stop the work at once."""


class LocalLane:
    """A method that has once cost a worker gets a second one, so the rest keep their imports."""

    def __init__(self, files: tuple[Path, ...]) -> None:
        self._files = files
        self._workers: dict[bool, _Worker] = {}
        self._unsafe: set[str] = set()
        self._lock = threading.Lock()
        self._closed = False

    def work(self, job: Job, report: Report) -> None:
        waiting = {call.label: call for call in job.calls}
        while True:
            unsafe = bool(waiting) and self._unsafe.issuperset(waiting)
            calls = [c for c in waiting.values() if (c.label in self._unsafe) == unsafe]
            worker = self._worker(unsafe)
            report(FACTS, worker.begin(replace(job, calls=calls)))
            for call in calls:
                outcome = worker.outcome(call)
                if self._closed:
                    return
                report(waiting.pop(call.label).label, outcome)
                if worker.dead:
                    self._unsafe.add(call.label)
                    break
            if not waiting:
                return

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()

    def _worker(self, unsafe: bool) -> "_Worker":
        with self._lock:
            if self._closed:
                raise HarnessError("the run was stopped")
            if unsafe not in self._workers or self._workers[unsafe].dead:
                self._workers[unsafe] = _Worker(self._files)
            return self._workers[unsafe]


class _Worker:
    _starting = threading.Lock()

    def __init__(self, files: tuple[Path, ...]) -> None:
        # loky starts a clean interpreter on every platform and never re-runs the caller's script.
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = get_context("loky").Process(
            target=serve, args=(theirs, os.getpid(), files), env=_ONE_THREAD
        )
        with self._starting:
            self._process.start()
        theirs.close()
        self._loaded: dict[str, bytes] = {}
        self._killing = threading.Lock()
        self.dead = False

    def begin(self, job: Job) -> Outcome:
        """Sends a job, and returns its facts."""
        new = {c.label: c.contender for c in job.calls if self._loaded.get(c.label) != c.contender}
        message = (job.open, job.task, [call.label for call in job.calls], new)
        with contextlib.suppress(OSError):  # a dead worker shows in the reply
            self._pipe.send_bytes(cloudpickle.dumps(message))
        facts = self._reply(None, None)
        if facts.failed:
            raise HarnessError(f"cannot prepare {job.task}: {facts.message}")
        return facts

    def outcome(self, call: Call) -> Outcome:
        if self._loaded.get(call.label) != call.contender:
            loaded = self._reply(_IMPORT_SECONDS, _IMPORT_SECONDS)
            if loaded.failed:
                return loaded
            self._loaded[call.label] = call.contender
        outcome = self._reply(call.limit + call.allowance, call.limit)
        return _timeout(call.limit) if outcome.seconds > call.limit else outcome

    def kill(self) -> None:
        with self._killing:
            if self.dead:
                return
            self.dead = True
            if hasattr(os, "killpg"):
                for kill in (os.killpg, os.kill):  # it has no group of its own until it is up
                    with contextlib.suppress(OSError):
                        kill(self._process.pid, signal.SIGKILL)
            else:
                self._process.terminate()
            self._process.join()

    def _reply(self, patience: float | None, limit: float | None) -> Outcome:
        ready = wait([self._pipe, self._process.sentinel], patience)
        if self._pipe in ready:
            with contextlib.suppress(EOFError, OSError):
                return pickle.loads(self._pipe.recv_bytes())
        self.kill()
        if not ready and limit:
            return _timeout(limit)
        code = self._process.exitcode or 0
        how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"
        return Outcome("crash", message=f"the worker died ({how})")


def _timeout(limit: float) -> Outcome:
    return Outcome("timeout", seconds=limit, message=f"no answer within the limit of {limit:g} s")
