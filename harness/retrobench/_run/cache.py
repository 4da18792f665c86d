"""Outcomes kept between runs. Whatever goes wrong with the cache, the run goes on without it."""

import contextlib
import json
import logging
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import structs

from retrobench import _limits
from retrobench._suite.plan import Outcome

log = logging.getLogger("retrobench")

DEFAULT_FOLDER = Path(".retrobench-cache")
_BUSY_SECONDS = 30
_LAYOUT_VERSION = 2
_LAYOUT = f"""
    BEGIN IMMEDIATE;
    DROP TABLE IF EXISTS outcomes;
    DROP TABLE IF EXISTS shelves;
    CREATE TABLE outcomes (
        shelf TEXT, key TEXT, value BLOB, checksum INTEGER, PRIMARY KEY (shelf, key)
    ) WITHOUT ROWID;
    CREATE TABLE shelves (shelf TEXT PRIMARY KEY, used REAL) WITHOUT ROWID;
    PRAGMA user_version = {_LAYOUT_VERSION};
    COMMIT;
"""


class Cache:
    """One SQLite file, which runs may share.

    A *shelf* holds the outcomes of one version of one method on one map or series. Shelves are
    read and pruned whole. Each entry carries a checksum.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._database: sqlite3.Connection | None = None
        self._damage_reported = False
        if folder is not None:
            with self._guarded():
                self._open(folder)

    @property
    def is_open(self) -> bool:
        return self._database is not None

    def read(self, shelf: str) -> dict[str, Outcome]:
        query = "SELECT key, value, checksum FROM outcomes WHERE shelf = ?"
        found = {}
        for key, value, checksum in self._execute(query, shelf):
            if isinstance(value, bytes) and checksum == _checksum(shelf, key, value):
                found[key] = Outcome(*json.loads(value))
            elif not self._damage_reported:
                log.warning("the cache in %s has damaged entries; running them again", self._folder)
                self._damage_reported = True
        return found

    def write(self, outcomes: Sequence[tuple[str, str, Outcome]]) -> None:
        """Keeps each outcome under its shelf and key."""
        encoded = ((s, k, json.dumps(structs.astuple(each)).encode()) for s, k, each in outcomes)
        rows = [(shelf, key, value, _checksum(shelf, key, value)) for shelf, key, value in encoded]
        self._change("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?)", rows)

    def mark_used(self, shelves: Iterable[str]) -> None:
        self._change(
            "INSERT OR REPLACE INTO shelves VALUES (?, ?)", [(s, time.time()) for s in shelves]
        )

    def clear(self, shelves: Iterable[str]) -> None:
        self._change("DELETE FROM outcomes WHERE shelf = ?", [(shelf,) for shelf in shelves])

    def prune(self) -> None:
        """Past the size limit, drops the shelves used longest ago until a quarter is free."""
        if self._bytes_used() <= _limits.CACHE_BYTES:
            return
        query = "SELECT DISTINCT shelf FROM outcomes LEFT JOIN shelves USING (shelf) ORDER BY used"
        for (shelf,) in self._execute(query):
            self.clear([shelf])
            self._change("DELETE FROM shelves WHERE shelf = ?", [(shelf,)])
            if self._bytes_used() <= 0.75 * _limits.CACHE_BYTES:
                break
        self._execute("VACUUM")

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            with contextlib.suppress(sqlite3.Error):
                database.close()

    def _bytes_used(self) -> int:
        query = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return sum(size for (size,) in self._execute(query))

    def _execute(self, statement: str, *parameters: str) -> list[sqlite3.Row]:
        with self._guarded():
            if self._database:
                return self._database.execute(statement, parameters).fetchall()
        return []

    def _change(self, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
        with self._guarded():
            if self._database and rows:
                with self._database:
                    self._database.executemany(statement, rows)

    def _open(self, folder: Path) -> None:
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        self._database = database = sqlite3.connect(
            folder / "outcomes.sqlite", timeout=_BUSY_SECONDS
        )
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:  # SQLite does not wait for this lock when two runs make the file at once.
            try:
                database.executescript("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        database.execute("PRAGMA synchronous = NORMAL")
        if database.execute("PRAGMA user_version").fetchone() != (_LAYOUT_VERSION,):
            database.executescript(_LAYOUT)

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


def _checksum(shelf: str, key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(f"{shelf}{key}".encode()))
