"""Rows in this machine's memory, or mapped from its disk, searched on every core."""

from typing import NamedTuple

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu import passes, threads
from somscope.compute.cpu.distance import CODES
from somscope.compute.cpu.jit import as_input
from somscope.compute.cpu.planner import Planner
from somscope.compute.cpu.search import search, winners_only
from somscope.compute.cpu.sketch import Sketcher
from somscope.compute.shard import Checkpoint, Nearest, Previous, Survey, Totals, carry_on
from somscope.settings import Metric

_CHUNK_ROWS = 2**15  # enough for the rows of a packet to be alike
_CHUNK_CELLS = 2**22
_LEAST_CELLS, _LEAST_ROWS = 2**20, 2**11  # Below these, handing over to threads costs more.
_SPARE_BYTES = 2**27  # for a converted copy of a small table, or the sketches of one on disk
_WIDE = 64  # from this many features, reading only the rows that moved beats adding up all


class _Winners(NamedTuple):
    node: Ints
    totals: Totals


class CpuShard:
    device = "cpu"

    def __init__(self, samples: Floats, metric: Metric, weight: Floats | None = None) -> None:
        self.shape: tuple[int, int] = samples.shape
        self._on_disk = isinstance(samples, np.memmap)
        self._dtype = np.result_type(samples.dtype, np.float32)
        # A large table in another layout or type is converted a chunk at a time, in each pass.
        small = samples.size * self._dtype.itemsize < _SPARE_BYTES
        self._samples = as_input(samples, self._dtype) if small else np.asarray(samples)
        self._metric = metric
        self._weight = as_input(np.empty(0) if weight is None else weight, float)
        # Chunks depend on the table alone, so that sums do not depend on the number of threads.
        most = max(min(_CHUNK_ROWS, _CHUNK_CELLS // self.shape[1]), 16)
        chunks = max(-(-len(samples) // most), min(samples.size // _LEAST_CELLS, 8))
        chunks += chunks % 2 * (len(samples) >= _LEAST_ROWS)  # An odd one would idle a core.
        self._chunks = threads.slices(len(samples), -(-len(samples) // chunks))
        self._survey = Survey.merge(threads.spread(self._survey_chunk, self._chunks))
        self._planner = Planner(self._samples, self._survey, metric)
        self._kept: tuple[Sketcher | None, dict[int, Floats]] = (None, {})
        self._latest: _Winners | None = None  # only ever a hint

    def survey(self) -> Survey:
        return self._survey

    def take(self, rows: Ints) -> Floats:
        return self._samples[rows].astype(self._dtype, copy=False)

    def nearest(self, nodes: Floats, second: bool = False) -> Nearest:
        count, nodes = self.shape[0], self._cast(nodes)
        distance = np.empty(count, nodes.dtype)
        out = Nearest(np.empty(count, np.int32), distance, np.empty(count * second, np.int32))
        latest = self._latest
        if hinted := latest is not None and len(latest.totals.sums) == len(nodes):
            out.winner[:] = latest.node
        self._search(nodes, hinted, out, carry_on)
        return out

    def totals(
        self, nodes: Floats, previous: Previous | None, checkpoint: Checkpoint
    ) -> tuple[Totals, _Winners]:
        nodes, winner = self._cast(nodes), np.empty(self.shape[0], np.int32)
        if previous:
            moves = np.arange(len(nodes)) if previous.children is None else previous.children
            moves = np.append(moves, -1).astype(np.int32)  # A row with no winner still has none.
            for rows in self._chunks:
                moves.take(previous.winners.node[rows], out=winner[rows], mode="wrap")
        if previous and previous.climb is not None:
            self._climb(nodes, previous.climb, winner, checkpoint)
        else:
            self._search(nodes, bool(previous), winners_only(winner, nodes), checkpoint)
        last = previous.winners if previous and previous.children is None else None
        totals = self._add_up(winner, len(nodes), last)
        handle = self._latest = _Winners(winner, totals)
        return totals, handle

    def _cast(self, nodes: Floats) -> Floats:
        return as_input(nodes, np.result_type(nodes, self._survey.dtype))

    def _survey_chunk(self, rows: slice) -> Survey:
        low = np.full(self.shape[1], np.inf, self._dtype)
        high = -low
        return Survey(low, high, passes.widen(as_input(self._samples[rows], low.dtype), low, high))

    def _search(self, nodes: Floats, hinted: bool, out: Nearest, checkpoint: Checkpoint) -> None:
        """If `hinted`, `out.winner` comes in holding a node near each row."""
        with threads.serial_blas():
            sketcher, index = self._planner.plan(nodes)
        owner, kept = self._kept
        if owner is not sketcher:
            _, kept = self._kept = (sketcher, {})
        keep = not self._on_disk or self.shape[0] * index.points[0].nbytes < _SPARE_BYTES

        def of_chunk(rows: slice) -> None:
            checkpoint()
            samples = as_input(self._samples[rows], nodes.dtype)
            points = kept[rows.start] if rows.start in kept else sketcher.of_samples(samples)
            if keep:
                kept[rows.start] = points
            part = Nearest(out.winner[rows], out.distance[rows], out.second[rows])
            hints = part.winner if hinted else None
            search(samples, points, hints, nodes, index, sketcher.rules, part)

        threads.spread(of_chunk, self._chunks)

    def _climb(self, nodes: Floats, neighbors: Ints, winner: Ints, checkpoint: Checkpoint) -> None:
        def of_chunk(rows: slice) -> None:
            checkpoint()
            samples = as_input(self._samples[rows], nodes.dtype)
            tried = np.full(len(nodes), -1, np.int32)
            passes.climb(samples, nodes, neighbors, CODES[self._metric], tried, winner[rows])

        threads.spread(of_chunk, self._chunks)

    def _add_up(self, winner: Ints, size: int, last: _Winners | None) -> Totals:
        count, features = self.shape
        # Taking a row out again must leave exact counts, which fractional weights would not.
        if (
            features < _WIDE
            or len(self._weight)
            or not last
            or 2 * (last.node != winner).mean() > 1
        ):
            last = None
        before = winner[:0] if last is None else last.node

        def of_part(part: slice) -> Totals:
            counts = np.zeros((size, features if self._survey.masked else 1))
            totals = Totals(np.zeros((size, features)), counts)
            for rows in self._chunks[part]:
                samples = as_input(self._samples[rows], self._dtype)
                passes.add_up(samples, self._weight[rows], winner[rows], before[rows], *totals)
            return totals

        # Each part has sums of its own to clear and merge, so it must hold many rows a node.
        most = max(min(count // (16 * size), 2**23 // (size * features), 16), 1)
        chunks, parts = len(self._chunks), 1 << most.bit_length() - 1
        found = threads.spread(of_part, threads.slices(chunks, -(-chunks // parts)))
        if last is None:
            return Totals.merge(found)
        totals = Totals.merge([*found, last.totals])
        np.multiply(totals.sums, totals.counts > 0, out=totals.sums)  # clears rounding's leavings
        return totals
