"""What `ingest` remembers across restarts, in one SQLite file."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from newsieve.schemas.errors import SettingsError, check_format

FORMAT_VERSION = 1
_REMEMBER_S = 180 * 86_400
_TABLES = f"""
CREATE TABLE IF NOT EXISTS feeds (
    feed TEXT PRIMARY KEY, last_entry_at REAL, not_before REAL, etag TEXT, last_modified TEXT
);
CREATE TABLE IF NOT EXISTS entries (id TEXT PRIMARY KEY, feed TEXT, listed_at REAL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS entries_by_age ON entries (feed, listed_at);
PRAGMA user_version = {FORMAT_VERSION};
"""


class FeedRecord(NamedTuple):
    last_entry_at: float
    not_before: float = 0.0
    """When a server's Retry-After runs out."""
    etag: str = ""
    last_modified: str = ""


class IngestState:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def load(self, feed: str) -> FeedRecord | None:
        row = self._database.execute("SELECT * FROM feeds WHERE feed = ?", (feed,)).fetchone()
        return FeedRecord(*row[1:]) if row else None

    def save(self, feed: str, record: FeedRecord) -> None:
        with self._database as database:
            database.execute("REPLACE INTO feeds VALUES (?, ?, ?, ?, ?)", (feed, *record))

    def has_entry(self, entry_id: str) -> bool:
        found = self._database.execute("SELECT 1 FROM entries WHERE id = ?", (entry_id,))
        return found.fetchone() is not None

    def note_entries(self, feed: str, entry_ids: Iterable[str], now: float) -> None:
        """An entry is forgotten only half a year after its feed last listed it."""
        with self._database as database:
            rows = ((entry_id, feed, now) for entry_id in entry_ids)
            database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
            database.execute(
                "DELETE FROM entries WHERE feed = ? AND listed_at < ?", (feed, now - _REMEMBER_S)
            )


@contextmanager
def open_state(path: Path) -> Iterator[IngestState]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            [found] = database.execute("PRAGMA user_version").fetchone()
            check_format(path, found, FORMAT_VERSION)
            database.executescript(_TABLES)
            yield IngestState(database)
    except sqlite3.Error as error:
        raise SettingsError(f"{path}: {error}. Name another file with --state.") from error
