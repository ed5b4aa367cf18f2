"""Sums of the features by node, and the features that set some nodes apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from somscope.analysis.results import Trait
from somscope.analysis.space import CHUNK, membership, strongest
from somscope.arrays import Floats, Ints
from somscope.compute.cpu.threads import slices

_TRAITS = 8


@dataclass(frozen=True)
class Tally:
    """Sums over the rows of each occupied node, from which any set of nodes is described."""

    nodes: Ints  # the occupied ones, ascending
    present: Floats  # (occupied, features), as are the next two
    scaled: Floats
    plain: Floats  # in the file's units
    squares: Floats  # (features,): the sum over all scaled rows

    @classmethod
    def of_rows(cls, samples: Floats, columns: Sequence[Floats], winner: Ints) -> Self:
        """From the prepared rows, and the same features in the file's units."""
        hits = np.bincount(winner + 1)[1:]
        nodes = np.flatnonzero(hits)
        place = np.append(np.cumsum(hits > 0), 0)[winner]  # from 1, and 0 for a row with no node
        shape = (len(nodes), len(columns))
        present, plain = np.empty(shape, order="F"), np.empty(shape, order="F")
        for feature, values in enumerate(columns):
            present[:, feature] = hits[nodes]
            if (gaps := np.isnan(values)).any():
                present[:, feature] -= np.bincount(place[gaps], minlength=len(nodes) + 1)[1:]
                values = np.where(gaps, 0, values)
            plain[:, feature] = np.bincount(place, values)[1:]
        scaled, squares = np.zeros(shape), np.zeros(len(columns))
        for part in slices(len(samples), max(CHUNK // len(columns), len(nodes))):
            chunk = samples[part].astype(float)
            chunk[np.isnan(chunk)] = chunk[place[part] == 0] = 0
            scaled += membership(place[part] - 1, len(nodes)) @ chunk
            squares += np.einsum("ij,ij->j", chunk, chunk)
        return cls(nodes, present, scaled, plain, squares)

    @classmethod
    def of_nodes(cls, nodes: Floats, weights: Floats, hits: Ints) -> Self:
        """As if each row lay on its node, whose weights come scaled and in the file's units."""
        occupied = np.flatnonzero(hits)
        nodes, counts = nodes[occupied], hits[occupied, None].astype(float)
        present, scaled = np.broadcast_to(counts, nodes.shape), counts * nodes
        squares = (scaled * nodes).sum(axis=0)
        return cls(occupied, present, scaled, counts * weights[occupied], squares)

    def by(self, groups: Ints, count: int) -> "Tally":
        """The tally whose nodes are groups, from each node's group. Every node must have one."""
        members = membership(groups[self.nodes], count)
        sums = (members @ values for values in (self.present, self.scaled, self.plain))
        return Tally(np.arange(count), next(sums), next(sums), next(sums), self.squares)

    def traits(self, features: Sequence[str], nodes: Iterable[int]) -> list[list[Trait]]:
        """For each of these nodes, the features that differ most from all other nodes' rows."""
        others = self.present.sum(axis=0) - self.present
        with np.errstate(divide="ignore", invalid="ignore"):
            mean, rest = self.plain / self.present, (self.plain.sum(axis=0) - self.plain) / others
            gap = self.scaled / self.present - (self.scaled.sum(axis=0) - self.scaled) / others
            effects = gap / np.sqrt(self._scatter() / self.present.sum(axis=0))
        strengths = np.where(np.isfinite(effects + mean + rest), np.abs(effects), 0)
        return [
            [
                Trait(feature=features[j], mean=mean[i, j], rest=rest[i, j], effect=effects[i, j])
                for j in strongest(strengths[i], _TRAITS)
                if strengths[i, j] > 0
            ]
            for i in nodes
        ]

    def means(self, nodes: Ints) -> Floats:
        """The mean of these occupied nodes' scaled rows; NaN where none has the feature."""
        place = np.searchsorted(self.nodes, nodes)
        means: Floats = self.scaled[place] / np.where(
            self.present[place], self.present[place], np.nan
        )
        return means

    def explained_variance(self, nodes: Floats) -> float:
        """1 − the rows' squared distances to their winners, over those to the mean of all."""
        weights, total = nodes[self.nodes].astype(float), self._scatter().sum()
        left = self.squares.sum() + np.sum(weights * (self.present * weights - 2 * self.scaled))
        return float(min(1 - left / total, 1)) if total else 1.0

    def _scatter(self) -> Floats:
        """Each feature's sum of squares about its mean, and 0 where that is only rounding."""
        mean_part = self.scaled.sum(axis=0) ** 2 / self.present.sum(axis=0).clip(1)
        return np.where(mean_part < self.squares * (1 - 1e-13), self.squares - mean_part, 0)
