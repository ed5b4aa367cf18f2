"""The distance from one row to one node, which decides every winner found on the CPU."""

from typing import get_args

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu.jit import inline, kernel
from somscope.settings import Metric

CODES = {name: code for code, name in enumerate(get_args(Metric))}
EUCLIDEAN, MANHATTAN, COSINE, CORRELATION = CODES.values()


@inline
def mismatch(sample: Floats, node: Floats, metric: int) -> float:
    """A number that ranks nodes as their distance does, over the row's present features.

    Differences are taken before squares: expanding |x − w|² loses rows far from the origin.
    """
    if metric >= COSINE:
        return _angle(sample, node, metric == CORRELATION)
    total = zero = np.float32(0)
    if metric == EUCLIDEAN:
        for j in range(len(sample)):
            gap = sample[j] - node[j]
            gap = gap if gap == gap else zero
            total += gap * gap
    else:
        for j in range(len(sample)):
            gap = abs(sample[j] - node[j])
            total += gap if gap == gap else zero
    return total  # type: ignore[return-value]


@kernel
def _angle(sample: Floats, node: Floats, centered: bool) -> float:
    """1 − cosine. NaN for a row with no direction; a node with none is at right angles to all."""
    # Measuring from one present cell keeps the centered sums from cancelling.
    sample_origin = node_origin = 0.0
    if centered:
        for j in range(len(sample)):
            if sample[j] == sample[j]:
                sample_origin, node_origin = sample[j], node[j]
                break
    count = x = w = xx = ww = xw = 0.0
    for j in range(len(sample)):
        present = sample[j] == sample[j]
        a = sample[j] - sample_origin if present else 0.0
        b = node[j] - node_origin if present else 0.0
        count += 1.0 if present else 0.0
        x, w, xx, ww, xw = x + a, w + b, xx + a * a, ww + b * b, xw + a * b
    if centered:
        xx, ww, xw = xx - x * x / count, ww - w * w / count, xw - x * w / count
    if not xx > 0:
        return np.nan
    return max(1 - xw / (xx**0.5 * ww**0.5), 0.0) if ww > 0 else 1.0


@inline
def to_distance(value: float, sample: Floats, metric: int) -> float:
    """A mismatch as a distance, scaled up to the full number of features. NaN if none is there."""
    if metric >= COSINE:
        return value
    present = 0
    for j in range(len(sample)):
        present += sample[j] == sample[j]
    value = value * len(sample) / present
    return np.sqrt(value) if metric == EUCLIDEAN else value


@kernel
def neighbor_distances(nodes: Floats, neighbors: Ints, metric: int, out: Floats) -> None:
    """The distance from each node to each of its neighbors. Where there is none, `out` stays."""
    for node in range(len(nodes)):
        for step in range(neighbors.shape[1]):
            if neighbors[node, step] >= 0:
                value = mismatch(nodes[node], nodes[neighbors[node, step]], metric)
                value = np.sqrt(value) if metric == EUCLIDEAN else value
                out[node, step] = value if value == value else 1.0
