"""Measures of a map: how closely it fits its rows, and how well it keeps their order."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from somscope.arrays import Bools, Floats, Ints
from somscope.compute.cpu.distance import CODES, neighbor_distances
from somscope.compute.cpu.jit import as_input
from somscope.compute.shard import Nearest
from somscope.lattice import Lattice
from somscope.settings import Metric

_NODES_AT_ONCE = 2**17


def quantization_error(nearest: Nearest) -> float:
    """The mean distance from a row to its nearest node, over the rows that have one."""
    total = np.nansum(nearest.distance, dtype=float)
    return float(total / np.where((count := (nearest.winner >= 0).sum()) > 0, count, np.nan))


def topographic_error(nearest: Nearest, lattice: Lattice) -> float:
    """The share of rows whose two nearest nodes are not neighbors."""
    winner, second = np.asarray(np.stack([nearest.winner, nearest.second]))
    adjacent = lattice.adjacent(winner[second >= 0], second[second >= 0])
    return float(np.mean(~adjacent)) if len(adjacent) else 0.0


def hits(winner: Ints, lattice: Lattice) -> Ints:
    """(nodes,): the number of rows that each node wins."""
    return np.bincount(winner + 1, minlength=lattice.size + 1)[1:]


def u_matrix(nodes: Floats, lattice: Lattice, metric: Metric = "euclidean") -> Floats:
    """(nodes,): each node's mean distance to its neighbors."""
    distances = np.zeros(lattice.neighbors.shape)
    neighbor_distances(as_input(nodes, nodes.dtype), lattice.neighbors, CODES[metric], distances)
    mean: Floats = distances.sum(axis=1) / (lattice.neighbors >= 0).sum(axis=1).clip(1)
    return mean


def label_clusters(winner: Ints, labels: Ints, lattice: Lattice, reach: int | None = None) -> int:
    """The connected groups of each label's nodes, added up (Kusumoto and Takefuji, section 4).

    Two nodes of a label connect when a path of at most `reach` steps joins them and avoids the
    nodes that hold only other labels. A row whose winner or label is -1 is left out.
    """
    if reach is None:
        reach = (max(lattice.rows, lattice.cols) + 1) // 2
    known = (winner >= 0) & (labels >= 0)
    # The distinct pairs of a label and a node, each as a node of that label's copy of the map.
    codes = np.unique(labels[known], return_inverse=True)[1]
    pairs = np.unique(codes * lattice.size + winner[known])
    empty = hits(winner[known], lattice) == 0
    step = max(_NODES_AT_ONCE // lattice.size, 1) * lattice.size
    batches = (pairs[pairs // step == batch] % step for batch in np.unique(pairs // step))
    return sum(_count_groups(own, empty, lattice, reach) for own in batches)


def _count_groups(own: Ints, empty: Bools, lattice: Lattice, reach: int) -> int:
    """Groups among the ascending nodes `own`, on unconnected copies of the lattice."""
    free = np.tile(empty, (own[-1] // lattice.size + 1, 1))
    free.flat[own] = True
    start, step = np.nonzero(lattice.touching > np.arange(lattice.size)[:, None])
    end = lattice.touching[start, step]
    copy, edge = np.nonzero(free[:, start] & free[:, end])
    a, b = copy * lattice.size + start[edge], copy * lattice.size + end[edge]

    def graph(first: Ints, second: Ints) -> coo_array:
        return coo_array((np.ones(len(first)), (first, second)), (free.size, free.size))

    # Every free node learns its nearest own node. Where two such territories meet, the steps to
    # both sides give the shortest path between their owners.
    steps, _, owner = dijkstra(
        graph(a, b), False, own, return_predecessors=True, limit=reach, min_only=True
    )
    joined = steps[a] + steps[b] < reach
    _, group = connected_components(graph(owner[a[joined]], owner[b[joined]]), directed=False)
    return len(np.unique(group[own]))
