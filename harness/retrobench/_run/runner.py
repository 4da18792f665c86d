"""Gets an outcome for every question and method, from the cache or from a lane."""

import contextlib
import contextvars
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from retrobench._plugins import registry
from retrobench._run.cache import Cache
from retrobench._run.calls import Contender
from retrobench._run.jobs import Answer, Event, Facts, Fitted, Job, Libraries, Unusable, Workplace
from retrobench._run.lane import Lane, LocalLane
from retrobench._run.ledger import Ledger
from retrobench._run.progress import progress_bar
from retrobench._run.reuse import Reuse
from retrobench._run.schedule import Schedule
from retrobench._suite.plan import Answers, Outcome, Plan
from retrobench._suite.suite import Suite

log = logging.getLogger("retrobench")

_SAVE_SECONDS = 0.05


@dataclass(frozen=True)
class Resources:
    """Where and for how long the work runs. Only the time limit can change a row."""

    jobs: int | None = None
    timeout: float | None = None
    cache: Path | None = None
    resume: bool = False
    scheduler: str | None = None
    progress: bool = True


def execute(suite: Suite, plan: Plan, resources: Resources) -> Answers:
    ledger = Ledger(plan, [spec.label for spec in suite.methods])
    timeout, calls = resources.timeout or suite.timeout, len(plan.questions) * len(suite.methods)
    with contextlib.closing(Cache(resources.cache)) as cache:
        reuse = Reuse(cache, plan, suite.methods, suite.seed, ledger)
        if reused := reuse.restore(resources.resume, timeout):
            log.info("%s of %s calls were in the cache", f"{reused:,}", f"{calls:,}")
        if reused == calls and len(ledger.facts) == len(plan.questions):
            return ledger.answers()
        try:
            with (
                _lanes(suite, plan, resources, calls - reused or len(plan.questions)) as lanes,
                progress_bar(
                    suite.name, calls - reused, resources.progress and calls > reused
                ) as advance,
            ):
                contenders = [Contender(spec, suite.seed) for spec in suite.methods]
                schedule = Schedule(plan, contenders, ledger, timeout, len(lanes))
                _Dispatcher(schedule, ledger, reuse, advance).work_through(lanes)
        except KeyboardInterrupt:
            if cache.is_open:
                log.warning("interrupted; to go on from here, add --resume to the same command")
            raise
        finally:
            reuse.save(last=True)
            cache.prune()
    return ledger.answers()


@contextlib.contextmanager
def _lanes(suite: Suite, plan: Plan, resources: Resources, calls: int) -> Iterator[list[Lane]]:
    workplace = Workplace(Path.cwd(), registry.current().files)
    if resources.scheduler:
        from retrobench._run.cluster import cluster_lanes

        plugins = dict.fromkeys(spec for question in plan.questions for spec in question.plugins)
        with cluster_lanes(resources.scheduler, workplace, [*suite.methods, *plugins]) as lanes:
            yield lanes[: resources.jobs]
    else:
        from retrobench._run.capacity import default_jobs

        jobs = min(resources.jobs or default_jobs(plan.questions), calls)
        yield [LocalLane(workplace) for _ in range(jobs)]


class _Dispatcher:
    """Drives each lane from a thread, and enters what comes back in the ledger."""

    def __init__(
        self, schedule: Schedule, ledger: Ledger, reuse: Reuse, advance: Callable[[], None]
    ) -> None:
        self._schedule, self._ledger, self._reuse, self._advance = schedule, ledger, reuse, advance
        self._turn = threading.Condition()
        self._jobs_out = 0
        self._stopped = False

    def work_through(self, lanes: list[Lane]) -> None:
        with ThreadPoolExecutor(len(lanes)) as threads:
            try:
                running = {  # The context holds the registry, which knows the plugin files.
                    threads.submit(contextvars.copy_context().run, self._drive, lane)
                    for lane in lanes
                }
                while running:
                    ended, running = wait(running, _SAVE_SECONDS, FIRST_EXCEPTION)
                    for thread in ended:
                        thread.result()
                    self._reuse.save()
            finally:
                with self._turn:
                    self._stopped = True
                    self._turn.notify_all()
                for lane in lanes:
                    lane.close()

    def _drive(self, lane: Lane) -> None:
        job = None
        while job := self._next_job(job):
            for event in lane.work(job):
                with self._turn:
                    self._enter(event, job)
            with self._turn:
                self._schedule.finished(job)
                self._jobs_out -= 1
                self._turn.notify_all()

    def _next_job(self, last: Job | None) -> Job | None:
        """With nothing to do, a lane waits for the others, as their jobs can bring more work."""
        with self._turn:
            while not self._stopped:
                if job := self._schedule.next_job(last.team if last else None):
                    self._jobs_out += 1
                    return job
                if not self._jobs_out:
                    break
                self._turn.wait()
        return None

    def _enter(self, event: Event, job: Job) -> None:
        match event:
            case Answer(number, label, outcome):
                if not self._is_tried_again(label, outcome, job):
                    self._record(label, number, outcome)
            case Facts(number, rows):
                self._ledger.facts[number] = rows
                self._reuse.keep(None, number, Outcome("ok", rows))
            case Unusable(label, outcome):
                if not self._is_tried_again(label, outcome, job):
                    for number in range(len(self._ledger.places)):
                        if number not in self._ledger.outcomes[label]:
                            self._record(label, number, outcome)
            case Fitted(label, _, replayed):
                self._ledger.traits[label].fit = "random" if replayed else "fixed"
                self._schedule.fitted(event)
            case Libraries(versions):
                for label in job.contenders:
                    self._ledger.traits[label].libraries.update(versions)

    def _is_tried_again(self, label: str, outcome: Outcome, job: Job) -> bool:
        return outcome.failed and self._schedule.gets_another_try(label, job)

    def _record(self, label: str, number: int, outcome: Outcome) -> None:
        self._ledger.record(label, number, outcome)
        self._reuse.keep(label, number, outcome)
        self._advance()
