"""The queue of runs, from accepted to ended, across stops, deaths and restarts."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from somscope_app.config import Config, past_limit
from somscope_app.errors import Refusal, explain, unexpected
from somscope_app.jobs import limits, training
from somscope_app.jobs.pool import Pool
from somscope_app.store.records import RunRecord
from somscope_app.store.store import Store

# A run that the server died under this often is probably the cause.
MAX_ATTEMPTS = 10
# Preparing a table cannot be interrupted. A stop waits this long, then ends the worker instead.
_GRACE_SECONDS = 0.5


@dataclass
class Live:
    """A queued or running run."""

    task: "asyncio.Task[None] | None" = None
    job: "asyncio.Task[dict[str, Any]] | None" = None
    draft: Path | None = None
    progress: dict[str, int] = field(default_factory=dict)
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    def announce(self, progress: dict[str, int]) -> None:
        self.progress = progress
        self.changed.set()
        self.changed = asyncio.Event()

    def cancel_if_empty(self) -> None:
        if self.job and not self.progress:
            self.job.cancel()


class Scheduler:
    def __init__(self, config: Config, store: Store, pool: Pool) -> None:
        self._live: dict[str, Live] = {}
        self._config, self._store, self._pool = config, store, pool
        self._running: list[int] = []  # The memory that each needs.
        self._room = asyncio.Condition()

    async def resume(self) -> None:
        """Queue the runs that the last server left unfinished. They train from the start."""
        for run in reversed(self._store.all(RunRecord)):
            if run.active:
                files = {"table": run.files["table"]}
                self._live[run.id] = Live()
                self._start(
                    await self._store.update(run, durably=False, status="queued", files=files)
                )

    async def submit(self, run: RunRecord) -> None:
        if len(self._live) >= self._config.max_queued_runs:
            cause = f"{len(self._live)} runs are queued or running, which is the limit"
            raise Refusal(429, past_limit("max_queued_runs", cause, "Wait for one, stop one"))
        self._live[run.id] = Live()
        try:
            await self._store.add(run)
        except BaseException:
            del self._live[run.id]
            raise
        self._start(run)

    def current(self, run: RunRecord) -> RunRecord:
        """The run with its progress, which is not worth a write to disk for each epoch."""
        live = self._live.get(run.id)
        return run.model_copy(update=live.progress) if live else run

    async def change(self, run: RunRecord) -> None:
        """Wait until an active run may have a new frame, or may have ended."""
        live = self._live.get(run.id)
        await (live.changed.wait() if live else asyncio.sleep(0.05))

    async def stop(self, run: RunRecord) -> None:
        live = self._live.get(run.id)
        if live is None or not run.active:
            return
        if live.draft is None:
            await self.abandon(run)
            await self._end(run, training.stopped_early())
            return
        (live.draft / training.STOP_FLAG).touch()
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, live.cancel_if_empty)
        await self._store.update(run, stop_after=live.progress.get("epoch", 0))

    async def abandon(self, run: RunRecord) -> None:
        """Take a run out of the queue or off its worker, and leave its record as it is."""
        live = self._live.get(run.id)
        if live and live.task:
            live.task.cancel()
            await asyncio.wait([live.task])

    async def close(self) -> None:
        """End all work, for the next server to resume. An orderly exit costs no attempt."""
        for run in self._store.all(RunRecord):
            if run.id in self._live:
                await self.abandon(run)
                if run.status == "running":
                    await self._end(run, {"attempts": run.attempts - 1})

    def _start(self, run: RunRecord) -> None:
        live = self._live[run.id]
        live.task = asyncio.create_task(self._execute(run, live))
        live.task.add_done_callback(lambda _: self._live.pop(run.id).changed.set())

    async def _execute(self, run: RunRecord, live: Live) -> None:
        try:
            if run.attempts >= MAX_ATTEMPTS:
                raise Refusal(
                    503,
                    f"The server died {run.attempts} times during this run, so it is not tried "
                    "again. Memory may have run out: use a smaller map or table.",
                )
            # Until a worker is ready the run stays queued, and a crash costs it no attempt.
            await self._pool.ready.wait()
            async with self._turn(run.memory), self._store.draft() as live.draft:
                await self._train(run, live, live.draft)
        except Exception as error:
            refusal = explain(error)
            if refusal is None:
                logging.exception("A run failed")
            detail = (refusal or unexpected(error)).detail
            await self._end(run, {**live.progress, "status": "failed", "detail": detail})

    async def _train(self, run: RunRecord, live: Live, draft: Path) -> None:
        (draft / "frames").touch()  # A record names no file that a dead worker never made.
        files = run.files | {"frames": draft.name}
        run = await self._store.update(
            run, status="running", attempts=run.attempts + 1, files=files
        )
        table = self._store.path(run, "table")
        job = partial(training.train, run, table, draft, self._config.max_frames)
        live.job = asyncio.create_task(self._pool.train(job, live.announce))
        try:
            ending = await live.job
        except asyncio.CancelledError:
            if live.task and live.task.cancelling():
                raise
            ending = training.stopped_early()
        if ending.get("has_map"):
            files = files | await self._store.seal(draft, "frames", "map", "placement")
        await self._store.update(run, **ending, files=files)

    async def _end(self, run: RunRecord, changes: dict[str, Any]) -> None:
        """Record an ending. On a full disk it is at least shown until the next start."""
        with suppress(Refusal):  # The run was deleted.
            try:
                await self._store.update(run, **changes)
            except Exception:
                await self._store.update(run, durably=False, **changes)

    @asynccontextmanager
    async def _turn(self, need: int) -> AsyncIterator[None]:
        """Wait for a worker, and for the running runs to leave enough memory."""

        def has_room() -> bool:
            fits = not self._running or sum(self._running) + need <= limits.memory(self._config)
            return fits and len(self._running) < self._config.workers

        async with self._room:
            await self._room.wait_for(has_room)
            self._running.append(need)
        try:
            yield
        finally:
            self._running.remove(need)
            async with self._room:
                self._room.notify_all()
