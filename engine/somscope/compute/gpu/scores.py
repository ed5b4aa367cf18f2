"""Nearest nodes for one chunk of rows, by matrix products (Mancini et al., section III-C).

`xp` is NumPy or CuPy. Rows come with 0 in their missing cells, and `present` is None for a table
that has none.
"""

from typing import Any

from somscope.compute.shard import ANGULAR
from somscope.settings import Metric

Array = Any


def rank(
    xp: Any, rows: Array, present: Array | None, nodes: Array, metric: Metric, count: int
) -> Array:
    """(rows, count): each row's nearest nodes, the nearest first. Rows and nodes are float64.

    Scores are taken in float32, and again in float64 for the rows where that is too coarse.
    """
    if metric == "correlation":
        rows, nodes = _less_means(xp, rows, present), _less_means(xp, nodes, None)
    if metric in ANGULAR:
        rows, nodes = _unit(xp, rows), _unit(xp, nodes)
    else:
        center = nodes.mean(axis=0)
        scale = 1 / xp.maximum(xp.abs(nodes - center).max(), 1e-100)
        rows, nodes = (rows - center) * scale, (nodes - center) * scale
        rows = rows if present is None else rows * present
    # Nodes' parts over a row's present features can be far smaller than float32 resolves.
    coarse = xp.float64 if present is not None and metric in ANGULAR else xp.float32
    places, gap = _lowest(xp, _scores(xp, rows, present, nodes, metric, coarse), count)
    if coarse is xp.float32:
        norms = (rows * rows).sum(axis=1) + (nodes * nodes).sum(axis=1)[places[:, -1]]
        unsure = xp.flatnonzero(~(gap > (rows.shape[1] + 8) * 2.0**-22 * (norms + 1)))
        if len(unsure):
            mask = None if present is None else present[unsure]
            scores = _scores(xp, rows[unsure], mask, nodes, metric, xp.float64)
            places[unsure] = _lowest(xp, scores, count)[0]
    return places


def distances(xp: Any, rows: Array, present: Array | None, nodes: Array, metric: Metric) -> Array:
    """From each row to the node at the same index; NaN for a row that can have no winner."""
    share = xp.ones(len(rows)) if present is None else present.mean(axis=1)
    nodes = nodes if present is None else nodes * present
    if metric in ANGULAR:
        if metric == "correlation":
            rows, nodes = _less_means(xp, rows, present), _less_means(xp, nodes, present)
        cosine = (_unit(xp, rows) * _unit(xp, nodes)).sum(axis=1)
        return xp.where(rows.any(axis=1), xp.maximum(1 - cosine, 0), xp.nan)
    gaps, share = xp.abs(rows - nodes), xp.where(share > 0, share, xp.nan)
    if metric == "manhattan":
        return gaps.sum(axis=1) / share
    return xp.sqrt((gaps * gaps).sum(axis=1) / share)


def _scores(
    xp: Any, rows: Array, present: Array | None, nodes: Array, metric: Metric, dtype: Any
) -> Array:
    """(rows, nodes) numbers that order each row's nodes as their distances do."""
    if dtype is xp.float32:  # A row too far out for it has its scores tie, and is taken again.
        rows = xp.clip(rows, -1e15, 1e15)
    rows, nodes = rows.astype(dtype), nodes.astype(dtype)
    mask = xp.ones((1, rows.shape[1]), dtype) if present is None else present.astype(dtype)
    if metric == "manhattan":
        scores = xp.zeros((len(rows), len(nodes)), dtype)
        for j in range(rows.shape[1]):
            scores += xp.abs(rows[:, j, None] - nodes[:, j]) * mask[:, j, None]
        return scores
    squares, products = mask @ (nodes * nodes).T, rows @ nodes.T
    if metric == "euclidean":
        return squares - 2 * products
    spread = squares
    if metric == "correlation":
        spread = squares - (mask @ nodes.T) ** 2 / xp.maximum(mask.sum(axis=1, keepdims=True), 1)
    return -products / xp.sqrt(xp.where(spread > 1e-13 * squares, spread, xp.inf))


def _lowest(xp: Any, scores: Array, count: int) -> tuple[Array, Array]:
    """The `count` lowest scores' places, and the smallest step between them and the next."""
    row, places, values = xp.arange(len(scores)), [], []
    for _ in range(min(count + 1, scores.shape[1])):
        places.append(scores.argmin(axis=1))
        values.append(scores[row, places[-1]])
        scores[row, places[-1]] = xp.inf
    steps = xp.diff(xp.stack([*values, xp.full(len(scores), xp.inf, scores.dtype)]), axis=0)
    return xp.stack(places[:count], axis=1), steps.min(axis=0)


def _less_means(xp: Any, rows: Array, present: Array | None) -> Array:
    """Measured from a present cell first, so that a constant row becomes exactly zero."""
    if present is None:
        rows = rows - rows[:, :1]
        return rows - rows.mean(axis=1, keepdims=True)
    rows = (rows - rows[xp.arange(len(rows)), present.argmax(axis=1)][:, None]) * present
    count = xp.maximum(present.sum(axis=1, keepdims=True), 1)
    return (rows - rows.sum(axis=1, keepdims=True) / count) * present


def _unit(xp: Any, rows: Array) -> Array:
    norms = xp.sqrt((rows * rows).sum(axis=1, keepdims=True))
    return rows / xp.where(norms > 0, norms, 1)
