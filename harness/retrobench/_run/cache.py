"""Outcomes kept between runs. Whatever goes wrong with the cache, the run goes on without it."""

import contextlib
import json
import logging
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from retrobench._plugins.origin import Origin, file_digest
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest
from retrobench._suite.plan import Outcome

log = logging.getLogger("retrobench")

DEFAULT_FOLDER = Path(".retrobench-cache")
_BUSY_SECONDS = 30


def code_digest(plugins: Sequence[Spec], harness: Origin) -> str | None:
    """A digest of all the code behind these plugins; None if some of it has no source."""
    origins = [harness, *(o for spec in plugins for o in spec.origins)]
    parts = sorted({(origin.source_digest or "", *origin.libraries) for origin in origins})
    runtime = (sys.version_info[:3], zlib.ZLIB_RUNTIME_VERSION)
    return digest(parts, runtime) if all(origin.path for origin in origins) else None


class Cache:
    """One SQLite file, which runs may share. Each entry carries a checksum."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._current_digest = cache(lambda path: file_digest(Path(path)))
        self._damage_reported = False
        if folder is not None:
            with self._guarded():
                self._open(folder)

    def get(self, key: str | None) -> Outcome | None:
        found = None
        if key and self._database:
            with self._guarded():
                query = "SELECT value, checksum FROM outcomes WHERE key = ?"
                found = self._database.execute(query, (key,)).fetchone()
        if not key or found is None:
            return None
        value, checksum = found
        if not isinstance(value, bytes) or checksum != _checksum(key, value):
            if not self._damage_reported:
                log.warning("the cache in %s has damaged entries; running them again", self._folder)
            self._damage_reported = True
            return None
        outcome = Outcome(**json.loads(value))
        unchanged = all(self._current_digest(p) == seen for p, seen in outcome.reads.items())
        return outcome if unchanged else None

    def put(self, outcomes: Sequence[tuple[str | None, Outcome]]) -> None:
        """Failures are never kept."""
        values = [(k, json.dumps(vars(o)).encode()) for k, o in outcomes if k and not o.failed]
        with self._lock, self._guarded():
            if self._database and values:
                with self._database:
                    self._database.executemany(
                        "INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?)",
                        [(key, value, _checksum(key, value)) for key, value in values],
                    )

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            with contextlib.suppress(sqlite3.Error):
                database.close()

    def _open(self, folder: Path) -> None:
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        self._database = database = sqlite3.connect(
            folder / "outcomes.sqlite", timeout=_BUSY_SECONDS, check_same_thread=False
        )
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:  # SQLite does not wait for this lock when two runs make the file at once
            try:
                database.executescript("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute(
            "CREATE TABLE IF NOT EXISTS outcomes "
            "(key TEXT PRIMARY KEY, value BLOB, checksum INTEGER) WITHOUT ROWID"
        )

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            log.warning(
                "cannot use the cache in %s (%s); going on without it. "
                "If it is damaged, delete that folder.",
                self._folder,
                error,
            )
            self.close()


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
