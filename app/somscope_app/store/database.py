"""Records as JSON documents in SQLite. A call that returns has reached the disk."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from somscope.errors import InputError

FORMAT = 1


class Database:
    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, check_same_thread=False)
        try:
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{path} cannot be read ({error}). Restore it, or choose another --data-dir."
            ) from None
        if version > FORMAT:
            raise InputError(
                f"{path.parent} has data format {version}, and this somscope reads up to {FORMAT}. "
                "Upgrade somscope, or choose another --data-dir."
            )
        # A checkpoint after each commit lets the log reuse its own space, so that deleting still
        # works on a full disk.
        self._connection.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            PRAGMA secure_delete = ON;
            PRAGMA wal_autocheckpoint = 1;
            BEGIN;
            CREATE TABLE IF NOT EXISTS records (
                id TEXT PRIMARY KEY, kind TEXT NOT NULL, body TEXT NOT NULL
            );
            PRAGMA user_version = {FORMAT};
            COMMIT;
        """)

    def read(self) -> list[tuple[str, str]]:
        """Each record's kind and body, the oldest first."""
        return self._connection.execute("SELECT kind, body FROM records ORDER BY rowid").fetchall()

    def write(self, record_id: str, kind: str, body: str) -> None:
        with self._connection:
            self._connection.execute(
                "INSERT INTO records VALUES (?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET body = excluded.body",
                (record_id, kind, body),
            )

    def delete(self, record_ids: Iterable[str]) -> None:
        with self._connection:
            self._connection.executemany("DELETE FROM records WHERE id = ?", zip(record_ids))

    def close(self) -> None:
        self._connection.close()
