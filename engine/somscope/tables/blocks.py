"""Work on a table a block at a time, which keeps memory level and uses every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import polars as pl

T = TypeVar("T")

BLOCK_CELLS = 2**18


def over_blocks(work: Callable[[slice], T], count: int, cells_each: int) -> list[T]:
    """Call `work` on slices that cover `count` rows or columns, and return the results in order."""
    step = max(1, BLOCK_CELLS // max(1, cells_each))
    blocks = [slice(start, min(start + step, count)) for start in range(0, count, step)]
    if len(blocks) <= 1:
        return [work(slice(0, count))]
    with ThreadPoolExecutor(min(pl.thread_pool_size(), 8)) as pool:
        return list(pool.map(work, blocks))
