"""The content of files and folders, as a digest that can tell when it is out of date."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from retrobench._seeds import digest

_BY_PRODUCTS = {"__pycache__", ".retrobench-cache", ".git", ".DS_Store"}


class Content:
    """Some files and folders, as they were at one moment."""

    def __init__(self, paths: Iterable[Path]) -> None:
        roots = list(paths)
        found = [(root, path) for root in roots for path in _tree(root)]
        self._marks = {str(path): _mark(str(path)) for _, path in found}
        files = [(root, path) for root, path in found if not path.is_dir()]
        self.files = [path for _, path in files]
        self.digest = digest(
            [(path.relative_to(root.parent).as_posix(), file_digest(path)) for root, path in files]
        )

    def has_changed(self) -> bool:
        """Whether a file has been written, added or removed since, even if it was put back."""
        return any(_mark(path) != mark for path, mark in self._marks.items())


def file_digest(file: Path) -> str | None:
    """None if it cannot be read, or is no regular file: reading a pipe would use it up."""
    try:
        if not file.is_file():
            return None
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except OSError:
        return None


def _tree(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """A path and all that is under it. Links are followed, except round a loop."""
    yield path
    if path.is_dir() and (real := path.resolve()) not in above:
        for name in _listing(str(path)):
            yield from _tree(path / name, (*above, real))


def _listing(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name not in _BY_PRODUCTS)  # noqa: PTH208
    except OSError:
        return []


def _mark(path: str) -> object:
    """Something that is cheap to read, and changes when the file or the folder does."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    if os.path.isdir(path):  # noqa: PTH112
        return _listing(path)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
