"""How well groups of rows stand apart."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from somscope.analysis.space import squared_distances
from somscope.arrays import Floats, Ints

_BANDWIDTH = 0.12  # of the density along a line, as a share of the distance between two centers
_STATIONS = np.linspace(0, 1, 11)[:, None]
_MIDDLE = slice(3, 8)
_VARIANCE = 0.5**0.5  # of a sum of Gaussian kernels of height 1, as a multiple of the sum

# A valley's density, as a share of its peaks'.
_CHANCE = 0.8  # Cuts through uniform noise reach this, since its groups have corners.
_SHALLOW = 0.6  # Halving an arc gives about 0.75.
_EMPTY = 0.15

_CHOSEN = 0.8  # the standard errors of depth that a valley gains from the cut being placed in it


@dataclass(frozen=True)
class Valleys:
    """For each border, the rows near its lowest density, and near the lower peak beside that."""

    floors: Floats
    peaks: Floats

    @property
    def evidence(self) -> float:
        """How much deeper the valleys together are than those of noise, in standard errors."""
        # The square root gives counts of any size the same standard error.
        depths = 2 * (np.sqrt(_CHANCE * self.peaks) - np.sqrt(self.floors)) / _VARIANCE**0.5
        return float((depths - _CHOSEN).sum() / max(len(depths), 1) ** 0.5)

    @property
    def empty(self) -> bool:
        return bool((self.floors <= _EMPTY * self.peaks).all())

    @property
    def shallow(self) -> bool:
        """Whether there are rows enough to tell that the borders run through dense ground."""
        floor, allowed = self.floors.sum(), _SHALLOW * self.peaks.sum()
        return bool(floor - allowed > 1.5 * np.sqrt(_VARIANCE * (floor + _SHALLOW * allowed)))


class Separation:
    """Rows in groups, in a space where the groups are round."""

    def __init__(self, points: Floats, groups: Ints) -> None:
        self._groups = groups
        self._sizes = np.bincount(groups)
        self._own = groups[:, None] == np.arange(len(self._sizes))
        self._centers = self._own.T @ points / self._sizes[:, None]
        self._squares = squared_distances(points, self._centers)

    @property
    def misplaced(self) -> float:
        """The share of rows that are nearer to another group's center. Curved groups have many."""
        return float(np.mean(self._squares.argmin(axis=1) != self._groups))

    @property
    def silhouettes(self) -> Floats:
        """Each group's mean silhouette.

        Root mean square distances stand in for mean distances, as they follow from the centers.
        """
        sizes = self._sizes[self._groups]
        variances = np.bincount(self._groups, self._squares[self._own]) / self._sizes
        squares = self._squares + variances
        own = np.sqrt(squares[self._own] * sizes / (sizes - 1).clip(1))
        other = np.sqrt(squares.min(axis=1, where=~self._own, initial=np.inf))
        values = (other - own) / np.maximum(own, other).clip(1e-12) * (sizes > 2)
        return np.bincount(self._groups, values) / self._sizes

    def valleys(self, homes: Ints) -> Valleys:
        """The density of rows between the nearest groups of each island, seen along their line."""
        spans = squared_distances(self._centers, self._centers) + 1e-6
        borders = minimum_spanning_tree(spans * (homes[:, None] == homes)).tocoo()
        floors, peaks = [], []
        for first, second, span in zip(*borders.coords, borders.data, strict=True):
            squares = self._squares[self._own[:, first] | self._own[:, second]]
            along = 0.5 + (squares[:, first] - squares[:, second]) / (2 * span)
            offsets = np.minimum(((along - _STATIONS) / _BANDWIDTH) ** 2, 60)
            density = np.exp(-0.5 * offsets.astype(np.float32)).sum(axis=1)
            left, right = np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])
            density, peak = density[_MIDDLE], np.minimum(left, right[::-1])[_MIDDLE]
            lowest = (density / peak).argmin()
            floors.append(density[lowest])
            peaks.append(peak[lowest])
        return Valleys(np.array(floors), np.array(peaks))
