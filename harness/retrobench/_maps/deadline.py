"""A time limit on each call of a map's code.

A call only notes that it has begun, which costs nothing. A thread counts its time down, and
interrupts an overdue call with a signal that no program expects to be fatal or to be meant for
it. Signals reach only the main thread, and not on Windows; there a call has no limit.
"""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import TypeVar

from retrobench._errors import InputError

T = TypeVar("T")

SECONDS = 10.0
"""What any call may take."""
_SECONDS_A_POINT = 1e-4
"""What each float point adds. A longer number adds as much more as its products cost."""
_TICK = 0.25


class _Overdue(BaseException):
    """Not an Exception, so that the map's own handlers let it pass."""


@dataclass
class _Call:
    seconds_left: float


class _Watchdog:
    def __init__(self) -> None:
        self.call: _Call | None = None
        self._thread: threading.Thread | None = None

    def covers_this_thread(self) -> bool:
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            return False
        if self._thread is None or not self._thread.is_alive():
            signal.signal(signal.SIGURG, self._interrupt)
            self._thread = threading.Thread(target=self._watch, name="map-deadline", daemon=True)
            self._thread.start()
        return True

    def _watch(self) -> None:
        """Counts ticks rather than reading a clock, so that a suspended process loses no time."""
        while True:
            time.sleep(_TICK)
            if call := self.call:
                call.seconds_left -= _TICK
                if call.seconds_left < 0:
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGURG)

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        modules = [each.f_globals.get("__name__") for each, _ in traceback.walk_stack(frame)]
        at_breakpoint = "bdb" in modules
        if self.call and self.call.seconds_left < 0 and not at_breakpoint:
            raise _Overdue


_watchdog = _Watchdog()


def in_time(name: str, points: int, bits: int, method: Callable[..., T], *arguments: object) -> T:
    """Calls the map's method `name`, with a limit that grows with the points and their bits."""
    if _watchdog.call or not _watchdog.covers_this_thread():
        return method(*arguments)
    seconds = SECONDS + points * _SECONDS_A_POINT * (bits / 53) ** 1.5
    try:
        try:
            _watchdog.call = _Call(seconds)
            return method(*arguments)
        finally:
            _watchdog.call = None
    except _Overdue:
        _watchdog.call = None
        raise InputError(
            f"the map's `{name}` did not return within {seconds:.0f} s; a loop in it must end "
            "in floats too, which never get closer than about 1e-16"
        ) from None
