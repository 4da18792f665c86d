"""Where output goes, and the exit statuses."""

import contextlib
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from enum import IntEnum

from retrobench._errors import HarnessError, InputError, one_line

log = logging.getLogger("retrobench")


class Exit(IntEnum):
    """Typer itself exits 2 on a bad option and 130 on an interrupt."""

    CHECK_FAILED = 1
    BAD_INPUT = 2
    METHOD_FAILED = 3


class _PlainFormatter(logging.Formatter):
    """A message may quote a file, and no escape code from there may reach the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return "retrobench: " + "\n".join(map(one_line, record.getMessage().split("\n")))


def guarded(command: Callable[[], object]) -> None:
    """Runs a command, and turns what users can cause into a message and a status."""
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        command()
    except (InputError, HarnessError) as error:
        log.error("error: %s", error)
        sys.exit(Exit.BAD_INPUT)
    except MemoryError:
        log.error("error: out of memory")
        sys.exit(Exit.BAD_INPUT)


@contextlib.contextmanager
def plugins_silenced() -> Iterator[None]:
    """Sends all that is written to stdout, even by compiled code, to stderr."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def show(text: str) -> None:
    """On stdout, in UTF-8 whatever the locale."""
    sys.stdout.flush()
    try:
        sys.stdout.buffer.write(text.encode(errors="replace") + b"\n")
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` may stop early
            raise InputError(f"cannot write the output: {error.strerror}") from None
