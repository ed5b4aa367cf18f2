"""Reading and preparing a CSV, beside polars.read_csv: python -m benchmarks.reading"""

import multiprocessing
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import print_table, side_by_side
from somscope.tables import Preparation, read_table


def tables() -> Iterator[tuple[str, pl.DataFrame]]:
    random = np.random.default_rng(0)
    numbers = pl.DataFrame(random.normal(50, 20, (1_000_000, 20)).round(4))
    yield "1,000,000 × 20 numbers", numbers
    first, second, *others = numbers.columns
    yield (
        "the same with an id, a category, 4 skewed columns and 2% gaps",
        numbers.with_columns(
            pl.format("C{}", pl.int_range(pl.len())).alias(first),
            pl.format("region {}", (pl.col(second) // 10).cast(pl.Int8)).alias(second),
            (pl.col(others[:4]) / 15).exp().round(4),
            pl.when(pl.col(others[4:]) > 9).then(pl.col(others[4:])),
        ),
    )
    yield "100 × 50,000 numbers", pl.DataFrame(random.normal(50, 20, (100, 50_000)).round(4))


def prepare(path: Path) -> None:
    table = read_table(path)
    Preparation.fit(table).apply(table)


def peak_bytes(path: Path) -> int:
    """The peak memory of a whole process, with Python and its imports. Linux only."""
    prepare(path)
    return 1024 * int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def measure(path: Path) -> Iterator[tuple[object, ...]]:
    for name, frame in tables():
        frame.write_csv(path)
        ours, theirs = side_by_side(lambda: prepare(path), lambda: pl.read_csv(path))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            peak = fresh.submit(peak_bytes, path).result()
        size = path.stat().st_size
        yield name, size // 10**6, ours, theirs, ours / theirs, peak / size


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        head = ("table", "MB", "read and prepare, s", "polars, s", "ratio", "peak memory / file")
        print_table(head, measure(Path(folder) / "table.csv"))
