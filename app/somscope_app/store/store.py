"""Records and their files, kept so that a crash at any moment loses nothing acknowledged.

A job writes into a new folder, a draft. Its files count only once they are synced and a committed
record names them, and they never change after that. Any other file is swept away: when its draft
ends, when its last record goes, or at the next start.
"""

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from somscope_app.errors import Refusal
from somscope_app.store.database import Database
from somscope_app.store.folder import DATABASE
from somscope_app.store.records import KINDS, Record, new_id

R = TypeVar("R", bound=Record)
T = TypeVar("T")


class Store:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / DATABASE)
        self._root = folder.resolve() / "files"
        self._root.mkdir(exist_ok=True)
        records = (KINDS[kind].model_validate_json(body) for kind, body in self._database.read())
        self._records = {record.id: record for record in records}
        self._held: Counter[str] = Counter()
        self._edits: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # One thread makes every change, in order, and the event loop never waits for the disk.
        self._writer = ThreadPoolExecutor(1, "store")
        self._sweep(path.name for path in self._root.iterdir())

    def close(self) -> None:
        self._writer.shutdown()
        self._database.close()

    def get(self, kind: type[R], record_id: str) -> R:
        record = self._records.get(record_id)
        if not isinstance(record, kind):
            raise Refusal(
                404,
                f"There is no {kind.kind} with the id {record_id[:40]!r}. It may have been "
                f"deleted: choose one from {kind.listed_at}.",
            )
        return record

    def all(self, kind: type[R]) -> list[R]:
        """The records of a kind, the newest first."""
        return [one for one in list(self._records.values())[::-1] if isinstance(one, kind)]

    def path(self, record: Record, role: str) -> Path:
        return self._root / record.files[role] / role

    async def add(self, record: R) -> R:
        await self._write(self._put, record)
        return record

    async def update(self, record: R, *, durably: bool = True, **changes: Any) -> R:
        """Change some fields of the record as it is now, and keep the others."""

        def change() -> R:
            before = self.get(type(record), record.id)
            after = before.model_copy(update=changes)
            if durably:
                self._put(after)
            self._records[after.id] = after
            if after.files != before.files:
                self._sweep(before.files.values())
            return after

        return await self._write(change)

    async def remove(self, *records: Record) -> None:
        def change() -> None:
            self._database.delete(record.id for record in records)
            removed = [self._records.pop(record.id, record) for record in records]
            self._sweep(folder for record in removed for folder in record.files.values())

        await self._write(change)

    def editing(self, record_id: str) -> asyncio.Lock:
        """The lock for an edit that builds new files from a record's old ones."""
        return self._edits.setdefault(record_id, asyncio.Lock())

    def using(self, *records: Record) -> AbstractAsyncContextManager[None]:
        """Keep the records' files for a block, even if they are edited or deleted meanwhile."""
        return self._hold([folder for record in records for folder in record.files.values()])

    @asynccontextmanager
    async def draft(self) -> AsyncIterator[Path]:
        """A new folder. Files that no record names by the end of the block are removed."""
        folder = self._root / new_id()
        async with self._hold([folder.name]):
            folder.mkdir()
            yield folder

    async def seal(self, draft: Path, *roles: str) -> dict[str, str]:
        """Sync a draft's files, and return them as entries of a record's `files`."""
        await asyncio.to_thread(_sync, [*(draft / role for role in roles), draft, self._root])
        return dict.fromkeys(roles, draft.name)

    @asynccontextmanager
    async def _hold(self, folders: list[str]) -> AsyncIterator[None]:
        self._held += Counter(folders)
        try:
            yield
        finally:
            self._held -= Counter(folders)
            self._writer.submit(self._sweep, folders)

    async def _write(self, change: Callable[..., T], *args: Any) -> T:
        return await asyncio.shield(asyncio.wrap_future(self._writer.submit(change, *args)))

    def _put(self, record: Record) -> None:
        self._database.write(record.id, record.kind, record.model_dump_json())
        self._records[record.id] = record

    def _sweep(self, folders: Iterable[str]) -> None:
        named = {entry for record in self._records.values() for entry in record.files.items()}
        for folder in {self._root / name for name in folders if name not in self._held}:
            if not folder.is_dir():
                continue
            files = list(folder.iterdir())
            strays = [file for file in files if (file.name, folder.name) not in named]
            for file in strays:
                file.unlink(missing_ok=True)
            if len(strays) == len(files):
                folder.rmdir()


def _sync(paths: list[Path]) -> None:
    for path in paths:
        if path.is_file() or os.name == "posix":
            descriptor = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
