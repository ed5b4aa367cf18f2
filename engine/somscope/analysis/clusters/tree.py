"""Clusters for every k at once, as a sequence of splits that passes through the suggestion."""

from dataclasses import dataclass

import numpy as np

from somscope.analysis.clusters.cuts import Splitter
from somscope.analysis.clusters.suggest import Suggestion
from somscope.analysis.space import squared_distances
from somscope.arrays import Ints

MOST = 100


@dataclass(frozen=True)
class Tree:
    """Cluster j splits from cluster `parents[j]` < j when k goes from j to j + 1.

    A *branch* is a cluster for as long as it keeps the same nodes. Branch 0 is the whole map, and
    split j makes branch 2j − 1 of what stays and branch 2j of what leaves.
    """

    parents: list[int]
    leaves: Ints  # each node's cluster at the largest k

    @property
    def most(self) -> int:
        return len(self.parents)

    def ancestors(self, k: int) -> Ints:
        """(most,): the cluster that holds each leaf."""
        holder = np.arange(self.most)
        for leaf in range(k, self.most):
            holder[leaf] = holder[self.parents[leaf]]
        return holder

    def cut(self, k: int) -> Ints:
        """Each node's cluster."""
        return self.ancestors(k)[self.leaves]

    def branches(self, k: int) -> list[int]:
        """Each cluster's branch."""
        branches = [2 * cluster for cluster in range(k)]
        for split in range(1, k):
            branches[self.parents[split]] = 2 * split - 1
        return branches


def grow(suggestion: Suggestion) -> Tree:
    """Join the suggested groups down to one, and split them up to `MOST`."""
    joins = _joins(suggestion)[::-1]
    number = np.zeros(suggestion.count, dtype=int)
    number[[joining for _, joining in joins]] = np.arange(1, suggestion.count)
    parents = [0, *(int(number[staying]) for staying, _ in joins)]
    leaves, splitter = number[suggestion.groups], Splitter(suggestion.nodes)
    while len(parents) < MOST and (more := splitter.split(leaves)) is not None:
        parents.append(int(leaves[more.argmax()]))
        leaves = more
    return Tree(parents[:MOST], Tree(parents, leaves).cut(min(len(parents), MOST)))


def _joins(suggestion: Suggestion) -> list[tuple[int, int]]:
    """Ward's joins in order, as (the larger group, the smaller). Those across a gap come last."""
    means, sizes = suggestion.nodes.means(suggestion.groups)
    homes = suggestion.nodes.homes(suggestion.groups)
    pairs = ~np.eye(len(sizes), dtype=bool)
    joins = []
    while pairs.any():
        costs = squared_distances(means, means) / np.add.outer(1 / sizes, 1 / sizes)
        at_home = pairs & (homes[:, None] == homes)
        cheapest = np.where(at_home if at_home.any() else pairs, costs, np.inf).argmin()
        both = sorted(divmod(int(cheapest), len(sizes)), key=lambda group: -sizes[group])
        larger, smaller = both
        means[larger] = np.average(means[both], axis=0, weights=sizes[both])
        sizes[larger] += sizes[smaller]
        pairs[smaller] = pairs[:, smaller] = False
        joins.append((larger, smaller))
    return joins
