"""The O(log₂M) SOM of Kusumoto and Takefuji: subdivide, search by quarters, move the winner."""

from collections.abc import Iterator

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu.distance import CODES, mismatch, to_distance
from somscope.compute.cpu.jit import inline, kernel
from somscope.lattice import Lattice
from somscope.training.epoch import Epoch, Job
from somscope.training.schedule import rates
from somscope.training.steps import RowStream, steps_per_epoch


def train(job: Job, nodes: Floats, levels: list[Lattice]) -> Iterator[Epoch]:
    stream, lengths = RowStream(job, nodes.dtype), steps_per_epoch(job, len(levels))
    metric, total = CODES[job.settings.metric], len(lengths)
    for index, (steps, rate) in enumerate(zip(lengths, rates(job.settings, total), strict=True)):
        level, within = divmod(index, total // len(levels))
        lattice = levels[level]
        nodes = (
            levels[level - 1].subdivide(nodes, lattice) if level and not within else nodes.copy()
        )
        for samples in stream.runs(steps, 16 * nodes.shape[1]):
            _learn(samples, nodes, lattice.cols, metric, nodes.dtype.type(rate))
        yield Epoch(lattice.as_grid(nodes), lattice, level, None, index + 1, total)


def quartering_winners(samples: Floats, weights: Floats, metric: str) -> Ints:
    """Each row's winner by the quartering search, which often is not its nearest node."""
    dtype = np.result_type(samples, weights)
    nodes = np.ascontiguousarray(weights, dtype).reshape(-1, weights.shape[2])
    winner = np.empty(len(samples), np.int32)
    _find(np.ascontiguousarray(samples, dtype), nodes, len(weights), CODES[metric], winner)
    return winner


@inline
def quartering_search(sample: Floats, nodes: Floats, side: int, metric: int) -> tuple[int, int]:
    """Eqs. 6–11. Returns the winner, or -1 if the row has none, and the distances computed.

    The nearest corner of a square is a corner of the next one too, so its distance is reused.
    """
    row = col = 0
    best, taken = mismatch(sample, nodes[0], metric), 1
    down = right = side - 1  # from the nearest corner to the opposite one
    while down:
        moved = 0
        for corner in range(1, 4):
            node = (row + down * (corner >> 1)) * side + col + right * (corner & 1)
            value, taken = mismatch(sample, nodes[node], metric), taken + 1
            moved, best = (corner, value) if value < best else (moved, best)
        if moved >> 1:
            row, down = row + down, -down
        if moved & 1:
            col, right = col + right, -right
        down, right = int(down / 2), int(right / 2)
    return (-1 if np.isnan(to_distance(best, sample, metric)) else row * side + col), taken


@kernel
def _learn(samples: Floats, nodes: Floats, side: int, metric: int, rate: np.floating) -> None:
    for i in range(len(samples)):
        sample = samples[i]
        winner, _ = quartering_search(sample, nodes, side, metric)
        if winner >= 0:
            node = nodes[winner]
            for j in range(len(node)):  # eq. 12
                node[j] += rate * (sample[j] - node[j]) if sample[j] == sample[j] else np.float32(0)


@kernel
def _find(samples: Floats, nodes: Floats, side: int, metric: int, winner: Ints) -> None:
    for i in range(len(samples)):
        winner[i], _ = quartering_search(samples[i], nodes, side, metric)
