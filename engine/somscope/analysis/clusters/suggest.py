"""Choose the clusters that a map shows, and say whether they are real."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from somscope.analysis.clusters.cuts import Nodes, Splitter, fit_shape, k_means
from somscope.analysis.clusters.sample import Sample
from somscope.analysis.clusters.separation import Separation, Valleys
from somscope.analysis.results import Structure
from somscope.analysis.space import compact, membership
from somscope.arrays import Floats, Ints

_MOST_CUTS = 12  # Only gaps suggest more groups than this.
_MOST_CONVENIENT = 6
# An island under this share of the largest is a group, but has no say in how the others are cut.
_MINOR = 0.03
_CURVED = 0.05  # the share of rows on the wrong side of a straight border
_REAL = 2.5  # standard errors of valley depth, which noise reaches in about 1% of tables
_SECOND_LOOK = 1.0  # more of them, when several cuts get a try
_FAVOR_MORE = 1.4  # Against the silhouette's bias to few groups, whose nearest rival is far.
_PRICE = 0.97  # of each group, so that a flat run of scores gives few enough to read


@dataclass(frozen=True)
class Suggestion:
    nodes: Nodes
    groups: Ints  # of each of those nodes
    structure: Structure

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1


@dataclass(frozen=True)
class _Candidate:
    score: float
    groups: Ints
    homes: Ints
    separation: Separation

    @cached_property
    def valleys(self) -> Valleys:
        return self.separation.valleys(self.homes)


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
    islands = island.max() + 1
    most = min(max(_MOST_CUTS, islands + 3), int(len(place) ** 0.5))
    sizes = np.bincount(island, hits)
    major = sizes > _MINOR * sizes.max()

    scatter = sample.points.T @ sample.points
    candidates = []
    for start in _starts(smoothed, most, rounds):
        groups, rounding = fit_shape(nodes, row_means, scatter, start, rounds)
        separation = Separation(sample.points @ rounding, groups[place])
        homes = nodes.homes(groups)
        score = _score(separation.silhouettes[major[homes]])
        candidates.append(_Candidate(score, groups, homes, separation))
        if len(homes) == islands and separation.misplaced > _CURVED and major.sum() > 1:
            break  # The silhouette would cut curved groups into round pieces.

    candidates.sort(key=lambda candidate: -candidate.score)
    few = [one for one in candidates if len(one.homes) < islands + _MOST_CONVENIENT]
    if major.sum() > 1:  # Gaps have shown that groups exist, so a cut needs only to be plausible.
        real: _Candidate | None = next(one for one in candidates if not one.valleys.shallow)
    else:
        real = _proven(candidates[:1], _REAL) or _proven(few, _REAL + _SECOND_LOOK)
    if real:
        return Suggestion(nodes, real.groups, "separate" if real.valleys.empty else "overlapping")
    if islands > 1:
        return Suggestion(nodes, island, "separate")
    return Suggestion(nodes, few[0].groups if few else island, "none")


def _proven(candidates: list[_Candidate], least: float) -> _Candidate | None:
    """The one with the deepest valleys, if they are deep enough."""
    passed = [one for one in candidates if one.valleys.evidence > least]
    return max(passed, key=lambda one: one.valleys.evidence, default=None)


def _score(silhouettes: Floats) -> float:
    """Every group counts alike, so that splitting a small round one is not nearly free."""
    count = len(silhouettes)
    return float(silhouettes.mean() * (1 - 1 / count) ** _FAVOR_MORE * _PRICE**count)


def _starts(nodes: Nodes, most: int, rounds: int) -> Iterator[Ints]:
    """The islands, if there are several, and then one more group at a time."""
    groups, splitter = nodes.island, Splitter(nodes)
    if groups.any():
        yield groups
    while groups.max() + 1 < most and (more := splitter.split(groups)) is not None:
        groups = k_means(nodes, more, rounds)
        yield groups
