import asyncio
import os
import subprocess
import time
from functools import partial

import psutil
import pytest

from benchmarks.serving import wait_for
from benchmarks.soak import is_gone
from somscope_app.config import Config
from somscope_app.errors import Refusal
from somscope_app.jobs.pool import Pool
from somscope_app.jobs.scheduler import Scheduler
from somscope_app.store.records import RunRecord
from somscope_app.store.store import Store


def with_pool(work, **settings):
    pool = Pool(Config(workers=1, **settings))
    try:
        asyncio.run(work(pool))
    finally:
        pool.close()


def test_long_jobs_such_as_parsing_leave_a_worker_for_answers():
    async def work(pool):
        long = [asyncio.create_task(pool.run(partial(time.sleep, 60), long=True)) for _ in range(5)]
        await asyncio.sleep(0)
        assert await pool.run(os.getpid) != os.getpid()
        assert not any(job.done() for job in long)

    with_pool(work)


def test_a_run_stays_queued_and_spends_no_attempt_until_a_worker_is_ready(tmp_path):
    async def work(pool):
        store = Store(tmp_path)
        run = RunRecord(name="early", files={"table": "none"})
        scheduler = Scheduler(Config(), store, pool)
        await scheduler.submit(run)
        await asyncio.sleep(0.2)
        assert store.get(RunRecord, run.id) == run
        await scheduler.close()
        store.close()

    with_pool(work)


def test_a_job_that_hangs_is_ended_and_names_the_limit():
    async def work(pool):
        with pytest.raises(Refusal, match="SOMSCOPE_MAX_REQUEST_SECONDS"):
            await pool.run(partial(time.sleep, 60))

    with_pool(work, max_request_seconds=1)


def test_a_killed_worker_takes_its_children_along():
    async def work(pool):
        worker = psutil.Process(await pool.run(os.getpid))
        job = asyncio.create_task(pool.run(partial(subprocess.call, ["sleep", "60"])))
        (child,) = await asyncio.to_thread(wait_for, worker.children)
        job.cancel()
        await asyncio.to_thread(wait_for, lambda: is_gone(child) and is_gone(worker), 10)

    with_pool(work)


def test_a_fault_in_a_job_is_reported_and_keeps_its_worker():
    async def work(pool):
        worker = await pool.run(os.getpid)
        with pytest.raises(Refusal, match="ZeroDivisionError"):
            await pool.run(partial(divmod, 1, 0))
        assert await pool.run(os.getpid) == worker

    with_pool(work)
