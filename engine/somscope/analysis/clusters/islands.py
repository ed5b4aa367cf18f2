"""Sets of rows that a gap parts from all others, whatever their shape and size."""

from bisect import insort

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from somscope.analysis.space import compact
from somscope.arrays import Floats, Ints

# How many times sparser than both its sides a pass must be. Chance gives up to about 2 in noise
# of 1 to 20 features, and two noisy moons give 4 or more.
_GAP = np.e
# Past this many dimensions, a slight change of radius would count as a great change of density.
_MOST_DIMENSIONS = 4


def find_islands(distances: Floats, neighbors: Ints, rank: int) -> Ints:
    """Each row's island, from its nearest neighbors in order, as (rows, at least `rank`) arrays.

    A row's radius is the distance to its `rank`-th neighbor. Sets of rows join across ever
    sparser links, as in HDBSCAN, unless the link is much sparser than the median row of both.
    """
    count, width = neighbors.shape
    distances = distances + 1e-9
    radius = distances[:, rank - 1]
    growth = np.log(radius[:, None] / distances[:, : rank - 1]).mean()
    dimensions = max(1 / max(growth, 1 / _MOST_DIMENSIONS), 1)  # Levina and Bickel's estimate
    widening = _GAP ** (1 / dimensions)

    reach = np.maximum(np.maximum(radius[:, None], radius[neighbors]), distances)
    reach += 1e-6 * distances  # Among equal links, a stray row takes the shortest.
    starts = np.arange(count + 1, dtype=np.int32) * width
    graph = csr_array((reach.ravel(), neighbors.ravel().astype(np.int32), starts), (count, count))
    links = minimum_spanning_tree(graph).tocoo()

    parent = list(range(count))
    radii = [[value] for value in radius.tolist()]  # of each set's rows, sorted

    def root(row: int) -> int:
        while parent[row] != row:
            row = parent[row]
        return row

    for length, *ends in sorted(
        zip(*(part.tolist() for part in (links.data, *links.coords)), strict=True)
    ):
        small, large = sorted(map(root, ends), key=lambda end: len(radii[end]))
        typical = max(radii[end][len(radii[end]) // 2] for end in (small, large))
        if len(radii[small]) < rank or length <= widening * typical:
            parent[small] = large
            for value in radii[small]:
                insort(radii[large], value)
    return compact(np.array([root(row) for row in range(count)]))
