"""Kohonen's basic SOM (Mancini et al., eq. 2): one row at a time moves every node by α·h."""

from collections.abc import Iterator

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu.distance import CODES, EUCLIDEAN, mismatch, to_distance
from somscope.compute.cpu.jit import inline, kernel
from somscope.lattice import Lattice
from somscope.training.epoch import Epoch, Job
from somscope.training.neighborhood import pull
from somscope.training.schedule import rates, widths
from somscope.training.steps import RowStream, steps_per_epoch

_NEGLIGIBLE = 1e-12  # weaker pulls move nothing, and would make slow denormal numbers


def train(job: Job, nodes: Floats) -> Iterator[Epoch]:
    settings, lattice, dtype = job.settings, job.lattice, nodes.dtype
    stream, lengths = RowStream(job, dtype), steps_per_epoch(job, 1)
    kind, total = settings.neighborhood or "gaussian", len(lengths)
    planes = nodes.T.copy()  # (features, nodes), so that the inner loops run along the nodes
    scratch = np.empty((2, lattice.size), dtype)
    # The Mexican hat repels, so its nodes are held within the table's range.
    bounds = np.array([job.survey.low, job.survey.high], dtype)[: 2 * (kind == "mexican_hat")]
    plan = zip(lengths, widths(settings, total), rates(settings, total), strict=True)
    for number, (steps, sigma, rate) in enumerate(plan, 1):
        pulls = _pulls(kind, sigma, rate, lattice).astype(dtype)
        for samples in stream.runs(steps, planes.size):
            _learn(samples, planes, pulls, CODES[settings.metric], bounds, scratch[0], scratch[1])
        yield Epoch(lattice.as_grid(planes.T.copy()), lattice, 0, sigma, number, total)


def _pulls(kind: str, sigma: float, rate: float, lattice: Lattice) -> Floats:
    """α·h by [winner's row % 2, rows from the winner + rows − 1, columns from it + cols − 1]."""
    down, across = lattice.gaps()
    source = np.arange(2)[:, None]
    target = (source + np.arange(1 - lattice.rows, lattice.rows)) % 2
    pulls = rate * pull(kind, sigma, lattice, down[:, None], across[source, target])
    return np.where(np.abs(pulls) < _NEGLIGIBLE, 0, pulls)


@inline
def _winner(sample: Floats, planes: Floats, metric: int, values: Floats) -> int:
    """The nearest node, or -1. For the Euclidean metric, `values` holds the mismatches already."""
    winner, best = 0, np.inf
    for node in range(len(values)):
        value = values[node] if metric == EUCLIDEAN else mismatch(sample, planes[:, node], metric)
        if value < best:
            winner, best = node, value
    return winner if to_distance(best, sample, metric) < np.inf else -1


@kernel
def _learn(
    samples: Floats,
    planes: Floats,
    pulls: Floats,
    metric: int,
    bounds: Floats,
    shares: Floats,
    values: Floats,
) -> None:
    """Each sweep over the weights moves them toward one row and measures the next row."""
    rows, cols = (pulls.shape[1] + 1) // 2, (pulls.shape[2] + 1) // 2
    winner, zero = -1, np.float32(0)
    for i in range(len(samples) + 1):
        if winner >= 0:
            top, left = rows - 1 - winner // cols, cols - 1 - winner % cols
            for row in range(rows):
                source, target = pulls[winner // cols % 2, top + row, left:], shares[row * cols :]
                for col in range(cols):
                    target[col] = source[col]
        for node in range(len(values)):
            values[node] = 0
        last, coming = samples[max(i - 1, 0)], samples[min(i, len(samples) - 1)]
        for j in range(len(planes)):
            plane, goal, probe = planes[j], last[j], coming[j]
            moves, counts = winner >= 0 and goal == goal, probe == probe
            held = len(bounds) > 0 and moves
            low, high = (bounds[0, j], bounds[1, j]) if held else (zero, zero)
            for node in range(len(plane)):
                weight = plane[node]
                if moves:
                    weight += shares[node] * (goal - weight)
                if held:
                    weight = low if weight < low else high if weight > high else weight
                plane[node] = weight
                values[node] += (probe - weight) * (probe - weight) if counts else zero
        winner = _winner(coming, planes, metric, values)
