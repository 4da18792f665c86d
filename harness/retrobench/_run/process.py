"""Starting a worker process, talking to it under a deadline, and leaving nothing of it behind."""

import contextlib
import math
import os
import pickle
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from pathlib import Path

import psutil

from retrobench._plugins.loose import write_stand_ins
from retrobench._run import boot
from retrobench._run.jobs import Limits, Workplace
from retrobench._suite.plan import Outcome

STARTING = Limits(300, 300)
"""For a worker to start, to take a job or to import a method."""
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
_SAME_HASHES = {"PYTHONHASHSEED": "0"}
"""Otherwise a method that loops over a set of strings would answer differently in each run."""
_GUARDIAN = 'read -r _; kill -s KILL -- "-$0" 2>/dev/null'
"""Waits for a line or the end of its input, which comes however the run dies, and kills a group."""
_WATCH_SECONDS = 0.05
_PAUSE_SECONDS = 2.0
"""A longer gap between two looks at the clock means that the run was suspended, as by Ctrl-Z."""


class WorkerProcess:
    """A clean interpreter, which never runs the caller's script again."""

    def __init__(self, workplace: Workplace) -> None:
        # A session of its own keeps Ctrl-C for the parent, and groups all that a method starts.
        self._process = subprocess.Popen(
            [sys.executable, "-P", boot.__file__, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=workplace.folder if workplace.folder.is_dir() else None,
            env=os.environ | _ONE_THREAD | _SAME_HASHES,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._guardian = None
        if sys.platform != "win32":
            command = ["/bin/sh", "-c", _GUARDIAN, str(self._process.pid)]
            self._guardian = subprocess.Popen(
                command, stdin=subprocess.PIPE, start_new_session=True
            )
        self._killing, self._killed = threading.Lock(), threading.Event()
        self._deadline, self._overdue, self._greeted = math.inf, False, False
        self._paused = 0.0
        threading.Thread(target=self._watch, daemon=True).start()
        self._stand_ins, search_path = None, _search_path()
        if workplace.plugin_files:
            self._stand_ins = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            write_stand_ins(workplace.plugin_files, Path(self._stand_ins.name))
            search_path.append(self._stand_ins.name)
        self.send(search_path, STARTING)
        self.send(workplace, STARTING)

    @property
    def dead(self) -> bool:
        return self._killed.is_set()

    def send(self, message: object, limits: Limits) -> None:
        self._allow(limits.patience)
        with contextlib.suppress(OSError, ValueError):  # A dead worker shows in its next reply.
            pickle.dump(message, self._requests)
            self._requests.flush()
        self._deadline = math.inf

    def receive(self, limits: Limits) -> tuple[Outcome, bool]:
        """The next outcome, and whether a replay's follows. Death or delay is a failed outcome."""
        self._allow(limits.patience)
        try:
            while not self._greeted:
                self._greeted = self._replies.readline() in (boot.READY, b"")
            fields, replay_follows = pickle.load(self._replies)
            return Outcome(*fields), replay_follows
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return self._last_outcome(limits), False
        finally:
            self._deadline = math.inf

    def kill(self) -> None:
        """Kills the worker and all that it started. It may be called from any thread."""
        with self._killing:
            if self.dead:
                return
            with contextlib.suppress(psutil.Error):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        child.kill()
            self._process.kill()
            if self._guardian:
                self._guardian.communicate(b"\n")  # A fork of ours may hold the pipe open.
            self._process.wait()
            self._killed.set()

    def close(self) -> None:
        """Kills the worker and closes its pipes."""
        self.kill()
        for pipe in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                pipe.close()
        if self._stand_ins:
            self._stand_ins.cleanup()

    def _allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() - self._paused + seconds

    def _last_outcome(self, limits: Limits) -> Outcome:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)  # The pipe closes a moment before the exit status is known.
        self.kill()
        if self._overdue:
            return timed_out(limits.own)
        code = self._process.returncode
        how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"
        return Outcome("crash", message=f"the worker died ({how})")

    def _watch(self) -> None:
        now = time.monotonic()
        while not self._killed.wait(_WATCH_SECONDS):
            before, now = now, time.monotonic()
            self._paused += now - before if now - before > _PAUSE_SECONDS else 0
            if now - self._paused > self._deadline:
                self._overdue = True
                self.kill()


def timed_out(limit: float) -> Outcome:
    return Outcome("timeout", seconds=limit, message=f"no answer within the limit of {limit:g} s")


def _search_path() -> list[str]:
    """This process's `sys.path`, with the standard library ahead of any `random.py` of a user's."""
    library = Path(sysconfig.get_path("stdlib"))
    standard = (library, library / "lib-dynload", library.parent / "DLLs")
    folders = [Path(entry).absolute() for entry in sys.path]
    return list(map(str, sorted(folders, key=lambda folder: folder not in standard)))
