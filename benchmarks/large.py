"""Tables larger than memory, and Dask: python -m benchmarks.large [parquet] [dask]

`parquet` writes about 14 GB to the temporary folder, and reads Linux's /proc for the heap.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import machine, print_table, side_by_side
from somscope import SOM
from somscope.arrays import Floats

FEATURES, SIDE = 20, 33


def block(seed: int, rows: int) -> Floats:
    """Eight groups, each spread along four directions of its own, with some noise."""
    shape, rng = np.random.default_rng(0), np.random.default_rng(seed + 1)
    centers, axes = 3 * shape.normal(size=(8, FEATURES)), shape.normal(size=(8, 4, FEATURES))
    groups = centers[:, None] + rng.normal(size=(8, rows // 8, 4)) @ axes
    values = groups.reshape(-1, FEATURES) + 0.3 * rng.normal(size=(rows, FEATURES))
    return rng.permutation(values).astype(np.float32)


def command(*arguments: object) -> tuple[float, int]:
    """Seconds, and the peak MB of heap: memory that no file backs."""
    start, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "somscope_app", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"RssAnon:\s+(\d+)", status))])
            time.sleep(0.02)
        if process.returncode:
            sys.exit(process.communicate()[1].decode())
    return time.perf_counter() - start, peak * 1024 // 10**6


def parquet() -> None:
    def rows(folder: Path) -> Iterator[list[object]]:
        table, saved = folder / "table", folder / "map.npz"
        table.mkdir()
        for millions, how in (3, "in memory"), (5, "in pieces"), (50, "in pieces"):
            for seed in range(len(list(table.iterdir())), millions):
                pl.DataFrame(block(seed, 10**6)).write_parquet(table / f"{seed:03}.parquet")
            trained = command("train", table, "-o", saved, "--rows", SIDE, "--cols", SIDE)
            assigned = command("assign", saved, table, "-o", folder / "out.parquet")
            costs = (cell for s, mb in (trained, assigned) for cell in (s, s / millions, mb))
            yield [f"{millions}M, {how}", *costs]

    costs = [f"{job} {unit}" for job in ("train", "assign") for unit in ("s", "µs a row", "MB")]
    with tempfile.TemporaryDirectory() as folder:
        print_table([f"rows × {FEATURES}", *costs], rows(Path(folder)))


def cluster() -> None:
    import dask.array
    import psutil
    from distributed import Client, LocalCluster

    blocks, size, epochs = 8, 500_000, 10
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}

    def sent() -> int:
        counters = psutil.net_io_counters(pernic=True)
        return sum(own.bytes_sent for name, own in counters.items() if name.startswith("lo"))

    def fit(client: Client, X: object, algorithm: str, moved: list[int]) -> None:
        with client.as_current(), dask.config.set(scheduler=client):
            som = SOM(algorithm, SIDE, SIDE, epochs=epochs if algorithm == "batch" else None)
            marks = [sent() for _ in som.fit_iter(X)]
            som.labels_.max().compute()
        moved.append(marks[-1] - marks[-2])

    with LocalCluster(n_workers=1, **options) as one, LocalCluster(n_workers=2, **options) as two:
        clients = [Client(own, set_as_default=False) for own in (one, two)]
        parts = [
            dask.array.from_delayed(dask.delayed(block)(seed, size), (size, FEATURES), np.float32)
            for seed in range(blocks)
        ]
        tables = [client.persist(dask.array.concatenate(parts)) for client in clients]

        def row(algorithm: str) -> list[object]:
            moved: list[int] = []
            pairs = zip(clients, tables, strict=True)
            alone, shared = side_by_side(*(partial(fit, *pair, algorithm, moved) for pair in pairs))
            return [algorithm, alone, shared, f"{alone / shared:.2f}×", moved[-1] / 1e6]

        head = f"{blocks * size:,}×{FEATURES} in {blocks} blocks, {SIDE}×{SIDE}"
        print_table(
            [head, "1 worker s", "2 workers s", "ratio", "MB moved an epoch"],
            map(row, ("batch", "cascade")),
        )
        for client in clients:
            client.close()


if __name__ == "__main__":
    print(machine())
    for name in sys.argv[1:] or ["parquet", "dask"]:
        {"parquet": parquet, "dask": cluster}[name]()
