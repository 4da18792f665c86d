"""The results file: JSON Lines, a header and then the rows (docs/results.md)."""

import codecs
import contextlib
import gc
import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._files import replacing
from retrobench._results.header import FORMAT_VERSION, Header
from retrobench._results.records import Schema
from retrobench._results.results import Results
from retrobench._results.rows import RowReader, row_lines
from retrobench._validation import within

SUFFIXES = (".jsonl", ".jsonl.gz")
_HEADER_BYTES = 2**28
_CHUNK_BYTES = 2**18


def save(results: Results, path: Path) -> None:
    with replacing(path) as file:
        stream = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix == ".gz" else file
        stream.write(json.dumps(msgspec.to_builtins(results.header)).encode() + b"\n")
        stream.writelines(row_lines(results))
        if stream is not file:
            stream.close()


def load(path: Path, schema_of: Callable[[str], Schema]) -> Results:
    """`schema_of` gives the records of the track that the header names."""
    with within(path), _collector_paused():
        try:
            if path.stat().st_size > _limits.RESULTS_BYTES:
                raise _too_large()
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
                header = _header(stream.readline(_HEADER_BYTES))
                reader = RowReader(header, schema_of(header.track))
                for lines in _chunks(stream):
                    reader.read(lines)
        except (EOFError, zlib.error):
            raise InputError("it is truncated or damaged") from None
        except OSError as error:
            raise InputError(error.strerror or str(error)) from None
        return reader.results(str(path))


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Records form no cycles, and searching them for some would take a sixth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _chunks(stream: io.BufferedIOBase) -> Iterator[list[bytes]]:
    """Whole lines, many at a time."""
    size = 0
    while chunk := stream.read(_CHUNK_BYTES) + stream.readline(_HEADER_BYTES):
        if (size := size + len(chunk)) > _limits.RESULTS_BYTES:
            raise _too_large()
        yield io.BytesIO(chunk).readlines()


def _too_large() -> InputError:
    return InputError(f"a results file may have at most {_limits.RESULTS_BYTES // 2**30} GiB")


def _header(line: bytes) -> Header:
    try:
        table = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
    except (ValueError, RecursionError):
        table = None
    if not isinstance(table, dict) or table.get("format") != "retrobench":
        raise InputError("it is not a results file: line 1 is not a retrobench header")
    if table.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"its format version is {table.get('format_version')!r}, and this retrobench reads "
            f"versions up to {FORMAT_VERSION}; upgrade retrobench"
        )
    try:
        return msgspec.convert(table, Header)
    except (ValueError, RecursionError) as error:
        raise InputError(f"its header is damaged: {error}") from None
