"""Rows searched through an array library: CuPy on a card, or NumPy."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.gpu.scores import Array, distances, rank
from somscope.compute.shard import Checkpoint, Nearest, Previous, Survey, Totals, carry_on
from somscope.settings import Metric

Result = TypeVar("Result")

_CHUNK_CELLS = {"cuda": 2**27, "cpu": 2**19}  # scores and cells held at once


class ArrayShard:
    """Keeps the rows on the card if they fit, and otherwise sends them a chunk at a time."""

    def __init__(self, samples: Array, metric: Metric, weight: Floats | None, xp: Any) -> None:
        self.shape: tuple[int, int] = samples.shape
        self.device = "cpu" if xp is np else "cuda"
        self._xp, self._metric, self._weight = xp, metric, weight
        self._source = self._samples = samples
        self._dtype = np.result_type(samples.dtype, np.float32)
        self._cells = _CHUNK_CELLS[self.device]
        with suppress(MemoryError):  # CuPy's OutOfMemoryError is one.
            self._samples = xp.asarray(samples)
        self._survey = Survey.merge(list(self._each_chunk(self._survey_chunk, 0, carry_on)))

    def survey(self) -> Survey:
        return self._survey

    def take(self, rows: Ints) -> Floats:
        return np.asarray(_to_host(self._source[rows]), self._dtype)

    def nearest(self, nodes: Floats, second: bool = False) -> Nearest:
        dtype, xp = np.result_type(nodes, self._dtype), self._xp
        on_card = xp.asarray(nodes, dtype=xp.float64)

        def of_chunk(rows: slice) -> tuple[Any, Any]:
            _, _, places, distance = self._find(rows, on_card, 1 + second)
            return _to_host(places).astype(np.int32), _to_host(distance).astype(dtype)

        chunks = zip(*self._each_chunk(of_chunk, len(nodes), carry_on), strict=True)
        places, distance = (np.concatenate(arrays) for arrays in chunks)
        runner_up = places[:, 1] if places.shape[1] > 1 else np.full(len(places) * second, -1)
        return Nearest(places[:, 0].copy(), distance, runner_up.astype(np.int32))

    def totals(
        self, nodes: Floats, previous: Previous | None, checkpoint: Checkpoint
    ) -> tuple[Totals, None]:
        """Always by a full search, so there are no winners to hand back."""
        xp, size = self._xp, len(nodes)
        on_card = xp.asarray(nodes, dtype=xp.float64)

        def by_winner(winner: Array, values: Array) -> Array:
            width = values.shape[1]
            cell = xp.maximum(winner, 0)[:, None] * width + xp.arange(width)
            return xp.bincount(cell.ravel(), values.ravel(), size * width).reshape(size, width)

        def of_chunk(rows: slice) -> Totals:
            samples, present, places, _ = self._find(rows, on_card, 1)
            share = (places >= 0).astype(xp.float64)
            if self._weight is not None:
                share *= xp.asarray(self._weight[rows])[:, None]
            counts = share if present is None else share * present
            return Totals(by_winner(places[:, 0], samples * share), by_winner(places[:, 0], counts))

        parts = self._each_chunk(of_chunk, size, checkpoint)
        sums, counts = next(parts)
        for part in parts:
            sums += part.sums
            counts += part.counts
        return Totals(_to_host(sums), _to_host(counts)), None

    def _each_chunk(
        self, task: Callable[[slice], Result], nodes: int, checkpoint: Checkpoint
    ) -> Iterator[Result]:
        """A chunk that runs out of memory is tried again at half the size."""
        start = 0
        while start < self.shape[0]:
            checkpoint()
            step = max(self._cells // (nodes + 4 * self.shape[1]), 1)
            try:
                result = task(slice(start, start + step))
            except MemoryError:
                if step == 1:
                    raise
                self._cells = min(self._cells, self.shape[0] * (self._cells // step)) // 2
                if step < 4096:  # Chunks this small waste a card, so let go of the rows on it.
                    self._samples = self._source
            else:
                start += step
                yield result

    def _survey_chunk(self, rows: slice) -> Survey:
        xp = self._xp
        samples = xp.asarray(self._samples[rows], dtype=self._dtype)
        missing = xp.isnan(samples)
        low = xp.where(missing, xp.inf, samples).min(axis=0).astype(self._dtype)
        high = xp.where(missing, -xp.inf, samples).max(axis=0).astype(self._dtype)
        return Survey(_to_host(low), _to_host(high), bool(missing.any()))

    def _find(self, rows: slice, nodes: Array, count: int) -> tuple[Array, ...]:
        """The rows with gaps as 0, their mask, their `count` nearest nodes, and the distances."""
        xp, present = self._xp, None
        samples = xp.asarray(self._samples[rows]).astype(xp.float64)
        if self._survey.masked:
            present = ~xp.isnan(samples)
            samples = xp.where(present, samples, 0)
        places = rank(xp, samples, present, nodes, self._metric, count)
        distance = distances(xp, samples, present, nodes[places[:, 0]], self._metric)
        return samples, present, xp.where(xp.isnan(distance)[:, None], -1, places), distance


def _to_host(array: Array) -> Any:
    return array if isinstance(array, np.ndarray) else array.get()
