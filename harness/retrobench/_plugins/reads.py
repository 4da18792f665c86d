"""The files that plugins read in a worker: helper modules and data outside their own package.

No listing of a folder can say which files a one-file plugin depends on, so an audit hook notes
each file as it is opened, and a cached result holds only while those files are unchanged.
"""

import contextlib
import importlib.util
import os
import site
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from retrobench._plugins.origin import Origin, file_digest, harness_origin

Reads = dict[str, str | None]
"""A digest for each path; None for a file that was looked for and was not there."""

LOOSE = Origin("any plugin outside a package", None)

_reads: dict[Path | None, Reads] = defaultdict(dict)
_written: set[str] = set()
_watched: list[Sequence[Origin]] = []
_ignored: list[str] = []


def start_recording() -> None:
    """Call once, in a worker: an audit hook cannot be removed."""
    libraries = [Path(os.__file__).parent, *site.getsitepackages(), site.getusersitepackages()]
    folders = [*libraries, harness_origin().path, "/proc", "/sys", "/dev"]
    _ignored.extend(f"{folder}{os.sep}" for folder in folders)
    sys.addaudithook(_on_event)


@contextlib.contextmanager
def watching(origins: Sequence[Origin]) -> Iterator[None]:
    """Puts what is opened in this block down to these plugins."""
    _watched.append(origins)
    try:
        yield
    finally:
        _watched.pop()


def note_use_of(origin: Origin) -> None:
    """Makes the plugin that is running depend on another one, which it has built by name."""
    if _ignored and _watched and origin not in _watched[-1] and _watched[-1]:
        for file in origin.files:
            _note(file)
        _reads[_owner(_watched[-1])].update(read_by([origin]))


def read_by(origins: Sequence[Origin]) -> Reads:
    reads = {path: d for origin in origins for path, d in _reads[_owner([origin])].items()}
    return {path: digest for path, digest in reads.items() if path not in _written}


def _owner(origins: Sequence[Origin]) -> Path | None:
    """Loose plugins share one record, as a helper is opened only by the first to import it."""
    return None if any(origin.is_loose for origin in origins) else origins[-1].path


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _watched or not _watched[-1] or isinstance(arguments[0], int):
        return
    path = Path(os.fsdecode(arguments[0])).absolute()
    if str(path).startswith(tuple(_ignored)):
        return
    if arguments[2] & (os.O_WRONLY | os.O_RDWR):
        _written.add(str(path))  # its own log or scratch file is no input
    elif path.suffix == ".pyc" and path.parent.name == "__pycache__":
        with contextlib.suppress(ValueError):
            _note(Path(importlib.util.source_from_cache(path)))
    elif path.is_file() or not path.exists():
        _note(path)


def _note(path: Path) -> None:
    origins = _watched[-1]
    reads = _reads[_owner(origins)]
    if str(path) not in reads and not any(o.path and path.is_relative_to(o.path) for o in origins):
        with watching([]):
            reads[str(path)] = file_digest(path)
