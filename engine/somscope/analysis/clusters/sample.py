"""A sample of rows as the clustering sees it: in few dimensions, with each row's neighbors."""

import numpy as np
from scipy.sparse import csr_array

from somscope.analysis.clusters.islands import find_islands
from somscope.analysis.space import CHUNK, squared_distances
from somscope.arrays import Floats, Ints
from somscope.compute.cpu.threads import slices, spread
from somscope.compute.principal import principal_axes

_DIMENSIONS = 30
_ROWS_PER_DIMENSION = 8  # With fewer, any cut looks like a gap from some direction.
_NEIGHBORS = 10
_SMOOTHING_STEPS = 16


class Sample:
    """All that depends on the rows alone, so that a run computes it once.

    Attributes
    ----------
    points : (rows, dimensions), centered, along the principal axes, scaled to a typical size of 1
    smoothed : each point averaged with its neighbors many times over, which draws a group together
    island : each row's island
    """

    def __init__(self, rows: Floats, dimensions: int = _DIMENSIONS) -> None:
        """`rows` is (rows, features), with no missing cell."""
        rows = _unround(rows)
        self._origin = rows.mean(axis=0, dtype=float).astype(rows.dtype)
        axes, deviations = principal_axes(rows - self._origin, dimensions)
        self._axes = axes / (deviations[0] or 1)
        points = self.embed(rows)
        self._axes = self._axes[:, : max(2, len(rows) // _ROWS_PER_DIMENSION)]
        self.points = self.smoothed = np.ascontiguousarray(points[:, : self._axes.shape[1]])
        self.island: Ints = np.zeros(len(rows), dtype=int)

        # A small table needs fewer neighbors to show a gap, but along one line chance makes many.
        fewest = _NEIGHBORS // 2 if rows.shape[1] > 1 else _NEIGHBORS
        rank = min(max(len(rows) // 20, fewest), _NEIGHBORS)
        if len(rows) > 2 * rank:
            # Links reach twice as far as the radius, or chance would break a long thin group.
            distances, neighbors = _nearest_others(points, 2 * rank)
            self.island = find_islands(distances, neighbors, rank)
            self.smoothed = _smooth(self.points, neighbors[:, : min(rank, len(rows) // 10)])

    def embed(self, rows: Floats) -> Floats:
        """Other rows, or nodes, in the space of `points`."""
        return np.asarray((rows - self._origin) @ self._axes.astype(rows.dtype), float)


def _unround(rows: Floats) -> Floats:
    """Spread values over their column's usual step: the gaps between 1, 2 and 3 part no groups.

    An even yes-or-no column has a step of two deviations. A rarer yes is spread no wider.
    """
    gaps = np.diff(np.sort(rows.T, axis=1), append=np.float32(-np.inf))
    gaps[gaps <= 0] = np.inf
    gaps.sort(axis=1)
    count = np.isfinite(gaps).sum(axis=1)
    steps = np.minimum(gaps[np.arange(len(gaps)), (count - 1) // 2], 2 * rows.std(0, dtype=float))
    steps[2 * count > len(rows)] = 0  # Values that seldom repeat are not rounded.
    shifts = np.random.default_rng(0).random(rows.shape, dtype=np.float32) - 0.5
    spread_out: Floats = rows + shifts * steps.astype(rows.dtype)
    return spread_out


def _nearest_others(points: Floats, count: int) -> tuple[Floats, Ints]:
    """The distances to each point's nearest other points, ascending, and their indices."""

    def search(part: slice) -> tuple[Floats, Ints]:
        distances = squared_distances(points[part], points)
        np.fill_diagonal(distances[:, part], np.inf)
        nearest = np.argpartition(distances, count - 1)[:, :count]
        distances = np.take_along_axis(distances, nearest, axis=1)
        return np.sort(distances) ** 0.5, np.take_along_axis(nearest, distances.argsort(), axis=1)

    found = spread(search, slices(len(points), CHUNK // 4 // len(points)))
    return np.vstack([part[0] for part in found]), np.vstack([part[1] for part in found])


def _smooth(points: Floats, neighbors: Ints) -> Floats:
    count, width = neighbors.shape
    starts = np.arange(count + 1) * width
    links = csr_array((np.ones(neighbors.size), neighbors.ravel(), starts), (count, count))
    links = links + links.T
    degree = links.sum(axis=1)[:, None]
    for _ in range(_SMOOTHING_STEPS):
        points = links @ points / degree
    return points
