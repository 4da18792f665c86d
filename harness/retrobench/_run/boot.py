"""The script that a worker process starts with. It needs only the standard library."""

import os
import pickle
import sys
import threading
import time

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
        threading.Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    else:
        # A forked child that kept the pipe open would hide this process's death from the lane.
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, replies.fileno()))
    replies.write(b"\n" + READY)
    replies.flush()
    sys.path[:] = pickle.load(requests)

    from retrobench._run.worker import serve

    serve(requests, replies)
    os._exit(0)


def _exit_with(parent: int) -> None:
    import psutil

    while psutil.pid_exists(parent):
        time.sleep(0.5)
    for child in psutil.Process().children(recursive=True):
        child.kill()
    os._exit(1)


if __name__ == "__main__":
    main()
