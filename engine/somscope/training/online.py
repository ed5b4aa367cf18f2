"""Kohonen's basic SOM (Mancini et al., eq. 2): one row at a time moves every node by α·h."""

from collections.abc import Iterator

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu.distance import CODES, mismatch, to_distance
from somscope.compute.cpu.jit import aligned, inline, kernel
from somscope.lattice import Lattice
from somscope.training.epoch import Epoch, Job
from somscope.training.neighborhood import pull
from somscope.training.schedule import rates, widths
from somscope.training.steps import RowStream, steps_per_epoch

_NEGLIGIBLE = 1e-12  # weaker pulls move nothing, and would make slow denormal numbers
_WIDE = 48  # from this many features, a node's weights fill enough vectors to loop along them


def train(job: Job, nodes: Floats) -> Iterator[Epoch]:
    settings, lattice, dtype = job.settings, job.lattice, nodes.dtype
    stream, lengths = RowStream(job, dtype), steps_per_epoch(job, 1)
    kind, total = settings.neighborhood or "gaussian", len(lengths)
    by_node = nodes.shape[1] >= _WIDE or settings.metric != "euclidean"
    height, width = nodes.shape if by_node else nodes.T.shape
    weights, scratch = aligned(height, width, dtype), aligned(2, lattice.size, dtype)
    current = weights[:, :width] if by_node else weights[:, :width].T
    current[:] = nodes
    # The Mexican hat repels, so its nodes are held within the table's range.
    bounds = np.array([job.survey.low, job.survey.high], dtype)[: 2 * (kind == "mexican_hat")]
    plan = zip(lengths, widths(settings, total), rates(settings, total), strict=True)
    for number, (steps, sigma, rate) in enumerate(plan, 1):
        pulls = _pulls(kind, sigma, rate, lattice).astype(dtype)
        for samples in stream.runs(steps, nodes.size):
            _learn(samples, weights, by_node, pulls, CODES[settings.metric], bounds, scratch)
        yield Epoch(lattice.as_grid(current.copy()), lattice, 0, sigma, number, total)


def _pulls(kind: str, sigma: float, rate: float, lattice: Lattice) -> Floats:
    """α·h by [winner's row % 2, rows from the winner + rows − 1, columns from it + cols − 1]."""
    down, across = lattice.gaps()
    source = np.arange(2)[:, None]
    target = (source + np.arange(1 - lattice.rows, lattice.rows)) % 2
    pulls = rate * pull(kind, sigma, lattice, down[:, None], across[source, target])
    return np.where(np.abs(pulls) < _NEGLIGIBLE, 0, pulls)


@inline
def _move(weight: float, goal: float, share: float, bounds: Floats, feature: int) -> float:
    if goal == goal:
        weight += share * (goal - weight)
        if len(bounds):
            weight = min(max(weight, bounds[0, feature]), bounds[1, feature])
    return weight


@inline
def _sweep_nodes(
    nodes: Floats, last: Floats, coming: Floats, metric: int, bounds: Floats, scratch: Floats
) -> None:
    for node in range(len(nodes)):
        own, share = nodes[node, : len(last)], scratch[0, node]
        if share or len(bounds):
            for j in range(len(own)):
                own[j] = _move(own[j], last[j], share, bounds, j)
        scratch[1, node] = mismatch(coming, own, metric)


@inline
def _sweep_planes(
    planes: Floats, size: int, last: Floats, coming: Floats, bounds: Floats, scratch: Floats
) -> None:
    """The same for (features, nodes) weights and the Euclidean metric."""
    shares, values = scratch[0], scratch[1]
    for node in range(size):
        values[node] = 0
    for j in range(len(planes)):
        plane, goal, probe = planes[j], last[j], coming[j]
        for node in range(size):
            plane[node] = weight = _move(plane[node], goal, shares[node], bounds, j)
            values[node] += (probe - weight) * (probe - weight) if probe == probe else np.float32(0)


@kernel
def _learn(
    samples: Floats,
    weights: Floats,
    by_node: bool,
    pulls: Floats,
    metric: int,
    bounds: Floats,
    scratch: Floats,
) -> None:
    """Each sweep over the weights moves them toward one row and measures the next row.

    `scratch` has each node's share of the move, and its mismatch to the next row.
    """
    rows, cols = (pulls.shape[1] + 1) // 2, (pulls.shape[2] + 1) // 2
    winner, shares, values = -1, scratch[0], scratch[1]
    for i in range(len(samples) + 1):
        place = max(winner, 0)
        top, left = rows - 1 - place // cols, cols - 1 - place % cols
        for row in range(rows):
            source, target = pulls[place // cols % 2, top + row, left:], shares[row * cols :]
            for col in range(cols):
                target[col] = source[col] if winner >= 0 else 0
        last, coming = samples[max(i - 1, 0)], samples[min(i, len(samples) - 1)]
        held = bounds if winner >= 0 else bounds[:0]
        if by_node:
            _sweep_nodes(weights, last, coming, metric, held, scratch)
        else:
            _sweep_planes(weights, rows * cols, last, coming, held, scratch)
        winner, best = 0, np.inf
        for node in range(rows * cols):
            if values[node] < best:
                winner, best = node, values[node]
        if not to_distance(best, coming, metric) < np.inf:
            winner = -1
