"""The results file: JSON Lines, a header and then the rows (docs/results.md)."""

import gzip
import json
import zlib
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json, to_json

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._files import replacing
from retrobench._results.results import Results, completed
from retrobench._validation import validated, within

FORMAT_VERSION = 1
SUFFIXES = (".jsonl", ".jsonl.gz")
_LINE_BYTES = 2**28


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class _Run(_Open):
    name: str
    seed: int
    command: str
    suite: dict[str, Any]
    environment: dict[str, str]


class _Method(_Open):
    label: str
    parameters: dict[str, Any]
    distribution: str | None
    version: str | None
    source_digest: str | None


class _Header(_Open):
    track: str
    scoring_version: int
    runs: Annotated[list[_Run], Field(min_length=1)]
    methods: list[_Method]


def save(results: Results, path: Path) -> None:
    with replacing(path) as file:
        stream = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix == ".gz" else file
        stream.write(json.dumps(results.header, default=str).encode() + b"\n")
        for first in range(0, len(results.rows), 4096):
            lines = map(partial(to_json, inf_nan_mode="null"), results.rows[first : first + 4096])
            stream.write(b"\n".join(lines) + b"\n")
        if stream is not file:
            stream.close()


def load(path: Path) -> Results:
    with within(path):
        header, *rows = _read(path) or [None]
        _check_header(header)
        try:
            return completed(header, rows, str(path))
        except (KeyError, TypeError) as error:
            raise InputError(
                f"it is damaged: a line lacks a field or has a wrong one ({error})"
            ) from None


def _read(path: Path) -> list[Any]:
    records: list[Any] = []
    size = number = 0
    try:
        if path.stat().st_size > _limits.RESULTS_BYTES:
            raise _too_large()
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
            while line := stream.readline(_LINE_BYTES):
                size, number = size + len(line), number + 1
                if size > _limits.RESULTS_BYTES:
                    raise _too_large()
                if not records and line.strip():
                    records.append(json.loads(line))
                elif line.strip():
                    records.append(from_json(line, allow_inf_nan=False))
    except InputError:
        raise
    except (EOFError, zlib.error):
        raise InputError("it is truncated or damaged") from None
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except (ValueError, RecursionError):
        cause = "it is truncated or damaged" if records else "it is not a results file"
        raise InputError(f"{cause}: line {number} is not JSON in UTF-8") from None
    return records


def _too_large() -> InputError:
    return InputError(f"a results file may have at most {_limits.RESULTS_BYTES // 2**30} GiB")


def _check_header(header: Any) -> None:
    if not isinstance(header, dict) or header.get("format") != "retrobench":
        raise InputError("it is not a results file: line 1 is not a retrobench header")
    if header.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"its format version is {header.get('format_version')!r}, and this retrobench reads "
            f"version {FORMAT_VERSION}; upgrade retrobench"
        )
    validated(_Header, header)
