"""A feature's distribution in selected rows, against the rest."""

import numpy as np

from somscope.analysis.results import Histogram
from somscope.arrays import Bools, Floats

_BINS = 24
_ROWS_FOR_EDGES = 10_000


def histogram(feature: str, values: Floats, selected: Bools, rest: Bools) -> Histogram:
    edges = _edges(values)
    bins = len(edges) - 1
    place = (values - edges[0]) / (edges[1] - edges[0])
    np.clip(place, 0, bins - 1, out=place)
    codes = np.fmin(place, bins, out=place).astype(np.uint8)  # NaN goes to a bin past the last.
    codes += (bins + 1) * (selected.view(np.uint8) + 2 * rest.view(np.uint8))
    _, inside, outside = np.bincount(codes, minlength=3 * (bins + 1)).reshape(3, -1)[:, :-1]
    return Histogram(
        feature=feature, edges=edges.tolist(), selected=inside.tolist(), rest=outside.tolist()
    )


def _edges(values: Floats) -> Floats:
    """Equal bins over all but the far tails. Whole numbers get bins a whole number wide."""
    some = values[:: len(values) // _ROWS_FOR_EDGES + 1]
    some = some[~np.isnan(some)]
    if not len(some):
        some = np.nan_to_num(np.array([np.fmin.reduce(values), np.fmax.reduce(values)]))
    low, high = np.quantile(some, [0.005, 0.995], method="nearest")
    if low == high:
        low, high = some.min(), some.max()
    width, bins = (high - low) / _BINS, _BINS
    if low == high or (some == some.round()).all():
        width = np.ceil((high - low + 1) / _BINS)
        low, bins = low - 0.5, int((high - low) / width) + 1
    edges: Floats = low + max(width, abs(low) * 1e-15) * np.arange(min(bins, _BINS) + 1)
    return edges
