"""Turn epochs into frames, with live figures from a fixed sample of the rows."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

import numpy as np

from somscope.analysis import quality
from somscope.analysis.clusters.sample import Sample
from somscope.analysis.clusters.suggest import suggest
from somscope.analysis.results import Array, Frame, Grid, Planes
from somscope.analysis.space import compact, comparable, draw, fill_gaps, present_mean
from somscope.arrays import Floats, Ints
from somscope.compute import open_shard
from somscope.compute.cpu.threads import serial_blas
from somscope.compute.principal import principal_axes
from somscope.lattice import Lattice
from somscope.settings import Metric
from somscope.training.epoch import Epoch

MOST_VALUES = 1_000_000
_SAMPLE = 2000
_SAMPLE_CELLS = 400_000
_FEWEST = 100
_POINTS = 1000
_CLUSTERED, _DIMENSIONS, _ROUNDS = 600, 12, 2


def on_lattice(values: Any, lattice: Lattice) -> Array:
    """Values per node, as (rows, cols, ...)."""
    return Array.of(values.reshape(lattice.rows, lattice.cols, *values.shape[1:]))


def grid(nodes: Floats, lattice: Lattice, metric: Metric, hits: Ints, **figures: Any) -> Grid:
    return Grid(
        rows=lattice.rows,
        cols=lattice.cols,
        topology="hexagonal" if lattice.hexagonal else "rectangular",
        toroidal=lattice.toroidal,
        u_matrix=on_lattice(quality.u_matrix(nodes, lattice, metric), lattice),
        hits=on_lattice(hits, lattice),
        **figures,
    )


def planes(weights: Floats, features: Sequence[str], chosen: Sequence[int] | None = None) -> Planes:
    """As many of the chosen features of (rows, cols, features) weights as fit in one message."""
    rows, cols, _ = weights.shape
    chosen = (range(len(features)) if chosen is None else chosen)[
        : MOST_VALUES // (rows * cols) or 1
    ]
    values = Array.of(weights[..., list(chosen)], double=weights.dtype == float)
    return Planes(features=[features[place] for place in chosen], weights=values)


class Framer:
    """Makes the frames of one run. `invert` takes weights to the file's units."""

    def __init__(
        self,
        samples: Floats,
        labels: Ints | None,
        metric: Metric,
        features: Sequence[str],
        invert: Callable[[Floats], Floats],
    ) -> None:
        count = int(np.clip(_SAMPLE_CELLS // samples.shape[1], _FEWEST, _SAMPLE))
        rows = draw(np.flatnonzero(~np.isnan(samples).all(axis=1)), count)
        self._samples, self._labels = samples[rows], None if labels is None else labels[rows]
        self._metric, self._features, self._invert = metric, features, invert
        self._shard = open_shard(self._samples, metric)
        self._gaps = bool(np.isnan(self._samples).any())
        self._clustered: dict[int, Sample] = {}
        points = comparable(self._samples, metric)
        self._origin = present_mean(points, axis=0)
        points = np.nan_to_num(points - self._origin)
        axes, _ = principal_axes(points, 2)
        self._axes = np.pad(axes, [(0, 0), (0, 2 - axes.shape[1])]).astype(points.dtype)
        self._points = Array.of(points[draw(np.arange(len(points)), _POINTS)] @ self._axes)
        self._start = perf_counter()

    def estimate(self, epoch: Epoch) -> Frame:
        """The frame of an epoch, with figures from the sample."""
        lattice = epoch.lattice
        nodes = epoch.weights.reshape(lattice.size, -1)
        nearest = self._shard.nearest(nodes, second=True)
        winner, labels = nearest.winner, self._labels
        with serial_blas():
            clusters = self._count_clusters(nodes, winner, epoch.level)
        figures = grid(
            nodes,
            lattice,
            self._metric,
            quality.hits(winner, lattice),
            quantization_error=np.nan_to_num(quality.quantization_error(nearest)),
            topographic_error=quality.topographic_error(nearest, lattice),
            clusters=clusters,
            label_clusters=None
            if labels is None
            else quality.label_clusters(winner, labels, lattice),
        )
        return self.frame(epoch, figures, final=False)

    def frame(self, epoch: Epoch, figures: Grid, *, final: bool) -> Frame:
        nodes = comparable(epoch.weights.reshape(epoch.lattice.size, -1), self._metric)
        with serial_blas():
            projection = (nodes - self._origin) @ self._axes
        return Frame(
            **dict(figures),
            **dict(planes(self._invert(epoch.weights), self._features)),
            epoch=epoch.number,
            epochs=epoch.total,
            level=epoch.level,
            sigma=epoch.sigma,
            elapsed=perf_counter() - self._start,
            sample_size=int(figures.hits.numpy().sum()),
            final=final,
            projection=on_lattice(projection, epoch.lattice),
            points=self._points if epoch.number == 1 else None,
        )

    def _count_clusters(self, nodes: Floats, winner: Ints, level: int) -> int:
        """The finished map's method, with fewer rows, dimensions and rounds of adjustment."""
        rows = draw(np.flatnonzero(winner >= 0), _CLUSTERED)
        if not len(rows):
            return 1
        key = level if self._gaps else 0  # A finer map fills missing cells better.
        if key not in self._clustered:
            filled = fill_gaps(self._samples[rows], winner[rows], nodes)
            self._clustered = {key: Sample(comparable(filled, self._metric), _DIMENSIONS)}
        return suggest(self._clustered[key], compact(winner[rows]), rounds=_ROUNDS).count
