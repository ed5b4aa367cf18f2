"""Choose the clusters that a map shows, and say whether they are real."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from somscope.analysis.clusters.cuts import Nodes, Splitter, fit_shape, k_means
from somscope.analysis.clusters.sample import Sample
from somscope.analysis.clusters.separation import Separation
from somscope.analysis.results import Structure
from somscope.analysis.space import compact, membership
from somscope.arrays import Floats, Ints

_MOST_CUTS = 12  # Only gaps suggest more groups than this.
_MOST_CONVENIENT = 6
_CURVED = 0.05  # the share of rows on the wrong side of a straight border
_FAVOR_MORE = 1.4  # Against the silhouette's bias to few groups, whose nearest rival is far.
_PRICE = 0.98  # of each group, so that a flat run of scores gives few enough to read


@dataclass(frozen=True)
class Suggestion:
    nodes: Nodes
    groups: Ints  # of each of those nodes
    structure: Structure

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1


class _Candidate(NamedTuple):
    score: float
    groups: Ints
    separation: Separation


def suggest(
    sample: Sample, place: Ints, centers: Floats | None = None, rounds: int = 20
) -> Suggestion:
    """Group the nodes that hold the sample. `place` is each row's, numbered without gaps.

    `centers` are the means of all those nodes' rows, where the sample is only some of them.
    Each island is at least one group, and is cut further where that raises the silhouette.
    """
    hits = np.bincount(place).astype(float)
    by_node = membership(place, len(hits))
    row_means = by_node @ sample.points / hits[:, None]
    island = compact((by_node @ np.eye(sample.island.max() + 1)[sample.island]).argmax(axis=1))
    nodes = Nodes(row_means if centers is None else centers, hits, island)
    smoothed = replace(nodes, centers=by_node @ sample.smoothed / hits[:, None])
    islands = nodes.island.max() + 1
    most = min(max(_MOST_CUTS, islands + 3), int(len(place) ** 0.5))

    scatter = sample.points.T @ sample.points
    candidates = []
    for start in _starts(smoothed, most, rounds):
        groups, rounding = fit_shape(nodes, row_means, scatter, start, rounds)
        count, separation = groups.max() + 1, Separation(sample.points @ rounding, groups[place])
        score = separation.silhouette * (1 - 1 / count) ** _FAVOR_MORE * _PRICE**count
        candidates.append(_Candidate(score, groups, separation))
        if count == islands and separation.misplaced > _CURVED:
            break  # The silhouette would cut curved groups into round pieces.

    candidates.sort(key=lambda candidate: -candidate.score)
    for _, groups, separation in candidates if islands > 1 else candidates[:1]:
        valleys = separation.valleys(nodes.homes(groups))
        # Where gaps have shown that groups exist, a further cut needs only to be plausible.
        if not valleys.shallow if islands > 1 else valleys.real:
            return Suggestion(nodes, groups, "separate" if valleys.empty else "overlapping")
    few = (one.groups for one in candidates if one.groups.max() < _MOST_CONVENIENT)
    return Suggestion(nodes, next(few, nodes.island), "none")


def _starts(nodes: Nodes, most: int, rounds: int) -> Iterator[Ints]:
    """The islands, if there are several, and then one more group at a time."""
    groups, splitter = nodes.island, Splitter(nodes)
    if groups.any():
        yield groups
    while groups.max() + 1 < most and (more := splitter.split(groups)) is not None:
        groups = k_means(nodes, more, rounds)
        yield groups
