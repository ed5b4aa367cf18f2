"""The server's workers, kept warm and shared out so that long jobs never hold them all."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import TypeVar

from somscope_app.config import Config, past_limit
from somscope_app.errors import Refusal
from somscope_app.jobs import answers, training
from somscope_app.jobs.worker import Listener, Worker

T = TypeVar("T")


def _let_go() -> None:
    training.just_read.clear()
    answers.close_deleted()


class Pool:
    """Besides a worker for each run that may train, there is one for files and one for answers."""

    def __init__(self, config: Config) -> None:
        self.ready = asyncio.Event()
        self._seconds = config.max_request_seconds
        self._workers = [Worker(_let_go) for _ in range(config.workers + 2)]
        self._idle = list(self._workers)
        self._free = asyncio.Semaphore(len(self._workers))
        self._long_jobs = asyncio.Semaphore(len(self._workers) - 1)

    @property
    def cold(self) -> int:
        return sum(not worker.warm for worker in self._workers)

    async def train(self, job: Callable[[], T], listener: Listener) -> T:
        async with self._long_jobs, self._borrow() as worker:
            return await worker.call(job, listener)

    async def run(self, job: Callable[[], T], *, long: bool = False) -> T:
        """Do a request's work. A long job is one that reads or writes a whole file."""
        async with self._long_jobs if long else nullcontext(), self._borrow() as worker:
            try:
                return await asyncio.wait_for(worker.call(job), self._seconds)
            except TimeoutError:
                cause = f"The request took more than the limit of {self._seconds} seconds"
                detail = past_limit("max_request_seconds", cause, "Use a smaller file")
                raise Refusal(503, detail) from None

    async def keep_warm(self, warm_up: Callable[[], None]) -> None:
        """Start workers, and replace dead ones, one at a time: only the first ever compiles."""
        while True:
            if self._free.locked() or all(worker.warm for worker in self._idle):
                await asyncio.sleep(0.5)
                continue
            try:
                async with self._borrow(warm=False) as worker:
                    await worker.warm_up(warm_up)
                pause = 0
            except Refusal as refusal:
                logging.warning("A worker did not start. %s", refusal.detail)
                pause = 2
            self.ready.set()  # Even if no worker can start: runs then fail, and say why.
            await asyncio.sleep(pause)

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()

    @asynccontextmanager
    async def _borrow(self, warm: bool = True) -> AsyncIterator[Worker]:
        async with self._free:
            # Of equals, the one used last most likely has the map open already.
            worker = max(reversed(self._idle), key=lambda worker: worker.warm == warm)
            self._idle.remove(worker)
            try:
                yield worker
            finally:
                self._idle.insert(len(self._idle) if warm else 0, worker)
