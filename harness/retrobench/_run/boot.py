"""The script that a worker process starts with. It needs only the standard library."""

import os
import pickle
import sys
import threading
import time
from functools import partial

READY = b"retrobench worker\n"
"""Replies follow this line. What Python printed while it started comes before it."""


def main() -> None:
    # Methods may print and read as they like, so the pipes are moved out of their way.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform == "win32":
        threading.Thread(target=_exit_with, args=[int(sys.argv[1])], daemon=True).start()
    else:
        # A forked child that kept the pipes would hide this process's death, or take its jobs.
        for pipe in (requests, replies):
            os.register_at_fork(after_in_child=partial(os.dup2, nothing, pipe.fileno()))
    replies.write(b"\n" + READY)
    replies.flush()
    sys.path[:] = pickle.load(requests)

    from retrobench._run.worker import serve

    serve(requests, replies)
    os._exit(0)


def _exit_with(parent: int) -> None:
    """`parent` is the run. In a virtual environment a launcher stands between it and us."""
    import psutil

    while psutil.pid_exists(parent):
        time.sleep(0.5)
    for child in psutil.Process().children(recursive=True):
        child.kill()
    os._exit(1)


if __name__ == "__main__":
    main()
