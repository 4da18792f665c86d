"""Writing a file whole or not at all."""

import contextlib
import itertools
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from retrobench._errors import InputError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that becomes `path` only if all goes well; until then the old file stands."""
    with _draft(path) as (draft, stream):
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        stream.close()
        draft.replace(path.resolve())


def check_writable(path: Path, *suffixes: str) -> None:
    """Refuses now what would fail later, or would replace a file of another kind."""
    if path.exists() and not (path.is_file() and path.name.lower().endswith(suffixes)):
        raise InputError(
            f"{path} exists and is not a {' or '.join(suffixes)} file; not replacing it"
        )
    with _draft(path):
        pass


def unused_path(folder: Path, name: str, suffix: str) -> Path:
    """The first of name-1, name-2, … in the folder that is not taken."""
    paths = (folder / f"{slug(name)}-{number}{suffix}" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def slug(text: str) -> str:
    """Text as part of a file's name."""
    return re.sub(r"[^\w.]+", "-", text).strip("-.")[:100] or "unnamed"


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, BinaryIO]]:
    draft = path.resolve().with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            yield draft, stream
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
