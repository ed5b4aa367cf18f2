"""How odd a row is: its distance to the bulk of rows around its node, not to the node alone.

A burst of similar odd rows gets nodes of its own, so its distance to the nearest node is small.
Its distance to the nearest *share* of all rows is large, and so is a single spike's.
"""

import numpy as np

from somscope.analysis.space import CHUNK, comparable, squared_distances
from somscope.arrays import Floats, Ints
from somscope.compute import nearest
from somscope.compute.cpu.threads import slices, spread
from somscope.settings import Metric

_ANCHORS = 1000  # nodes drawn in proportion to their hits, which stand in for the rows
_SHARE = 0.03
_FEWEST_ROWS = 50
_FENCE = 2.0
_ORDINARY = 0.9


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
        near = int(np.ceil(count * min(max(_SHARE, _FEWEST_ROWS / total), 0.5)))
        self._near = near
        points = comparable(nodes, metric)
        distinct, place = np.unique(self._anchors, return_inverse=True)
        origin = points[distinct].mean(axis=0, dtype=float)
        anchors = points[distinct] - origin
        squares = np.einsum("ij,ij->i", anchors, anchors)
        self._means, self._variances = np.empty_like(points), np.empty(len(nodes))

        def surround(part: slice) -> None:
            distances = squared_distances(points[part] - origin, anchors)[:, place]
            around = place[np.argpartition(distances, near - 1)[:, :near]]
            size = len(around)
            pairs = np.arange(size)[:, None] * len(anchors) + around
            shares = (
                np.bincount(pairs.ravel(), minlength=size * len(anchors)).reshape(size, -1) / near
            )
            means = shares @ anchors
            self._means[part] = means + origin
            self._variances[part] = (shares @ squares - np.einsum("ij,ij->i", means, means)).clip(0)

        spread(surround, slices(len(nodes), 256))

    def distances(self, samples: Floats, winner: Ints) -> Floats:
        """Each row's root mean square distance to its winner's surroundings; NaN with no winner."""
        result = np.empty(len(samples), dtype=np.float32)

        def measure(part: slice) -> None:
            gaps = comparable(samples[part], self._metric) - self._means[winner[part]]
            missing = np.isnan(gaps)
            gaps[missing] = 0
            present = (gaps.shape[1] - missing.sum(axis=1)).clip(1) / gaps.shape[1]
            squares = np.einsum("ij,ij->i", gaps, gaps, dtype=float) / present
            result[part] = np.sqrt(squares + self._variances[winner[part]])

        spread(measure, slices(len(samples), CHUNK // 4 // samples.shape[1] + 1))
        result[winner < 0] = np.nan
        return result

    def expect(self, samples: Floats) -> tuple[Floats, Floats]:
        """The weights of each row's nearest ordinary node, and each feature's share of the gap.

        A node is ordinary when it holds rows and its surroundings are not among the widest.
        """
        widths = self._variances[self._anchors]
        ordinary = np.unique(self._anchors[widths <= np.quantile(widths, _ORDINARY)])
        expected = self._nodes[
            ordinary[nearest(samples, self._nodes[ordinary], self._metric).winner]
        ]
        gaps = comparable(samples, self._metric) - comparable(expected, self._metric)
        squares = np.nan_to_num(np.square(gaps, dtype=float))
        return expected, squares / squares.sum(axis=1, keepdims=True).clip(1e-300)


def fence(distances: Floats) -> float:
    """The distance past which a row is an outlier. Odd rows, up to a tenth, do not move it."""
    median, high = np.nanquantile(distances, [0.5, 0.9])
    return float(max(high + _FENCE * (high - median), 1e-30))
