"""Fit each feature's way from the file's units to the map's.

A value x becomes (bend(x) - center) / spread. bend(x) is x itself, or for `log` scaling
asinh((x - origin) / width): straight within a width of the origin, and a logarithm beyond.
"""

import numpy as np

from somscope.arrays import Floats
from somscope.tables.options import Scaling
from somscope.tables.statistics import moments

_SAMPLE = 20_000


def fit_scales(values: Floats, scalings: list[Scaling]) -> Floats:
    """Origin, width (0 for no bend), center and spread for `values` of shape (features, rows)."""
    scaling = np.array(scalings)
    origin, width = np.zeros((2, len(values)))
    if (bent := scaling == "log").any():
        origin[bent], width[bent] = _fit_bend(values[bent])
        values = bend(values.T, origin, width).T
    found = moments(values)
    center = np.where(scaling == "range", found.low, found.mean)
    spread = np.where(scaling == "range", found.high - found.low, found.std)
    center[scaling == "none"], spread[scaling == "none"] = 0, 1
    return np.array([origin, width, np.nan_to_num(center), np.where(spread > 0, spread, 1)])


def bend(values: Floats, origin: Floats, width: Floats) -> Floats:
    """A copy of `values`, whose last axis is the features, with skewed ones evened out."""
    result, bent = np.array(values, np.float64), width > 0
    if bent.any():
        result[..., bent] = np.arcsinh((result[..., bent] - origin[bent]) / width[bent])
    return result


def unbend(values: Floats, origin: Floats, width: Floats) -> Floats:
    result, bent = np.array(values, np.float64), width > 0
    result[..., bent] = np.sinh(result[..., bent].clip(-250, 250)) * width[bent] + origin[bent]
    return result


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
