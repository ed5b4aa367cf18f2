"""The array steps that clusters, profiles, outliers and frames share."""

import numpy as np
from scipy.sparse import csr_array

from somscope.arrays import Floats, Ints
from somscope.compute.shard import ANGULAR
from somscope.settings import Metric
from somscope.training.epoch import draw_rows

CHUNK = 2**20  # cells in a temporary array


def comparable(values: Floats, metric: Metric) -> Floats:
    """(n, features) in a space where Euclidean distance means what the metric does."""
    if metric not in ANGULAR:
        return values
    unit = values.astype(float)
    if metric == "correlation":
        unit -= present_mean(unit, axis=1)
    size = np.sqrt(present_mean(unit**2, axis=1))
    return np.asarray(unit / np.where(size > 0, size, 1), values.dtype)


def present_mean(values: Floats, axis: int) -> Floats:
    """The mean without missing cells, with the axis kept; 0 where all are missing."""
    present = ~np.isnan(values)
    total = values.sum(axis, where=present, keepdims=True)
    mean: Floats = total / present.sum(axis, keepdims=True).clip(1)
    return mean.astype(values.dtype)


def membership(groups: Ints, count: int) -> csr_array:
    """A sparse (count, n) matrix whose product sums rows by group. Group -1 is left out."""
    member = np.flatnonzero(groups >= 0)
    return csr_array((np.ones(len(member)), (groups[member], member)), (count, len(groups)))


def compact(values: Ints) -> Ints:
    """The same grouping, numbered from 0 with no number unused."""
    return np.unique(values, return_inverse=True)[1]


def squared_distances(points: Floats, centers: Floats) -> Floats:
    """(points, centers). Both must lie near the origin, or the expansion cancels."""
    distances: Floats = points @ (-2 * centers.T)
    distances += np.einsum("ij,ij->i", centers, centers)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    return np.maximum(distances, 0, out=distances)


def draw(rows: Ints, count: int) -> Ints:
    """Up to `count` of these row indices, in order, and always the same ones."""
    return rows[draw_rows(count, len(rows), None, np.random.default_rng(0))]


def fill_gaps(samples: Floats, winner: Ints, nodes: Floats) -> Floats:
    """The rows, with each missing cell taken from the row's winner."""
    return np.where(np.isnan(samples), nodes[winner], samples).astype(samples.dtype, copy=False)


def strongest(values: Floats | Ints, most: int) -> Ints:
    """The indices of the largest values, the largest first."""
    top = np.argpartition(-values, most)[:most] if most < len(values) else np.arange(len(values))
    return top[np.lexsort((top, -values[top]))]
