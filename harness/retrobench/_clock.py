"""The clock that a method is timed by. It stops while the harness works for the method."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Stopped(threading.local):
    seconds = 0.0


_stopped = _Stopped()


def now() -> float:
    return time.perf_counter() - _stopped.seconds


@contextmanager
def uncharged() -> Iterator[None]:
    """Stops the clock for a block. Blocks may nest."""
    began = now()
    try:
        yield
    finally:
        _stopped.seconds += now() - began
