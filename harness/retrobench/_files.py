"""Writing a file whole or not at all, and never over a file that retrobench did not write."""

import contextlib
import gzip
import itertools
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from retrobench._errors import InputError

CREATOR = "retrobench"
"""What a page or a figure gives as its maker, so that it can be recognised later."""

_SIGNATURES = {
    "results or record": rb'\A(\xef\xbb\xbf)?\{"format": ?"retrobench( verification)?"',
    "JUnit": rb'\A<\?xml[^>]*>\s*<testsuites [^>]*>\s*<testsuite [^>]*name="retrobench"',
    "page": rb'<meta name="generator" content="retrobench">|: retrobench report</title>',
    "forecasts": rb"(?s)\APK\x03\x04.{26}retrobench\.npy",
    # These three must not match a page or a paper that only holds one of our figures.
    "SVG": rb"(?s)\A<\?xml[^>]*>\s*(<!DOCTYPE svg[^>]*>\s*)?<svg.{,1500}<dc:title>retrobench<",
    "PNG": rb"(?s)\A\x89PNG.*tEXtSoftware\0retrobench",
    "PDF": rb"(?s)\A(?!.*/PTEX\.).*/Creator \(retrobench\)",
}
_SEARCHED_BYTES = 2**16


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that becomes `path` only if all goes well; until then the old file stands."""
    with _draft(path) as (draft, stream):
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        stream.close()
        if path.exists():
            shutil.copymode(path, draft)  # A private file stays private.
        draft.replace(os.path.realpath(path))


def check_writable(path: Path, *suffixes: str, force: bool = False) -> None:
    """Refuses now what would fail later, or would replace a file that is not ours to replace.

    A file of ours whose name ends in none of the `suffixes` is of another kind, and is kept too.
    """
    if path.exists() and not path.is_file():
        raise InputError(f"{path} exists and is not a file; not replacing it")
    if path.exists() and not force:
        if suffixes and not path.name.lower().endswith(suffixes):
            cause = f"is not a {' or '.join(suffixes)} file"
        else:
            cause = "" if _is_ours(path) else "retrobench did not write it"
        if cause:
            raise InputError(f"{path} exists, and {cause}; not replacing it without --force")
    missing = [folder for folder in Path(os.path.realpath(path)).parents if not folder.exists()]
    with _draft(path):
        pass
    for folder in missing:  # The command may yet be refused, and then leaves nothing behind.
        with contextlib.suppress(OSError):
            folder.rmdir()


def unused_path(folder: Path, name: str, suffix: str) -> Path:
    """The first of name-1, name-2, … in the folder that is not taken."""
    paths = (folder / f"{slug(name)}-{number}{suffix}" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def slug(text: str) -> str:
    """Text as part of a file's name."""
    return re.sub(r"[^\w.]+", "-", text).strip("-.")[:100] or "unnamed"


def _is_ours(path: Path) -> bool:
    """Whether the file is empty, or carries the signature of something that retrobench writes."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
            if path.suffix.lower() == ".pdf":  # A PDF names its maker near its end.
                stream.seek(max(0, path.stat().st_size - _SEARCHED_BYTES))
            text = stream.read(_SEARCHED_BYTES)
    except (OSError, EOFError, zlib.error):
        return False
    return not text or any(re.search(signature, text) for signature in _SIGNATURES.values())


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, BinaryIO]]:
    draft = Path(os.path.realpath(path)).with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            yield draft, stream
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
