"""Lanes on a Dask cluster: each thread of each Dask worker drives a local lane."""

import contextlib
import multiprocessing
import threading
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

import cloudpickle

from retrobench._errors import HarnessError, InputError, summary
from retrobench._plugins.origin import harness_origin
from retrobench._plugins.registry import Registry
from retrobench._plugins.spec import Spec
from retrobench._results.environment import environment
from retrobench._run.lane import Job, Lane, LocalLane, Report
from retrobench._suite.plan import Outcome

_CONNECT_SECONDS = 15
_lanes: dict[tuple[str, int], LocalLane] = {}
"""On a Dask worker: the lane of each run and thread."""


@contextlib.contextmanager
def cluster_lanes(
    address: str, files: tuple[Path, ...], plugins: Sequence[Spec]
) -> Iterator[list[Lane]]:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise InputError('--scheduler needs Dask: pip install "retrobench[dask]"') from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            theirs = client.run(_remote_code, files, cloudpickle.dumps(plugins))
        except Exception as error:
            raise InputError(f"the cluster cannot run this suite: {summary(error)}") from None
        if others := [name for name, code in theirs.items() if code != _code(plugins)]:
            raise InputError(
                f"the Dask worker {others[0]} has other code or library versions than this "
                "machine, so its results would not be the same; install the same ones"
            )
        run = uuid.uuid4().hex
        try:
            yield [_ClusterLane(client, run, files) for _ in range(sum(client.nthreads().values()))]
        finally:
            with contextlib.suppress(OSError):
                client.run(_close_lanes, run, on_error="ignore")


class _ClusterLane:
    def __init__(self, client: Any, run: str, files: tuple[Path, ...]) -> None:
        self._client, self._run, self._files = client, run, files
        self._future: Any = None

    def work(self, job: Job, report: Report) -> None:
        from distributed import KilledWorker

        self._future = self._client.submit(
            _work, self._run, self._files, cloudpickle.dumps(job), pure=False
        )
        try:
            outcomes = self._future.result()
        except (KilledWorker, CancelledError, OSError) as error:
            raise HarnessError(f"the cluster lost {job.task}: {summary(error)}") from None
        for label, outcome in outcomes.items():
            report(label, outcome)

    def close(self) -> None:
        if self._future is not None:
            self._future.cancel()


def _work(run: str, files: tuple[Path, ...], job: bytes) -> dict[str, Outcome]:
    # A daemon may have no children lest they outlive it; ours die with their parent.
    multiprocessing.current_process().daemon = False
    lane = _lanes.setdefault((run, threading.get_ident()), LocalLane(files))
    outcomes: dict[str, Outcome] = {}
    lane.work(cloudpickle.loads(job), outcomes.__setitem__)
    return outcomes


def _code(plugins: Sequence[Spec]) -> object:
    origins = [harness_origin(), *(origin for spec in plugins for origin in spec.origins)]
    return {origin.source_digest for origin in origins}, environment()


def _remote_code(files: tuple[Path, ...], plugins: bytes) -> object:
    with Registry(files).in_use():
        return _code(cloudpickle.loads(plugins))


def _close_lanes(run: str) -> None:
    for key in [key for key in _lanes if key[0] == run]:
        _lanes.pop(key).close()
