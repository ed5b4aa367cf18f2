"""A label column, counted node by node."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from somscope.analysis.results import LabelCount, LabelMix
from somscope.analysis.space import CHUNK, compact, draw, membership, present_mean, strongest
from somscope.arrays import Floats, Ints

_MOST_VALUES = 8


@dataclass(frozen=True)
class LabelCounts:
    column: str
    values: list[str]
    pairs: Ints  # (3, n): a node, an index into `values`, and the rows that have both
    nodes: int

    @classmethod
    def of_rows(cls, column: str, codes: Ints, values: list[str], winner: Ints, nodes: int) -> Self:
        """A row whose code or winner is -1 is left out."""
        known = (codes >= 0) & (winner >= 0)
        keys, counts = np.unique(
            winner[known] * np.int64(len(values)) + codes[known], return_counts=True
        )
        return cls(column, values, np.array([*np.divmod(keys, max(len(values), 1)), counts]), nodes)

    def majority(self) -> tuple[Ints, Floats]:
        """Each node's most common value and its share, or -1 and NaN."""
        node, code, counts = self.pairs[:, np.argsort(-self.pairs[2], kind="stable")]
        labeled, first = np.unique(node, return_index=True)
        majority, purity = np.full(self.nodes, -1), np.full(self.nodes, np.nan)
        majority[labeled] = code[first]
        purity[labeled] = counts[first] / np.bincount(node, counts)[labeled]
        return majority, purity

    def mixes(self, groups: Ints, count: int) -> list[LabelMix]:
        """The most common values in each group of nodes."""
        node, code, counts = self.pairs
        parts = (groups[node] == group for group in range(count))
        return [self._mix(np.bincount(code[part], counts[part])) for part in parts]

    def _mix(self, counts: Ints) -> LabelMix:
        values = [
            LabelCount(
                value=self.values[code], count=counts[code], share=counts[code] / counts.sum()
            )
            for code in strongest(counts, _MOST_VALUES)
            if counts[code]
        ]
        return LabelMix(column=self.column, values=values)


def agreement(samples: Floats, codes: Ints) -> float:
    """The share of the rows' variance that lies between a label's values, beyond chance."""
    rows = draw(np.flatnonzero(codes >= 0), max(CHUNK // samples.shape[1], 100))
    centered = np.nan_to_num(samples[rows] - present_mean(samples[rows], axis=0)).astype(float)
    groups = compact(codes[rows])
    sizes = np.bincount(groups)
    between = np.sum((membership(groups, len(sizes)) @ centered) ** 2 / sizes[:, None])
    return float(between / (np.sum(centered**2) or 1) - (len(sizes) - 1) / len(rows))
