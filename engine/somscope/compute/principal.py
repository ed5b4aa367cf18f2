"""The principal axes of a sample of rows."""

import numpy as np

from somscope.arrays import Floats

_EXACT = 128  # up to this many features, the covariance matrix is cheap to decompose whole


def principal_axes(centered: Floats, count: int, passes: int = 4) -> tuple[Floats, Floats]:
    """Up to `count` orthonormal axes, as (features, count), and the rows' deviation along each.

    Wide tables take a randomized subspace iteration, whose accuracy grows with `passes`.
    """
    scale = float(np.abs(centered).max()) or 1.0
    unit = (centered / scale).astype(np.float32, copy=False)
    features = unit.shape[1]
    basis: Floats = np.eye(features if features <= _EXACT else 0)
    if features > _EXACT:
        width = min(count + 8, *unit.shape)
        basis = np.random.default_rng(0).standard_normal((features, width))
        for _ in range(passes):
            basis = np.linalg.qr((unit.T @ (unit @ basis.astype(np.float32))).astype(float)).Q
    projected = (unit @ basis.astype(np.float32)).astype(float)
    variance, turn = np.linalg.eigh(projected.T @ projected / len(unit))
    axes = basis @ turn[:, ::-1][:, :count]
    # An axis's sign is arbitrary, so fix it by a sum that rounding is unlikely to flip.
    axes *= np.where(np.sqrt(np.arange(1, features + 1)) @ axes < 0, -1, 1)
    return axes, scale * np.sqrt(variance[::-1][:count].clip(0))
