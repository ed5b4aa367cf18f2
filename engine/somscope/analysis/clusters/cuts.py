"""Straight cuts through a set of weighted points: making one, and adjusting several."""

from dataclasses import dataclass

import numpy as np

from somscope.arrays import Bools, Floats, Ints

_SHRINKAGE = 0.05  # The least share of a sphere in the groups' common shape.


@dataclass(frozen=True)
class Nodes:
    """The nodes that hold sampled rows."""

    centers: Floats  # (nodes, dimensions)
    hits: Floats
    island: Ints

    def means(self, groups: Ints, values: Floats | None = None) -> tuple[Floats, Floats]:
        """Each group's mean of the centers, or of other values per node, and its size."""
        shares = np.zeros((groups.max() + 1, len(groups)))
        shares[groups, np.arange(len(groups))] = self.hits
        sizes = shares.sum(axis=1)
        return shares @ (self.centers if values is None else values) / sizes[:, None], sizes

    def regroup(self, groups: Ints, affinity: Floats) -> Ints:
        """Move each node to its best group on its own island, unless that would empty a group."""
        if self.island.any():
            affinity = np.where(self.island[:, None] == self.homes(groups), affinity, -np.inf)
        moved: Ints = affinity.argmax(axis=1)
        return moved if np.bincount(moved, minlength=affinity.shape[1]).all() else groups

    def homes(self, groups: Ints) -> Ints:
        """Each group's island."""
        homes = np.zeros(groups.max() + 1, dtype=int)
        homes[groups] = self.island
        return homes


class Splitter:
    """Splits groups one at a time, always where that lowers the sum of squares the most."""

    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        self._known: dict[bytes, tuple[float, Ints]] = {}

    def split(self, groups: Ints) -> Ints | None:
        """The groups with one more, which takes the smaller part; None if none can be split."""
        count = groups.max() + 1
        cuts = (self._cut(groups == group) for group in range(count))
        gain, leaving = max(cuts, key=lambda cut: cut[0])
        if gain <= 0:
            return None
        groups = groups.copy()
        groups[leaving] = count
        return groups

    def _cut(self, inside: Bools) -> tuple[float, Ints]:
        members = np.flatnonzero(inside)
        if len(members) < 2:
            return 0, members
        if (key := members.tobytes()) not in self._known:
            gain, part = _best_cut(self._nodes.centers[members], self._nodes.hits[members])
            self._known[key] = gain, members[part]
        return self._known[key]


def _best_cut(centers: Floats, hits: Floats) -> tuple[float, Ints]:
    """Try every threshold along the main axis, then along the line between the two parts."""
    total = hits.sum()
    centers = centers - hits @ centers / total
    moments = centers * hits[:, None]
    direction = np.linalg.eigh(moments.T @ centers)[1][:, -1]
    for _ in range(3):
        order = np.argsort(centers @ direction)
        sums, sizes = np.cumsum(moments[order[:-1]], axis=0), np.cumsum(hits[order[:-1]])
        gains = np.einsum("ij,ij->i", sums, sums) * total / (sizes * (total - sizes))
        best = gains.argmax()
        direction = sums[best]
    return gains[best], order[: best + 1] if 2 * sizes[best] <= total else order[best + 1 :]


def k_means(nodes: Nodes, groups: Ints, rounds: int) -> Ints:
    """Lloyd's iteration from the given groups."""
    for _ in range(rounds):
        means, _ = nodes.means(groups)
        before, groups = groups, nodes.regroup(groups, _closeness(nodes.centers, means, means))
        if (before == groups).all():
            break
    return groups


def fit_shape(
    nodes: Nodes, row_means: Floats, scatter: Floats, groups: Ints, rounds: int
) -> tuple[Ints, Floats]:
    """Adjust the groups as Gaussians of one common shape and of any size.

    Correlated features stretch every group the same way, and k-means would cut across that.
    `row_means` are those of each node's sampled rows, and `scatter` is XᵀX of all those rows.
    Returns the groups, and the matrix that makes their common shape a sphere.
    """
    count, dimensions = nodes.hits.sum(), len(scatter)
    shrinkage = max(_SHRINKAGE, dimensions / (dimensions + count))
    for _ in range(rounds):
        means, sizes = nodes.means(groups, row_means)
        shape = (scatter - (means.T * sizes) @ means) / count
        sphere = (shrinkage * np.trace(shape) / dimensions + 1e-9) * np.eye(dimensions)
        precision = np.linalg.inv((1 - shrinkage) * shape + sphere)
        affinity = _closeness(nodes.centers, means, means @ precision) + np.log(sizes)
        before, groups = groups, nodes.regroup(groups, affinity)
        if (before == groups).all():
            break
    return groups, np.linalg.cholesky(precision)


def _closeness(points: Floats, means: Floats, duals: Floats) -> Floats:
    """Minus half of each squared distance, less the part that is the same for every mean."""
    closeness: Floats = points @ duals.T - np.einsum("ij,ij->i", means, duals) / 2
    return closeness
