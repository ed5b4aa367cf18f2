"""How odd a row is: its distance to the bulk of rows around its node, not to the node alone.

A burst of similar odd rows gets nodes of its own, so its distance to the nearest node is small.
Its distance to the nearest *share* of all rows is large, and so is a single spike's.
"""

from collections.abc import Sequence

import numpy as np

from somscope.analysis.space import CHUNK, comparable, squared_distances
from somscope.arrays import Floats, Ints
from somscope.compute import nearest
from somscope.compute.cpu.threads import slices, spread
from somscope.settings import Metric

_ANCHORS = 1000  # nodes drawn in proportion to their hits, which stand in for the rows
_SHARE = 0.02
# In a small table that share is too few rows, so a row is measured at two scales. The narrow one
# stays inside a small cluster, where a spike shows. The wide one outweighs a burst.
_NARROW_ROWS, _WIDE_ROWS, _LARGEST_SHARE = 20, 80, 0.15
_ORDINARY = 0.85  # the share of rows that is taken to hold no outlier
_FENCE = 3.0  # With normally distributed distances, 3.1 standard deviations.


class Surroundings:
    """For each node, the mean and the variance of the nearest nodes that hold a share of the rows.

    A row's mean squared distance to all those nodes is |row − mean|² + variance, so it costs one
    distance a row.
    """

    def __init__(self, nodes: Floats, hits: Ints, metric: Metric) -> None:
        self._metric, self._nodes = metric, nodes
        total = int(hits.sum())
        count = min(total, _ANCHORS)
        self._anchors = np.searchsorted(hits.cumsum(), (np.arange(count) + 0.5) * total / count)
        shares = np.clip(np.array([_NARROW_ROWS, _WIDE_ROWS]) / total, _SHARE, _LARGEST_SHARE)
        self._rows = shares * total
        sizes, self._scales = np.unique(np.rint(count * shares).clip(1), return_inverse=True)
        self._means = np.empty((len(sizes), *nodes.shape), nodes.dtype)
        self._variances = np.empty((len(sizes), len(nodes)))

        points = comparable(nodes, metric)
        distinct, place = np.unique(self._anchors, return_inverse=True)
        origin = points[distinct].mean(axis=0, dtype=float)
        anchors = points[distinct] - origin
        squares = np.einsum("ij,ij->i", anchors, anchors)

        def surround(part: slice) -> None:
            distances = squared_distances(points[part] - origin, anchors)[:, place]
            starts = np.arange(len(distances))[:, None] * len(anchors)
            for scale, size in enumerate(sizes.astype(int)):
                around = place[np.argpartition(distances, size - 1)[:, :size]]
                counts = np.bincount(
                    (starts + around).ravel(), minlength=starts.size * len(anchors)
                )
                weights = counts.reshape(-1, len(anchors)) / size
                means = weights @ anchors
                self._means[scale, part] = means + origin
                self._variances[scale, part] = (weights @ squares - (means**2).sum(axis=1)).clip(0)

        spread(surround, slices(len(nodes), 256))

    def distances(self, samples: Floats, winner: Ints) -> Floats:
        """(2, rows): the root mean square distance to the narrow and to the wide surroundings."""
        result = np.empty((len(self._means), len(samples)))
        features = samples.shape[1]

        def measure(part: slice) -> None:
            gaps = comparable(samples[part], self._metric) - self._means[:, winner[part]]
            missing = np.isnan(gaps)
            gaps[missing] = 0
            present = (features - missing[0].sum(axis=1)).clip(1) / features
            squares = np.einsum("sij,sij->si", gaps, gaps, dtype=float) / present
            result[:, part] = np.sqrt(squares + self._variances[:, winner[part]])

        spread(measure, slices(len(samples), CHUNK // 4 // features + 1))
        result[:, winner < 0] = np.nan
        return result[self._scales]

    def fences(self, distances: Floats) -> list[float]:
        """At each scale, the outlier threshold for the training rows. Odd ones do not move it."""
        median, high = np.nanquantile(distances, [0.5, _ORDINARY], axis=1)
        # Even where most rows are equally far, allow what chance gives in this many dimensions.
        least = np.maximum(median * (1 + 2 / self._nodes.shape[1] ** 0.5), 1e-6)
        # A training row is one of its own surrounding rows, and a fresh row is not.
        fresh = 1 + 1 / self._rows
        return list(map(float, np.maximum(median + _FENCE * (high - median), least) * fresh))

    def expect(self, samples: Floats) -> tuple[Floats, Floats]:
        """The weights of each row's nearest ordinary node, and each feature's share of the gap.

        A node is ordinary when it holds rows and its surroundings are not among the widest.
        """
        widths = self._variances[-1, self._anchors]
        ordinary = self._nodes[np.unique(self._anchors[widths <= np.quantile(widths, _ORDINARY)])]
        expected = ordinary[nearest(samples, ordinary, self._metric).winner]
        gaps = comparable(samples, self._metric) - comparable(expected, self._metric)
        squares = np.nan_to_num(np.square(gaps, dtype=float))
        return expected, squares / squares.sum(axis=1, keepdims=True).clip(1e-300)


def scores(distances: Floats, thresholds: Sequence[float]) -> Floats:
    """Each row's larger distance, as a multiple of its fence."""
    with np.errstate(over="ignore"):
        larger: Floats = (distances / np.array(thresholds)[:, None]).max(axis=0)
    return larger
