"""A label column, counted node by node."""

import numpy as np
from scipy.sparse import csr_array

from somscope.analysis.results import LabelCount, LabelMix
from somscope.analysis.space import CHUNK, compact, draw, membership, present_mean, strongest
from somscope.arrays import Floats, Ints

_MOST_VALUES = 8


class LabelCounts:
    def __init__(self, column: str, codes: Ints, values: list[str], winner: Ints, nodes: int):
        """`codes` index `values`. A row whose code or winner is -1 is left out."""
        self.column, self.values = column, values
        known = (codes >= 0) & (winner >= 0)
        self._counts = csr_array(
            (np.ones(known.sum()), (winner[known], codes[known])), (nodes, max(len(values), 1))
        )

    def majority(self) -> tuple[Ints, Floats]:
        """Each node's most common value and its share, or -1 and NaN."""
        counts, totals = self._counts.tocoo(), self._counts.sum(axis=1)
        order = np.lexsort((-counts.data, counts.row))  # SciPy's own argmax loops in Python.
        nodes, first = np.unique(counts.row[order], return_index=True)
        majority, purity = np.full(len(totals), -1), np.full(len(totals), np.nan)
        majority[nodes] = counts.col[order[first]]
        purity[nodes] = counts.data[order[first]] / totals[nodes]
        return majority, purity

    def mixes(self, groups: Ints, count: int) -> list[LabelMix]:
        """The most common values in each group of nodes."""
        by_group = membership(groups, count) @ self._counts
        return [self._mix(by_group[[group]].toarray()[0]) for group in range(count)]

    def _mix(self, counts: Floats) -> LabelMix:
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
