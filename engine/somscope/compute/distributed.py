"""Rows in a Dask array. Each block is a shard on its worker, and this one splits and merges."""

from collections.abc import Callable
from typing import Any

import dask
import dask.array
import numpy as np
from dask.sizeof import sizeof

from somscope.arrays import Floats, Ints
from somscope.compute import open_shard
from somscope.compute.cpu import threads
from somscope.compute.cpu.shard import CpuShard
from somscope.compute.gpu.shard import ArrayShard
from somscope.compute.shard import Checkpoint, Nearest, Previous, Shard, Survey, Totals, carry_on
from somscope.settings import Device, Metric

_FAN_IN = 8  # totals merged by one task


@sizeof.register(CpuShard)  # type: ignore[untyped-decorator]
@sizeof.register(ArrayShard)  # type: ignore[untyped-decorator]
def _bytes_held(shard: Shard) -> int:
    """Told of a shard's size, the scheduler sends tasks to the rows and not the reverse."""
    return 8 * shard.shape[0] * shard.shape[1]


def _task(function: Callable[..., Any], *arguments: Any, results: int | None = None) -> Any:
    return dask.delayed(_run_alone, nout=results)(function, *arguments)


def _run_alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with threads.alone():
        return function(*arguments)


def _constant(value: Any) -> Any:
    """One copy for each worker. It is part of the graph, so that lost work can be done again."""
    return dask.delayed(value, traverse=False)


class DaskShard:
    def __init__(
        self, samples: Any, metric: Metric, weight: Floats | None, device: Device, nodes: int
    ) -> None:
        samples = samples.rechunk({1: -1})
        self.shape: tuple[int, int] = samples.shape
        self._dtype = np.result_type(samples.dtype, np.float32)
        ends = np.cumsum(samples.chunks[0])
        blocks = zip(samples.to_delayed().ravel(), ends - samples.chunks[0], ends, strict=True)
        shards, self._spans = [], []
        for block, start, stop in blocks:
            if stop > start:
                own = None if weight is None else weight[start:stop]
                shards.append(_task(open_shard, block, metric, own, device, nodes))
                self._spans.append((int(start), int(stop)))
        self._shards = dask.persist(*shards)
        surveys, devices = dask.compute(
            [shard.survey() for shard in self._shards], [shard.device for shard in self._shards]
        )
        self._survey, self.device = Survey.merge(surveys), max(devices)

    def survey(self) -> Survey:
        return self._survey

    def take(self, rows: Ints) -> Floats:
        parts = [
            shard.take(own - start)
            for shard, (start, stop) in zip(self._shards, self._spans, strict=True)
            if len(own := rows[slice(*np.searchsorted(rows, (start, stop)))])
        ]
        return np.concatenate(dask.compute(*parts))

    def nearest(self, nodes: Floats, second: bool = False) -> Nearest:
        """As Dask arrays, which are computed when they are used."""
        shared = _constant(nodes)
        found = [_task(_nearest, shard, shared, second) for shard in self._shards]

        def column(index: int, dtype: Any) -> Any:
            return dask.array.concatenate(
                [
                    dask.array.from_delayed(part[index], (stop - start,), dtype)
                    for part, (start, stop) in zip(found, self._spans, strict=True)
                ]
            )

        distance = column(1, np.result_type(nodes, self._dtype))
        runner_up = column(2, np.int32) if second else np.empty(0, np.int32)
        return Nearest(column(0, np.int32), distance, runner_up)

    def totals(
        self, nodes: Floats, previous: Previous | None, checkpoint: Checkpoint
    ) -> tuple[Totals, Any]:
        checkpoint()
        shared = _constant((nodes, previous and (previous.children, previous.climb)))
        handles = previous.winners if previous else [None] * len(self._shards)
        tasks = [
            _task(_totals, shard, shared, handle, results=2)
            for shard, handle in zip(self._shards, handles, strict=True)
        ]
        parts, winners = zip(*tasks, strict=True)
        while len(parts) > 1:
            groups = threads.slices(len(parts), _FAN_IN)
            parts = tuple(_task(Totals.merge, parts[group]) for group in groups)
        merged, *handles = dask.persist(parts[0], *winners)
        return merged.compute(), handles


def _nearest(shard: Shard, nodes: Floats, second: bool) -> Nearest:
    return shard.nearest(nodes, second)


def _totals(shard: Shard, shared: Any, handle: Any) -> tuple[Totals, Any]:
    nodes, moves = shared
    return shard.totals(nodes, moves and Previous(handle, *moves), carry_on)
