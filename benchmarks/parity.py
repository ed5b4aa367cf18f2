"""Check that somscope gives XPySom's and MiniSom's weights, from the same start and schedule."""

import sys

import numpy as np
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.preprocessing import scale

from benchmarks import peers
from benchmarks.timing import print_table

TOLERANCE = 1e-4
PAIRS = {
    "batch, XPySom": ("batch", peers.xpysom),
    "batch, MiniSom": ("batch", peers.minisom),
    "online, MiniSom": ("online", peers.minisom_online),
}


def difference(X: np.ndarray, side: int, algorithm: str, peer: peers.Trainer) -> float:
    start = np.random.default_rng(0).normal(size=(side, side, X.shape[1]))
    order = {"shuffle": False} if algorithm == "online" else {}
    first = peers.widths(side, 10)[0]
    ours = peers.somscope(X, side, algorithm=algorithm, init=start, sigma_start=first, **order)
    return float(np.abs(ours - peer(X, side, 10, start)).max())


if __name__ == "__main__":
    cases = {"iris": (load_iris, 6), "wine": (load_wine, 8), "cancer": (load_breast_cancer, 12)}
    found = {
        f"{name}, {side}×{side}": [
            difference(scale(load().data), side, *pair) for pair in PAIRS.values()
        ]
        for name, (load, side) in cases.items()
    }
    rows = ([name, *(f"{value:.0e}" for value in values)] for name, values in found.items())
    print_table(["largest difference in a weight", *PAIRS], rows)
    if not np.max(list(found.values())) <= TOLERANCE:
        sys.exit(f"A weight differs by more than {TOLERANCE}.")
