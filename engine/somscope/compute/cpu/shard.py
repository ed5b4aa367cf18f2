"""Rows in this machine's memory, or mapped from its disk, searched on every core."""

from functools import cached_property

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu import passes, threads, tree
from somscope.compute.cpu.distance import CODES
from somscope.compute.cpu.search import search
from somscope.compute.cpu.sketch import LEADING, Sketcher
from somscope.compute.shard import Checkpoint, Climb, Nearest, Survey, Totals, carry_on
from somscope.settings import Metric

_CHUNK_ROWS = 2**15  # enough for the 16 rows of a packet to be alike
_CHUNK_CELLS = 2**21
_KEPT_SKETCH_BYTES = 2**27  # for rows on disk; past this, sketches are made again for each pass
_SAMPLE = 1024  # rows that a sketch is fitted to; a table with fewer is not worth turning
_PROBE = 128
_NO_INTS, _NO_FLOATS = np.empty(0, np.int32), np.empty(0)


class CpuShard:
    device = "cpu"

    def __init__(self, samples: Floats, metric: Metric, weight: Floats | None = None) -> None:
        self._on_disk = isinstance(samples, np.memmap)
        self._samples, self._metric = np.asarray(samples), metric
        self._weight = _NO_FLOATS if weight is None else weight
        self.shape: tuple[int, int] = samples.shape
        # Chunks depend on the table alone, so that sums do not depend on the number of threads.
        most = max(min(_CHUNK_ROWS, _CHUNK_CELLS // self.shape[1]), 64)
        step = min(most, max(-(-len(samples) // 8), most // 32, 64))
        self._chunks = threads.slices(len(samples), step)
        self._sketchers: dict[bool, Sketcher] = {}
        self._kept: tuple[Sketcher | None, dict[int, Floats]] = (None, {})

    def survey(self) -> Survey:
        return self._survey

    def take(self, rows: Ints) -> Floats:
        return self._samples[rows]

    def nearest(self, nodes: Floats, second: bool = False) -> Nearest:
        count = self.shape[0]
        nodes = self._cast(nodes)
        distance = np.empty(count, nodes.dtype)
        out = Nearest(np.empty(count, np.int32), distance, np.empty(count * second, np.int32))
        self._search(nodes, out, carry_on)
        return out

    def totals(
        self, nodes: Floats, climb: Climb | None, checkpoint: Checkpoint
    ) -> tuple[Totals, Ints]:
        winner, nodes = np.empty(self.shape[0], np.int32), self._cast(nodes)
        if climb is None:
            self._search(nodes, Nearest(winner, np.empty(0, nodes.dtype), _NO_INTS), checkpoint)
        else:
            self._climb(nodes, climb, winner, checkpoint)
        return self._add_up(winner, len(nodes)), winner

    @cached_property
    def _dtype(self) -> np.dtype[np.floating]:
        return np.result_type(self._samples.dtype, np.float32)

    def _cast(self, nodes: Floats) -> Floats:
        return np.require(nodes, np.result_type(nodes, self._dtype), "CW")

    def _read(self, rows: slice, dtype: np.dtype[np.floating] | None = None) -> Floats:
        """Rows as the kernels take them. Any other layout or type is converted a chunk at a time."""
        chunk = np.ascontiguousarray(self._samples[rows], dtype or self._dtype).view()
        chunk.flags.writeable = False  # One compiled kernel then serves read-only input too.
        return chunk

    @cached_property
    def _survey(self) -> Survey:
        def of_chunk(rows: slice) -> Survey:
            low = np.full(self.shape[1], np.inf, self._dtype)
            high = -low
            return Survey(low, high, passes.widen(self._read(rows), low, high) > 0)

        return Survey.merge(threads.spread(of_chunk, self._chunks))

    def _search(self, nodes: Floats, out: Nearest, checkpoint: Checkpoint) -> None:
        with threads.serial_blas():
            sketcher, index = self._plan(nodes)
        if self._kept[0] is not sketcher:
            self._kept = (sketcher, {})
        kept = self._kept[1]
        keep = not self._on_disk or self.shape[0] * index.points[0].nbytes < _KEPT_SKETCH_BYTES

        def of_chunk(rows: slice) -> None:
            checkpoint()
            samples = self._read(rows, nodes.dtype)
            points = kept[rows.start] if rows.start in kept else sketcher.of_samples(samples)
            if keep:
                kept[rows.start] = points
            search(samples, points, nodes, index, sketcher.rules, Nearest(*(a[rows] for a in out)))

        threads.spread(of_chunk, self._chunks)

    def _plan(self, nodes: Floats) -> tuple[Sketcher, tree.Tree]:
        """Choose the sketch that makes this search cheapest. Every choice finds the same nodes."""
        count, features = self.shape
        worth_turning = count >= _SAMPLE and len(nodes) > min(features, LEADING)
        if worth_turning and self._metric != "manhattan" and not self._survey.masked:
            sketcher = self._sketcher(nodes, turned=True)
            index = tree.build(sketcher.of_nodes(nodes))
            if not sketcher.lossy or self._prunes(sketcher, index, nodes):
                return sketcher, index
        sketcher = self._sketcher(nodes, turned=False)
        return sketcher, tree.build(sketcher.of_nodes(nodes))

    def _prunes(self, sketcher: Sketcher, index: tree.Tree, nodes: Floats) -> bool:
        """Whether a lossy sketch leaves few enough true distances, which cost 4× a plain one's."""
        samples = self._read(slice(1, None, self.shape[0] // _PROBE), nodes.dtype)
        out = Nearest(np.empty(len(samples), np.int32), np.empty(0, nodes.dtype), _NO_INTS)
        taken = search(samples, sketcher.of_samples(samples), nodes, index, sketcher.rules, out)
        return 4 * taken < len(samples) * len(nodes)

    def _sketcher(self, nodes: Floats, turned: bool) -> Sketcher:
        if turned not in self._sketchers:
            sample = self._read(slice(0, None, -(-self.shape[0] // _SAMPLE)), nodes.dtype)
            magnitude = max(self._survey.magnitude, float(np.abs(nodes).max()))
            plain = Sketcher.plain(sample, self._metric, self._survey.masked, magnitude)
            self._sketchers[turned] = plain.turned(sample) if turned else plain
        return self._sketchers[turned]

    def _climb(self, nodes: Floats, climb: Climb, winner: Ints, checkpoint: Checkpoint) -> None:
        moves = None if climb.children is None else np.append(climb.children, np.int32(-1))

        def of_chunk(rows: slice) -> None:
            checkpoint()
            winner[rows] = climb.winners[rows] if moves is None else moves[climb.winners[rows]]
            samples, tried = self._read(rows, nodes.dtype), np.full(len(nodes), -1, np.int32)
            passes.climb(samples, nodes, climb.neighbors, CODES[self._metric], tried, winner[rows])

        threads.spread(of_chunk, self._chunks)

    def _add_up(self, winner: Ints, size: int) -> Totals:
        count, features = self.shape
        # Each part has sums of its own to clear and merge, so it must hold many rows a node.
        parts = min(max(count // (16 * size), 1), 16, max(2**23 // (size * features), 1))
        parts = 1 << parts.bit_length() - 1

        def of_part(part: slice) -> Totals:
            counts = np.zeros((size, features if self._survey.masked else 1))
            totals = Totals(np.zeros((size, features)), counts)
            for rows in self._chunks[part]:
                passes.add_up(self._read(rows), self._weight[rows], winner[rows], *totals)
            return totals

        chunks = len(self._chunks)
        return Totals.merge(threads.spread(of_part, threads.slices(chunks, -(-chunks // parts))))
