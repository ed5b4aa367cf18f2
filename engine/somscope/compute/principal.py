"""The principal axes of a sample of rows."""

from collections.abc import Callable

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu import threads

_EXACT = 128  # up to this many features, the covariance matrix is cheap to decompose whole
_BLOCK = 2**18  # cells that a thread takes at a time


def principal_axes(centered: Floats, count: int, passes: int = 4) -> tuple[Floats, Floats]:
    """Up to `count` orthonormal axes, as (features, count), and the rows' deviation along each.

    Wide tables take a randomized subspace iteration, whose accuracy grows with `passes`.
    """
    scale = float(max(-centered.min(), centered.max())) or 1.0
    features = centered.shape[1]
    parts = threads.slices(len(centered), max(_BLOCK // features, 128))
    blocks = threads.spread(lambda rows: np.asarray(centered[rows] / scale, np.float32), parts)

    def total(term: Callable[[Floats, Floats], Floats], basis: Floats) -> Floats:
        single = basis.astype(np.float32)
        terms = threads.spread(lambda block: term(block, block @ single), blocks)
        return np.asarray(np.sum(terms, axis=0, dtype=float))

    basis: Floats = np.eye(features if features <= _EXACT else 0)
    if features > _EXACT:
        width = min(count + 8, *centered.shape)
        basis = np.random.default_rng(0).standard_normal((features, width))
        for _ in range(passes):
            basis = np.linalg.qr(total(lambda block, projected: block.T @ projected, basis)).Q
    scatter = total(lambda _, projected: (wide := projected.astype(float)).T @ wide, basis)
    variance, turn = np.linalg.eigh(scatter / len(centered))
    axes = basis @ turn[:, ::-1][:, :count]
    # An axis's sign is arbitrary, so fix it by a sum that rounding is unlikely to flip.
    axes *= np.where(np.sqrt(np.arange(1, features + 1)) @ axes < 0, -1, 1)
    return axes, scale * np.sqrt(variance[::-1][:count].clip(0))
