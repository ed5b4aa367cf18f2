"""An order of the features that puts correlated component planes side by side."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from somscope.analysis.space import draw, present_mean
from somscope.arrays import Floats, Ints

MOST_NODES = 400
_MOST_LINKED = 1000


def unit_planes(nodes: Floats) -> Floats:
    """(features, nodes), such that the product of two features' rows is their correlation."""
    planes = np.nan_to_num(nodes - present_mean(nodes.astype(float), axis=0)).T
    unit: Floats = planes / np.linalg.norm(planes, axis=1, keepdims=True).clip(1e-300)
    return unit


def order_features(nodes: Floats, hits: Ints) -> Ints:
    """The leaves of an average linkage on 1 − |correlation| over the occupied nodes.

    Past `_MOST_LINKED` features, a sample is linked, and each other one follows its best match.
    """
    planes = unit_planes(nodes[draw(np.flatnonzero(hits), MOST_NODES)])
    if len(planes) < 3:
        return np.arange(len(planes))
    linked = planes[draw(np.arange(len(planes)), _MOST_LINKED)]
    unlikeness = squareform(1 - np.abs(linked @ linked.T), checks=False).clip(0)
    linked = linked[leaves_list(linkage(unlikeness, "average"))]
    parts = np.array_split(planes, len(planes) // _MOST_LINKED + 1)
    best = np.concatenate([np.abs(part @ linked.T).argmax(axis=1) for part in parts])
    return np.argsort(best, kind="stable")
