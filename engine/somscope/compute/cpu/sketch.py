"""Sketches: float32 stand-ins for rows and nodes, whose distances bound the true ones.

A plain sketch is the row, centered and scaled. A turned one is in the table's principal axes,
where the tree's boxes fit a map closely. For a wide table it keeps only the leading axes and the
norm of the rest, and then with x = (x_lead, x_rest):

    |x_lead − w_lead|² + (|x_rest| − |w_rest|)²  ≤  |x − w|²  ≤  that + 4 |x_rest| |w_rest|

Cosine and correlation are half the squared distance between rows of unit length.
"""

from dataclasses import dataclass, replace

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu import candidates, threads
from somscope.compute.cpu.distance import CODES
from somscope.compute.cpu.jit import kernel
from somscope.compute.cpu.search import Rules
from somscope.compute.principal import principal_axes
from somscope.compute.shard import ANGULAR
from somscope.settings import Metric

_BLOCK = 2**16  # cells centered at a time, which stay in the cache for the product
_REST_ROUNDING = 1e-5  # of a rest that is found by subtracting squared norms in float32


@dataclass(frozen=True)
class Sketcher:
    metric: Metric
    masked: bool
    center: Floats
    scale: float
    axes: Floats | None = None  # (features, kept)

    @classmethod
    def plain(cls, sample: Floats, metric: Metric, masked: bool, magnitude: float) -> "Sketcher":
        """`magnitude` is the largest size of any cell or weight, so that no square overflows."""
        if metric in ANGULAR:
            return cls(metric, masked, np.zeros(sample.shape[1], sample.dtype), 1.0)
        # A median of means, since one wild cell would drag a mean away and cost every row digits.
        parts = [sample[part::5] for part in range(min(5, len(sample)))]
        means = [np.nansum(part, axis=0) / (part == part).sum(axis=0).clip(1) for part in parts]
        center = np.sort(means, axis=0)[len(means) // 2]
        return cls(metric, masked, center.astype(sample.dtype), 1 / (magnitude or 1))

    def turned(self, sample: Floats, kept: int) -> "Sketcher":
        centered = self._centered(sample, np.float32)
        return replace(self, axes=principal_axes(centered, kept, passes=2)[0])

    @property
    def lossy(self) -> bool:
        return self.axes is not None and self.axes.shape[1] < len(self.center)

    @property
    def rules(self) -> Rules:
        angular = self.metric in ANGULAR
        dims = len(self.center) if self.axes is None else self.axes.shape[1]
        rounding = (dims + 8) * 2.0**-23 + 3 * _REST_ROUNDING * self.lossy
        if self.metric == "manhattan":
            return Rules(CODES[self.metric], candidates.SIZES, self.scale, rounding, False)
        if angular and self.masked:
            return Rules(CODES[self.metric], candidates.MASKED_ANGLES, 2.0, rounding, False)
        mode = candidates.MASKED_SQUARES if self.masked else candidates.SQUARES
        unit = 2.0 if angular else self.scale**2
        return Rules(CODES[self.metric], mode, unit, rounding, self.lossy or angular)

    def of_samples(self, samples: Floats) -> Floats:
        return self._sketch(samples, np.float32, _REST_ROUNDING)

    def of_nodes(self, nodes: Floats) -> Floats:
        points = self._sketch(nodes, np.float64, 0.0)
        if self.metric in ANGULAR and not self.masked:
            # A node with no direction is at right angles to every row.
            points[~points.any(axis=1), -1] = 1
        return points

    def _sketch(self, rows: Floats, dtype: type, rounding: float) -> Floats:
        axes: Floats | None = None if self.axes is None else self.axes.astype(dtype)
        kept = rows.shape[1] if axes is None else axes.shape[1]
        points = np.zeros((len(rows), kept + self.rules.partial), np.float32)
        for block in threads.slices(len(rows), max(_BLOCK // rows.shape[1], 192)):
            centered = self._centered(rows[block], dtype)
            points[block, :kept] = lead = centered if axes is None else centered @ axes
            if self.lossy:
                rest = np.vecdot(centered, centered) * (1 + rounding) - np.vecdot(lead, lead)
                points[block, kept] = np.sqrt(rest.clip(0))
        return points

    def _centered(self, rows: Floats, dtype: type) -> Floats:
        out: Floats = np.empty(rows.shape, dtype)
        if self.metric in ANGULAR:
            _to_unit_length(rows, self.metric == "correlation", out)
        else:
            _center(rows, self.center, rows.dtype.type(self.scale), out)
        return out


@kernel
def _center(rows: Floats, center: Floats, scale: np.floating, out: Floats) -> None:
    for i in range(len(rows)):
        for j in range(len(center)):
            out[i, j] = (rows[i, j] - center[j]) * scale


@kernel
def _to_unit_length(rows: Floats, centered: bool, out: Floats) -> None:
    for i in range(len(rows)):
        row, origin, mean, count, squares = rows[i], 0.0, 0.0, 0, 0.0
        if centered:
            for j in range(len(row)):
                if row[j] == row[j]:  # Summing from a cell makes a constant row's mean exact.
                    origin = row[j]
                    break
            for j in range(len(row)):
                mean += row[j] - origin if row[j] == row[j] else 0.0
                count += row[j] == row[j]
            mean = mean / max(count, 1) + origin
        for j in range(len(row)):
            squares += (row[j] - mean) ** 2 if row[j] == row[j] else 0.0
        scale = 1 / np.sqrt(squares) if squares else 0.0
        for j in range(len(row)):
            out[i, j] = (row[j] - mean) * scale
