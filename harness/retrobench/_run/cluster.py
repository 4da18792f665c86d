"""Lanes on a Dask cluster: for each thread of each Dask worker, a local lane on that machine."""

import contextlib
import logging
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

import cloudpickle

from retrobench._errors import HarnessError, InputError, summary
from retrobench._plugins.content import Content
from retrobench._plugins.origin import harness_origin
from retrobench._plugins.registry import Registry
from retrobench._plugins.spec import Spec
from retrobench._results.environment import environment
from retrobench._run.jobs import Event, Job, Workplace
from retrobench._run.lane import Lane, LocalLane

log = logging.getLogger("retrobench")

_CONNECT_SECONDS = 15.0
_DESERTED_SECONDS = 45.0
"""How long a run waits for a new Dask worker once the last has gone."""
_lanes: dict[tuple[str, int], tuple[LocalLane, list[Content]]] = {}
"""On a Dask worker: each run's lanes by number, with the files that its plugins depend on."""
_joining = threading.Lock()


@dataclass(frozen=True)
class _Run:
    """What a Dask worker needs in order to take part in a run."""

    id: str
    workplace: Workplace
    plugins: bytes
    code: object


@contextlib.contextmanager
def cluster_lanes(
    address: str, workplace: Workplace, plugins: Sequence[Spec]
) -> Iterator[list[Lane]]:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise InputError("--scheduler needs Dask; install retrobench's extra `dask`") from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        parts = [part for spec in plugins for part in spec.parts]
        run = _Run(uuid.uuid4().hex, workplace, cloudpickle.dumps(parts), _code(parts))
        workers = [name for name, threads in client.nthreads().items() for _ in range(threads)]
        try:
            yield [_ClusterLane(client, run, number, name) for number, name in enumerate(workers)]
        finally:
            with contextlib.suppress(OSError):
                client.run(_close_lanes, run.id, on_error="ignore")


class _ClusterLane:
    """It keeps to one Dask worker while that lives, so that its process is used again."""

    def __init__(self, client: Any, run: _Run, number: int, worker: str) -> None:
        self._client, self._run, self._number, self._worker = client, run, number, worker
        self._closed = False

    def work(self, job: Job) -> Iterator[Event]:
        from distributed import KilledWorker

        future = self._client.submit(
            _work,
            cloudpickle.dumps((self._run, self._number, job)),
            pure=False,
            workers=[self._worker],
            allow_other_workers=True,
        )
        try:
            self._worker, events = self._result(future)
        except (KilledWorker, CancelledError, OSError) as error:
            raise HarnessError(f"the cluster lost a job: {summary(error)}") from None
        yield from events

    def close(self) -> None:
        self._closed = True

    def _result(self, future: Any) -> tuple[str, list[Event]]:
        last_seen, warned = time.monotonic(), False
        while not self._closed:
            with contextlib.suppress(TimeoutError):
                return future.result(timeout=1)
            if self._client.nthreads():
                last_seen, warned = time.monotonic(), False
            elif time.monotonic() - last_seen > _DESERTED_SECONDS:
                raise HarnessError(
                    "the cluster has no workers left; start some, and add --resume to the command"
                )
            elif not warned:
                log.warning("the cluster has no workers; waiting %g s for one", _DESERTED_SECONDS)
                warned = True
        future.cancel()
        raise HarnessError("the run was stopped")


def _work(message: bytes) -> tuple[str, list[Event]]:
    from distributed import get_worker

    run, number, job = cloudpickle.loads(message)
    address = get_worker().address
    with _joining:
        if (run.id, number) not in _lanes:
            _lanes[run.id, number] = LocalLane(run.workplace), _checked_contents(run, address)
    lane, contents = _lanes[run.id, number]
    events = list(lane.work(job))
    if any(content.has_changed() for content in contents):
        raise HarnessError(f"a plugin's files changed on the Dask worker {address} during the run")
    return address, events


def _checked_contents(run: _Run, address: str) -> list[Content]:
    """The files behind the run's plugins on this machine, which must be those of the client."""
    folder = run.workplace.folder
    try:
        with (
            contextlib.chdir(folder if folder.is_dir() else "."),
            Registry(run.workplace.plugin_files).in_use(),
        ):
            parts: list[Spec] = cloudpickle.loads(run.plugins)
            code = _code(parts)
    except Exception as error:
        raise InputError(f"the cluster cannot run this suite: {summary(error)}") from None
    if code != run.code:
        raise InputError(
            f"the Dask worker {address} has other code, files or library versions than this "
            "machine, so its results would not be the same; install the same ones"
        )
    return [content for part in parts if part.kind != "series" for content in part.contents]


def _code(parts: Sequence[Spec]) -> object:
    """Series are left out, as their values travel with the questions."""
    digests = [[each.digest for each in part.contents] for part in parts if part.kind != "series"]
    return harness_origin().source_digest, digests, environment()


def _close_lanes(run_id: str) -> None:
    for key in [key for key in _lanes if key[0] == run_id]:
        _lanes.pop(key)[0].close()
