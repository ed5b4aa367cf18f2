"""The one thread pool that kernels are mapped over."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import OpenBLASController, ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_controller = cache(ThreadpoolController)
_blas_lock = threading.Lock()
_blas_limit: Any = None
_blas_users = 0
_alone = ContextVar("alone", default=False)


def count() -> int:
    """The threads in use: `SOMSCOPE_THREADS`, or else every core that the process may use."""
    return int(os.environ.get("SOMSCOPE_THREADS", 0)) or _cores()


@cache
def _cores() -> int:
    return int(cpu_count())  # It heeds a container's quota, which `os.cpu_count` does not.


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A pool for each process, since a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="somscope")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, whose idle threads would otherwise spin on the kernels' cores.

    The limit is global to the process, so it is lifted when the last of its users leaves. That
    may be another thread, which threadpoolctl ignores unless the first has given up its control.
    """
    global _blas_users, _blas_limit
    with _blas_lock:
        if not _blas_users:
            _blas_limit = _controller().limit(limits=1, user_api="blas")
            OpenBLASController.clear_controlling_thread()
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.restore_original_limits()
                OpenBLASController.clear_controlling_thread()


@contextmanager
def alone() -> Iterator[None]:
    """Keep work on the calling thread, for a caller that already runs one task on each core."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def spread(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Run a task on each item, on every core. Results come in the items' order."""
    with serial_blas():
        if len(items) < 2 or count() == 1 or _alone.get():
            return [task(item) for item in items]
        return list(_pool(count(), os.getpid()).map(task, items))


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
