"""Profiles of groups of nodes, and the names of a tree's clusters."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from somscope.analysis.clusters.tree import Tree
from somscope.analysis.labels import LabelCounts
from somscope.analysis.ordering import MOST_NODES, unit_planes
from somscope.analysis.results import Profile, Trait
from somscope.analysis.space import draw
from somscope.analysis.tally import Tally
from somscope.arrays import Floats, Ints

_NOTABLE = 0.25  # standard deviations: a smaller difference is not worth a place in a name
_ECHO = 0.85  # the correlation between two component planes
_WEAK = 0.5  # of the strongest trait's effect
_MOST_WORDS = 4
_EVERYTHING, _NOTHING = "all rows", "no rows"


@dataclass(frozen=True)
class Profiler:
    tally: Tally
    hits: Ints
    features: Sequence[str]
    numbers: Container[str]  # The other features say whether a row has a category's value.
    labels: Sequence[LabelCounts]

    def profiles(self, groups: Ints, count: int) -> list[Profile]:
        """The profile of each group, from each node's group."""
        sizes = np.bincount(groups, self.hits, count).astype(int)
        total = sizes.sum()
        traits = self.tally.by(groups, count).traits(self.features, range(count))
        mixes = [label.mixes(groups, count) for label in self.labels]
        return [
            Profile(
                name={total: _EVERYTHING, 0: _NOTHING}.get(size)
                or next(self._names(traits[group])),
                size=size,
                share=size / max(total, 1),
                traits=traits[group],
                labels=[mix[group] for mix in mixes],
            )
            for group, size in enumerate(sizes)
        ]

    def branch_names(self, tree: Tree) -> list[str]:
        """A name for each branch, such that no two clusters share one at any k."""
        leaves = self.tally.by(tree.leaves, tree.most)
        names = [_EVERYTHING]
        current: dict[int, str] = {}
        for split, parent in enumerate(tree.parents[1:], 1):
            holder = tree.ancestors(split + 1)
            parts = leaves.by(np.select([holder == parent, holder == split], [0, 1], 2), 3)
            current.pop(parent, None)
            for cluster, traits in zip(
                (parent, split), parts.traits(self.features, (0, 1)), strict=True
            ):
                current[cluster] = next(n for n in self._names(traits) if n not in current.values())
                names.append(current[cluster])
        return names

    def _names(self, traits: list[Trait]) -> Iterator[str]:
        """Names such as "high balance, low purchases", from the shortest on."""
        words = [
            (("low ", "high ") if trait.feature in self.numbers else ("not ", ""))[trait.effect > 0]
            + trait.feature
            for trait in self._telling(traits)
        ] or ["near the average"]
        yield from (", ".join(words[:length]) for length in range(2, _MOST_WORDS + 1))
        yield from (f"{', '.join(words[:2])} ({number})" for number in count(2))

    def _telling(self, traits: list[Trait]) -> list[Trait]:
        """The notable traits. One that only echoes a stronger one yields to those that do not."""
        traits = [trait for trait in traits if abs(trait.effect) >= _NOTABLE]
        if not traits:
            return []
        planes = self._planes[[self._places[trait.feature] for trait in traits]]
        echoes = np.tril(np.abs(planes @ planes.T) > _ECHO, -1).any(axis=1)
        weak = [abs(trait.effect) < _WEAK * abs(traits[0].effect) for trait in traits]
        return [traits[i] for i in np.lexsort(np.array([echoes, weak]))]

    @cached_property
    def _planes(self) -> Floats:
        return unit_planes(self.tally.means(draw(self.tally.nodes, MOST_NODES)))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {feature: place for place, feature in enumerate(self.features)}
