"""The process in which methods run.

For a question it replies with the facts and then with one outcome for each method, in order,
so that the lane knows which method was running if it hangs or dies.
"""

import ctypes
import logging
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from retrobench._errors import summary
from retrobench._plugins import reads
from retrobench._plugins.registry import Registry
from retrobench._run.calls import Contender
from retrobench._suite.plan import Outcome

_PR_SET_PDEATHSIG = 1


def serve(connection: Connection, parent: int, files: tuple[Path, ...]) -> None:
    _die_with(parent)
    if hasattr(os, "setsid"):
        os.setsid()  # Ctrl-C is for the parent, which can then kill all that a method started
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    logging.getLogger("retrobench").setLevel(logging.ERROR)  # the parent has said it all
    reads.start_recording()
    with Registry(files).in_use():
        contenders: dict[str, Contender] = {}
        while True:
            try:
                _work(connection, contenders, connection.recv_bytes())
            except (EOFError, BrokenPipeError):
                os._exit(0)


def _work(connection: Connection, contenders: dict[str, Contender], message: bytes) -> None:
    def reply(outcome: Outcome) -> None:
        connection.send_bytes(pickle.dumps(outcome))

    task: Any
    try:
        open_, task, labels, new = pickle.loads(message)
        origins = [origin for spec in task.plugins for origin in spec.origins]
        with reads.watching(origins):
            session = next(open_([task])) if open_ else None
            facts = session.facts() if session else None
    except BaseException as error:
        reply(Outcome("error", message=summary(error), traceback=traceback.format_exc()))
        return
    reply(Outcome("ok", facts, reads=reads.read_by(origins)))
    for label in labels:
        if label in new:  # importing a method is no part of its time
            reply(_load(contenders, label, new[label]))
        if contender := contenders.get(label):
            call = (
                partial(contender.answer, task, session)
                if session
                else partial(contender.fit, task)
            )
            reply(contender.guarded(call))


def _load(contenders: dict[str, Contender], label: str, pickled: bytes) -> Outcome:
    contenders.pop(label, None)
    try:
        # Unpickling imports a class that was handed over, and its helpers with it.
        with reads.watching([reads.LOOSE]):
            contender = pickle.loads(pickled)
        with reads.watching(contender.spec.origins):
            contender.instance()
    except BaseException as error:
        return Outcome("error", message=summary(error), traceback=traceback.format_exc())
    contenders[label] = contender
    return Outcome("ok")


def _die_with(parent: int) -> None:
    def watch() -> None:
        import psutil

        while psutil.pid_exists(parent):
            time.sleep(0.5)
        os._exit(1)

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
    else:
        threading.Thread(target=watch, daemon=True).start()
