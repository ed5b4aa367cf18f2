"""Kernels that make one simple pass over a chunk of rows."""

from somscope.arrays import Floats, Ints
from somscope.compute.cpu.distance import mismatch
from somscope.compute.cpu.jit import inline, kernel


@kernel
def widen(samples: Floats, low: Floats, high: Floats) -> bool:
    """Widen each feature's range to hold the rows, and say whether any cell is missing."""
    missing = False
    for i in range(len(samples)):
        for j in range(len(low)):
            value = samples[i, j]
            low[j], high[j] = min(low[j], value), max(high[j], value)  # NaN comes second: no change
            missing |= value != value
    return missing


@kernel
def climb(
    samples: Floats, nodes: Floats, neighbors: Ints, metric: int, tried: Ints, winner: Ints
) -> None:
    """Move each row from its node in `winner` to its best neighbor, until none is better.

    `tried` (nodes,) starts negative, and marks the nodes that the current row has measured.
    """
    for i in range(len(samples)):
        sample, node, start = samples[i], winner[i], -1
        if node < 0:
            continue
        best, tried[node] = mismatch(sample, nodes[node], metric), i
        while node != start:
            start = node
            for step in range(neighbors.shape[1]):
                other = neighbors[start, step]
                if other >= 0 and tried[other] != i:
                    value, tried[other] = mismatch(sample, nodes[other], metric), i
                    node, best = (other, value) if value < best else (node, best)
        winner[i] = node


@inline
def _add(sample: Floats, share: float, total: Floats, count: Floats) -> None:
    if len(count) < len(sample):
        count[0] += share
        for j in range(len(sample)):
            total[j] += share * sample[j]
    else:
        for j in range(len(sample)):
            present = sample[j] == sample[j]
            total[j] += share * sample[j] if present else 0.0
            count[j] += share if present else 0.0


@kernel
def add_up(
    samples: Floats, weight: Floats, winner: Ints, before: Ints, sums: Floats, counts: Floats
) -> None:
    """Add rows to their winners' `Totals`. An empty `weight` counts each row once.

    Given the winners `before`, add only the change: each row that moved leaves its old node.
    """
    for i in range(len(samples)):
        node, old = winner[i], before[i] if len(before) else -1
        share = weight[i] if len(weight) else 1.0
        if node != old and node >= 0:
            _add(samples[i], share, sums[node], counts[node])
        if node != old and old >= 0:
            _add(samples[i], -share, sums[old], counts[old])
