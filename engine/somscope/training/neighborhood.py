"""The neighborhood functions, and the smoothing of per-node sums by them."""

from collections.abc import Iterator

import numpy as np

from somscope.arrays import Floats
from somscope.lattice import Lattice

_REACH = 1 + 1e-9  # a node at exactly σ is inside, whatever the rounding of √3/2
_TAIL = 1e-150  # smaller pulls are dropped, as their products would be slow denormal numbers


def pull(kind: str, sigma: float, lattice: Lattice, down: Floats, across: Floats) -> Floats:
    """h for nodes that lie `down` and `across` from the winner (see `Lattice.gaps`)."""
    if kind == "reciprocal":
        steps = lattice.steps(down, across)
        return np.where(steps <= sigma * _REACH, 1 / (steps + 1), 0)
    ratio: Floats = np.hypot(down, across) / sigma
    if kind == "bubble":
        return (ratio <= _REACH).astype(float)
    if kind == "triangle":
        return np.where(ratio * _REACH < 1, 1 - ratio, 0)
    gaussian: Floats = np.exp(-(ratio**2) / 2)
    gaussian[gaussian < _TAIL] = 0
    if kind == "cut_gaussian":
        return gaussian * (ratio <= _REACH)
    return gaussian * (1 - ratio**2) if kind == "mexican_hat" else gaussian


def smooth(values: Floats, kind: str, sigma: float, lattice: Lattice) -> Floats:
    """Σ_b h(b, k) · values[b] for every node k, by products along one axis at a time.

    Row parities are kept apart on hexagons, where they shift the distance across.
    """
    rows, cols = lattice.rows, lattice.cols
    grid = values.reshape(rows, cols, -1)
    parities = min(2 if lattice.hexagonal else 1, rows)
    result = np.empty_like(grid)
    for term, (down, across) in enumerate(_factors(kind, sigma, lattice)):
        vertical = _by_offset(down)
        for target in range(parities):
            for source in range(parities):
                share = np.ascontiguousarray(vertical[target::parities, source::parities])
                if not share.any() and (term or source):
                    continue
                mixed = share @ grid.reshape(rows, -1)[source::parities]
                mixed = mixed.reshape(len(share), cols, -1)
                horizontal = np.ascontiguousarray(_by_offset(across[source, target]))
                if term or source:
                    result[target::parities] += horizontal @ mixed
                else:
                    np.matmul(horizontal, mixed, out=result[target::parities])
    return result.reshape(values.shape)


def _by_offset(values: Floats) -> Floats:
    """Values for the offsets 1 − n … n − 1, as an (n, n) view indexed by [target, source]."""
    return np.lib.stride_tricks.sliding_window_view(values, (len(values) + 1) // 2)[:, ::-1]


def _factors(kind: str, sigma: float, lattice: Lattice) -> Iterator[tuple[Floats, Floats]]:
    """h as a sum of products, each of a factor down and a factor across."""
    down, across = lattice.gaps()

    def along(name: str, gaps: Floats) -> Floats:
        return pull(name, sigma, lattice, np.zeros(1), gaps)

    if kind == "gaussian":
        yield along(kind, down), along(kind, across)
    elif kind == "mexican_hat":  # 1 − y² − x² = (−y²) + (1 − x²)
        yield along(kind, down) - along("gaussian", down), along("gaussian", across)
        yield along("gaussian", down), along(kind, across)
    else:  # These end at σ, so each distance down within it has a term.
        for gap in np.unique(down[down <= sigma * _REACH]):
            yield (down == gap).astype(float), pull(kind, sigma, lattice, gap, across)
