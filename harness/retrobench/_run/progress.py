"""Progress on stderr: a bar where a person is watching, and a line a minute in a log."""

import contextlib
import datetime
import sys
import threading
import time
from collections.abc import Callable, Iterator

from retrobench._errors import one_line

LINE_SECONDS = 60.0


@contextlib.contextmanager
def progress_bar(title: str, total: int, shown: bool) -> Iterator[Callable[[], None]]:
    """Yields the function to call when one of `total` things is done."""
    if not shown:
        yield lambda: None
        return
    with (_bar if sys.stderr.isatty() else _lines)(one_line(title), total) as advance:
        yield advance


@contextlib.contextmanager
def _bar(title: str, total: int) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    with Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)


@contextlib.contextmanager
def _lines(title: str, total: int) -> Iterator[Callable[[], None]]:
    done, began, over = 0, time.monotonic(), threading.Event()

    def advance() -> None:
        nonlocal done
        done += 1

    def report() -> None:
        while not over.wait(LINE_SECONDS):
            elapsed = datetime.timedelta(seconds=round(time.monotonic() - began))
            line = f"retrobench: {title}: {done:,} of {total:,} done after {elapsed}"
            print(line, file=sys.stderr, flush=True)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield advance
    finally:
        over.set()
