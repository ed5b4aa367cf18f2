"""A map's default shape and first weights, from a sample of the rows."""

import math
from functools import cached_property

import numpy as np

from somscope.arrays import Floats
from somscope.compute.principal import principal_axes
from somscope.compute.shard import Shard, Survey
from somscope.lattice import Lattice
from somscope.settings import Settings
from somscope.training.epoch import draw_rows

_SAMPLE_ROWS, _SAMPLE_CELLS = 4096, 2**19
_LONGEST = 2.0  # the default map's greatest ratio of width to height, so that it fills a screen


def default_size(samples: int) -> float:
    """The number of nodes that suits a table."""
    return 5 * math.sqrt(samples)


class Start:
    def __init__(
        self, shard: Shard, survey: Survey, weight: Floats | None, rng: np.random.Generator
    ) -> None:
        self._shard, self._weight, self._rng = shard, weight, rng
        self._low, self._high = np.where(survey.low <= survey.high, survey[:2], 0).astype(float)
        self._masked = survey.masked

    def shape(self, settings: Settings) -> tuple[int, int]:
        """The default size, wider as the first principal axis is longer than the second."""
        rows, cols = settings.rows, settings.cols
        count = self._shard.shape[0] if self._weight is None else np.count_nonzero(self._weight)
        size = default_size(int(count))
        if settings.algorithm == "log2":
            side = rows or cols or 2 ** max(round(np.log2(size**0.5 - 1)), 1) + 1
            return side, side
        if rows is None:
            if cols is None:
                first, second = self._axes[2]
                ratio = first / second if first < _LONGEST * second else _LONGEST
            rows = max(round(size / cols if cols else (size / ratio) ** 0.5), 2)
            rows += settings.toroidal and rows % 2
        return rows, cols or max(round(size / rows), 2)

    def weights(self, kind: str, lattice: Lattice) -> Floats:
        """(nodes, features) in float64."""
        if kind == "random":
            return self._rng.uniform(self._low, self._high, (lattice.size, len(self._low)))
        if kind == "sample":
            rows = self._draw(lattice.size)
            return rows[self._rng.permutation(lattice.size) % len(rows)]
        center, axes, deviations = self._axes
        place = lattice.positions - lattice.positions.mean(axis=0)
        place /= np.abs(place).max(axis=0).clip(1e-9)
        if lattice.rows > lattice.cols:  # The first axis runs along the longer side.
            place = place[:, ::-1]
        weights: Floats = center + (place * deviations) @ axes.T
        return weights.clip(self._low, self._high)

    @cached_property
    def _axes(self) -> tuple[Floats, Floats, Floats]:
        """The sample's center, its first two axes and their deviations (0 where there is none)."""
        rows = self._draw(min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // len(self._low), 256)))
        center = rows.mean(axis=0)
        axes, deviations = principal_axes(rows - center, 2)
        lacking = 2 - len(deviations)
        return center, np.pad(axes, ((0, 0), (0, lacking))), np.pad(deviations, (0, lacking))

    def _draw(self, count: int) -> Floats:
        """Rows with each gap filled by the feature's mean among them, or else its mid-range."""
        indices = draw_rows(count, self._shard.shape[0], self._weight, self._rng)
        rows = self._shard.take(indices).astype(float)
        if not self._masked:
            return rows
        present = (rows == rows).sum(axis=0)
        mean = np.nansum(rows, axis=0) / present.clip(1)
        return np.where(rows == rows, rows, np.where(present, mean, (self._low + self._high) / 2))
