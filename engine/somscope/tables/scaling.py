"""Fit each feature's way from the file's units to the map's.

A value x becomes (bend(x) - center) / spread. bend(x) is x itself, or for `log` scaling
asinh((x - origin) / width): straight within a width of the origin, and a logarithm beyond.
"""

from dataclasses import dataclass

import numpy as np

from somscope.arrays import Floats
from somscope.tables.statistics import moments

_SAMPLE = 20_000
_STEEPEST = 400  # sinh overflows not far beyond.


@dataclass(eq=False)
class Scales:
    """A figure of each kind for each feature. Arrays passed in have the features last."""

    origin: Floats
    width: Floats  # 0: no bend
    center: Floats
    spread: Floats

    def apply(self, values: Floats) -> Floats:
        result, bent = np.array(values, np.float64), self.width > 0
        with np.errstate(over="ignore"):
            result[..., bent] = np.arcsinh(
                (result[..., bent] - self.origin[bent]) / self.width[bent]
            )
            result -= self.center
            result /= self.spread
        return result

    def invert(self, weights: Floats) -> Floats:
        result, bent = weights * self.spread + self.center, self.width > 0
        unbent = np.sinh(result[..., bent].clip(-_STEEPEST, _STEEPEST))
        result[..., bent] = unbent * self.width[bent] + self.origin[bent]
        return result


def fit_log(values: Floats) -> Floats:
    """Origin, width, center and spread for each row of `values`, which is (features, rows)."""
    origin, width = _fit_bend(values)
    found = moments(np.arcsinh((values - origin[:, None]) / np.where(width, width, 1)[:, None]))
    return np.array([origin, width, np.where(width, found.mean, origin), found.std]).T


def _fit_bend(values: Floats) -> tuple[Floats, Floats]:
    """Bend at the short end of a lopsided column, and in the middle of one with a few spikes."""
    rows = values.shape[1]
    if rows > _SAMPLE:
        values = values[:, np.random.default_rng(0).integers(rows, size=_SAMPLE)]
    least, low, middle, high, most = _quantiles(values, [0, 0.05, 0.5, 0.95, 1])
    right, left = high - middle > 2 * (middle - low), middle - low > 2 * (high - middle)
    origin = np.select(
        [right, left],
        [np.maximum(least, 2 * low - middle), np.minimum(most, 2 * high - middle)],
        middle,
    )
    away = np.abs(values - origin[:, None])
    near, far = _quantiles(np.where(away > 0, away, np.nan), [0.1, 0.9])
    return np.nan_to_num(origin), np.nan_to_num(np.where(right | left, near, far))


def _quantiles(values: Floats, shares: list[float]) -> Floats:
    """As numpy.nanquantile along rows, which loops over them in Python."""
    last = np.maximum(np.isfinite(values).sum(axis=1) - 1, 0)
    at = np.rint(np.outer(last, shares)).astype(np.intp)
    return np.take_along_axis(np.sort(values, axis=1), at, axis=1).T
