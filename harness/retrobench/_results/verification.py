"""The record that `verify --record` leaves beside a results file that has passed.

It is a file of its own, so nothing that a submitter writes into their results can stand for it.
"""

import datetime
from pathlib import Path

import msgspec

from retrobench._files import replacing
from retrobench._plugins.content import file_digest


class Record(msgspec.Struct, kw_only=True):
    format: str
    results_digest: str
    """Of the results file's bytes. A record says nothing of a file that has changed since."""
    methods: list[str]
    date: str
    fresh_seed: int


def record_path(results: Path) -> Path:
    return results.with_name(f"{results.name}.verified.json")


def write_record(results: Path, results_digest: str, methods: list[str], fresh_seed: int) -> None:
    record = Record(
        format="retrobench verification",
        results_digest=results_digest,
        methods=methods,
        date=datetime.datetime.now(datetime.UTC).date().isoformat(),
        fresh_seed=fresh_seed,
    )
    with replacing(record_path(results)) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(record), indent=0) + b"\n")


def verified_methods(results: Path) -> frozenset[str]:
    """The labels that a record vouches for, in this results file as it is now."""
    try:
        record = msgspec.json.decode(record_path(results).read_bytes(), type=Record)
    except (OSError, ValueError):
        return frozenset()
    return frozenset(record.methods if record.results_digest == file_digest(results) else ())
