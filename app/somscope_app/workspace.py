"""A server's store, workers and queue, and the operations that need more than one of them."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from somscope.tables.options import ReadOptions
from somscope_app.config import Config
from somscope_app.jobs import limits, reading, training
from somscope_app.jobs.pool import Pool
from somscope_app.jobs.scheduler import Scheduler
from somscope_app.store.records import DatasetRecord, NewDataRecord, Overrides, Record, RunRecord
from somscope_app.store.store import Store


class Workspace:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = Store(config.data_dir)
        self.pool = Pool(config)
        self.scheduler = Scheduler(config, self.store, self.pool)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as ending:
            ending.callback(self.store.close)
            ending.callback(self.pool.close)
            ending.push_async_callback(self.scheduler.close)
            ending.callback(asyncio.create_task(self.pool.keep_warm(training.warm_up)).cancel)
            await self.scheduler.resume()
            yield

    async def add_dataset(self, name: str, draft: Path, options: ReadOptions) -> DatasetRecord:
        """Make a dataset of the draft's `source`."""
        # The upload goes to the disk while a worker parses it.
        source = asyncio.create_task(self.store.seal(draft, "source"))
        try:
            fields = await self._read(draft / "source", Overrides(reading=options), draft)
        finally:
            files = await source
        fields["files"] |= files
        return await self.store.add(DatasetRecord(name=name, **fields))

    async def edit_dataset(self, dataset: DatasetRecord, overrides: Overrides) -> DatasetRecord:
        """Give the dataset new files. Its runs keep the ones that they were made with."""
        async with self.store.using(dataset), self.store.draft() as draft:
            if overrides.reading != dataset.overrides.reading:
                fields = await self._read(self.store.path(dataset, "source"), overrides, draft)
            else:
                table = self.store.path(dataset, "table")
                fields = await self.pool.run(
                    partial(reading.choose_columns, table, overrides, draft)
                )
                fields["files"] = await self.store.seal(draft, "summary")
            fields["files"] = dataset.files | fields["files"]
            return await self.store.update(dataset, **fields)

    async def add_map(self, name: str, draft: Path) -> RunRecord:
        """Make a finished run of the draft's `map`."""
        job = partial(
            reading.read_map, draft / "map", limits.for_reading(self.config, draft / "map")
        )
        fields = await self.pool.run(job, long=True)
        files = await self.store.seal(draft, "map")
        return await self.store.add(RunRecord(name=name, status="done", files=files, **fields))

    async def delete(self, runs: list[RunRecord], *others: Record) -> None:
        """Delete runs with their new data, and other records, all at once or not at all."""
        ids = {run.id for run in runs}
        placed = [data for data in self.store.all(NewDataRecord) if data.run_id in ids]
        await self.store.remove(*runs, *placed, *others)
        for run in runs:
            await self.scheduler.abandon(run)

    async def _read(self, source: Path, overrides: Overrides, draft: Path) -> dict[str, Any]:
        allowed = limits.for_reading(self.config, source)
        job = partial(reading.read_dataset, source, overrides, allowed, draft)
        fields = await self.pool.run(job, long=True)
        return fields | {"files": await self.store.seal(draft, "table", "summary")}


async def copy_in(file: BinaryIO, target: Path) -> None:
    def copy() -> None:
        with target.open("wb") as copied:
            shutil.copyfileobj(file, copied, 2**22)

    await asyncio.to_thread(copy)
