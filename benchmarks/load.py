"""20 queued runs and 200 sockets, a quarter of which never read, while /api/health is timed.

python -m benchmarks.load [RUNS] [SOCKETS]
"""

import asyncio
import json
import multiprocessing
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from websockets.asyncio.client import connect

from benchmarks.serving import Server, blobs_csv
from benchmarks.timing import print_table

MB = 2**20


@dataclass
class Load:
    health_ms: list[float] = field(default_factory=list)
    mb: list[float] = field(default_factory=list)
    frames: int = 0


async def _view(urls: list[str], headers: dict[str, str], epochs: int) -> int:
    """Open every socket, read three in four to their end, and return the frames read."""
    options = {"max_size": None, "max_queue": 1, "ping_interval": None, "proxy": None}
    sockets = [await connect(url, additional_headers=headers, **options) for url in urls]

    async def read(socket) -> int:
        seen = []
        async for message in socket:
            if epoch := re.search(r'"epoch":(\d+)', message):
                seen.append(int(epoch[1]))
        assert seen == list(range(1, epochs + 1)), seen
        assert json.loads(message)["status"] == "done", message
        return len(seen)

    frames = await asyncio.gather(*(read(one) for i, one in enumerate(sockets) if i % 4))
    for socket in sockets:
        socket.transport.abort()
    return sum(frames)


def view(urls: list[str], headers: dict[str, str], epochs: int) -> int:
    return asyncio.run(_view(urls, headers, epochs))


def load(server: Server, runs: int, sockets: int, epochs: int = 60) -> Load:
    """Each run sends more than a socket's buffers hold, so a viewer that never reads does block."""
    dataset = server.upload(blobs_csv(5000, 20))
    settings = {"algorithm": "batch", "rows": 33, "cols": 33, "epochs": epochs}
    result = Load()
    # The viewers get a process of their own, so that they do not delay the timed requests here.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as viewers:
        viewers.submit(view, [], {}, 0).result()
        queued = [server.start_run(dataset, **settings) for _ in range(runs)]
        urls = [server.frames_url(queued[i * runs // sockets]) for i in range(sockets)]
        viewing = viewers.submit(view, urls, server.headers, epochs)
        while not viewing.done():
            started = time.perf_counter()
            server.call("GET", "/health")
            result.health_ms.append(1000 * (time.perf_counter() - started))
            result.mb.append(server.process.memory_info().rss / MB)
            time.sleep(0.01)
        result.frames = viewing.result()
    assert [server.wait(run)["status"] for run in queued] == ["done"] * runs
    return result


def main(runs: int = 20, sockets: int = 200) -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server:
        server.wait_until_warm()
        rounds = [load(server, runs, sockets) for _ in range(2)]
    print(f"{runs} runs and {sockets} sockets, twice. Every reader got every frame, in order.")
    print_table(
        ["frames read", "health, median ms", "99th percentile", "server's MB, at start", "peak"],
        [
            (one.frames, *np.percentile(one.health_ms, [50, 99]), one.mb[0], max(one.mb))
            for one in rounds
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
