"""One long-lived worker process, which runs a function at a time and dies with the server."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar, cast

import psutil

from somscope_app.errors import Refusal, explain, unexpected

T = TypeVar("T")
Listener = Callable[[Any], None]

# A fork would copy the server's threads, sockets and folder lock.
_SPAWN = multiprocessing.get_context("spawn")
_server: Connection


class Worker:
    """The server's end. The process starts at the first call, and again after it has died."""

    def __init__(self, rest: Callable[[], None]) -> None:
        self._rest = rest  # What the process does after each second with no job.
        self._process: BaseProcess | None = None
        self._warmed: BaseProcess | None = None
        self._thread = ThreadPoolExecutor(1, "worker")

    @property
    def warm(self) -> bool:
        return self._warmed is not None and self._warmed.is_alive()

    async def warm_up(self, job: Callable[[], None]) -> None:
        await self.call(job)
        self._warmed = self._process

    async def call(self, job: Callable[[], T], listener: Listener | None = None) -> T:
        """Return what the job returns, or raise a Refusal. Cancelling kills the process."""
        if self._process is None or not self._process.is_alive():
            self._pipe, theirs = _SPAWN.Pipe()
            self._process = _SPAWN.Process(
                target=_work, args=(theirs, self._rest), name="somscope-worker"
            )
            self._process.start()
            theirs.close()
        loop = asyncio.get_running_loop()

        def exchange(process: BaseProcess, pipe: Connection) -> T:
            try:
                pipe.send(job)
                while (message := pipe.recv())[0] == "progress":
                    if listener:
                        loop.call_soon_threadsafe(listener, message[1])
            except (EOFError, OSError):
                process.join()
                raise _death(process.exitcode) from None
            if message[0] == "refusal":
                raise message[1]
            return cast(T, message[1])

        try:
            return await loop.run_in_executor(self._thread, exchange, self._process, self._pipe)
        except asyncio.CancelledError:
            self.kill()
            raise

    def kill(self) -> None:
        if self._process is not None and self._process.is_alive():
            _kill_with_children(self._process.pid)
        self._process = self._warmed = None


def _kill_with_children(pid: int | None) -> None:
    """A worker decodes workbooks and Parquet in a process of its own."""
    worker = psutil.Process(pid)
    for process in [*worker.children(recursive=True), worker]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _death(code: int | None) -> Refusal:
    how = f"was killed by signal {-code}" if code and code < 0 else f"exited with code {code}"
    return Refusal(
        503,
        f"The worker process {how}, which most often means that memory ran out. It has been "
        "replaced: try again, or use a smaller map or table.",
    )


def report(progress: Any) -> None:
    """In a worker, pass a value to the listener of the current call."""
    with suppress(ConnectionError):  # The server has died, and this process is about to.
        _server.send(("progress", progress))


def _work(pipe: Connection, rest: Callable[[], None]) -> None:
    global _server
    _server = pipe
    # Ctrl+C and systemd signal the workers too. That must not fail runs that a restart resumes.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    with suppress(OSError):  # When memory runs out, Linux should end a worker and not the server.
        Path("/proc/self/oom_score_adj").write_text("1000")
    with suppress(EOFError, ConnectionError):
        while True:
            if pipe.poll(1):
                pipe.send(_outcome(pipe.recv()))
            else:
                rest()


def _outcome(job: Callable[[], Any]) -> tuple[str, Any]:
    try:
        return "result", job()
    except BaseException as error:  # A panic in polars is no Exception.
        refusal = explain(error)
        if refusal is None:
            logging.exception("A job failed")
        return "refusal", refusal or unexpected(error)


def _exit_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        _kill_with_children(os.getpid())
