"""Time whole fits beside the peers: python -m benchmarks [--device cuda] [PART ...]"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks import corners, peers, scaling
from benchmarks.timing import machine, print_table, side_by_side
from benchmarks.workloads import TABLES, fashion, flights, patches
from somscope import SOM
from somscope.arrays import Floats
from somscope.compute import warm_up

TARGETS = [
    ("batch", "Fashion-MNIST", 10, 3),
    ("batch", "Fashion-MNIST", 30, 5),
    ("batch", "patches", 30, 5),
    ("batch", "flights", 30, 8),
    ("batch", "flights", 64, 10),
    ("batch", "noise", 30, 3),
    ("cascade", "Fashion-MNIST", 33, 8),
    ("cascade", "patches", 33, 20),
    ("cascade", "flights", 65, 30),
]
UNTUNED = [
    (algorithm, name, side, None)
    for algorithm in ("batch", "cascade")
    for name, side in (("blobs", 24), ("spiral", 40), ("digits", 15))
]


def errors(X: Floats, weights: Floats) -> str:
    som = SOM.from_weights(weights, topology="rectangular")
    return f"{som.quantization_error(X):.4g}, {som.topographic_error(X):.3f}"


def race(X: Floats, side: int, *trainers: peers.Trainer) -> tuple[list[float], list[str]]:
    maps: dict[peers.Trainer, Floats] = {}

    def run(train: peers.Trainer) -> None:
        maps[train] = train(X, side)

    seconds = side_by_side(*(partial(run, train) for train in trainers))
    return seconds, [errors(X, maps[train]) for train in trainers]


def against_fastersom() -> None:
    def rows() -> Iterator[list[object]]:
        for algorithm, name, side, target in TARGETS + UNTUNED:
            X = TABLES[name]()
            ours = partial(peers.somscope, algorithm=algorithm)
            if algorithm == "cascade":
                ours = partial(ours, epochs=None)
            (mine, theirs), quality = race(X, side, ours, peers.best_fastersom(X, side))
            shape = f"{name} {len(X):,}×{X.shape[1]}, {side}×{side}"
            goal = f"{target}×" if target else ""
            yield [algorithm, shape, mine, theirs, f"{theirs / mine:.1f}×", goal, *quality]

    head = ["algorithm", "table, map", "somscope s", "fastersom s", "ratio", "target"]
    print_table([*head, "our QE, TE", "its QE, TE"], rows())


def against_others() -> None:
    others, tables = peers.installed(), {"flights": flights()[::32], "Fashion": fashion()[:2000]}

    def rows() -> Iterator[list[object]]:
        for name, X in tables.items():
            X = X.copy()
            (mine, *theirs), _ = race(X, 20, peers.somscope, *others.values())
            yield [f"{name} {len(X):,}×{X.shape[1]}", mine, *(f"{t / mine:,.1f}×" for t in theirs)]

    print_table(["batch, 20×20", "somscope s", *others], rows())

    def online_rows() -> Iterator[list[object]]:
        for name, X in tables.items():
            for side in 10, 30:
                ours = partial(peers.somscope, X, side, 2, algorithm="online", shuffle=False)
                mine, theirs = side_by_side(ours, partial(peers.minisom_online, X, side, 2))
                yield [f"{name}, {side}×{side}", mine, theirs, f"{theirs / mine:.1f}×"]

    print_table(["online, 2 epochs", "somscope s", "MiniSom s", "ratio"], online_rows())


def on_a_card() -> None:
    def rows() -> Iterator[list[object]]:
        repeated = np.tile(fashion(), (4, 1))
        for X, side in (patches(), 30), (repeated, 10), (repeated, 50):
            ours, xpysom = (partial(f, device="cuda") for f in (peers.somscope, peers.xpysom))
            ours(X[:1000], side)  # Fails here, with the cause, if there is no card.
            (mine, *theirs), _ = race(X, side, ours, peers.best_fastersom(X, side, "cuda"), xpysom)
            shape = f"{len(X):,}×{X.shape[1]}, {side}×{side}"
            yield [shape, mine, *(f"{seconds / mine:.1f}×" for seconds in theirs)]

    print_table(["table, map", "somscope s", "fastersom", "XPySom"], rows())


PARTS: dict[str, Callable[[], None]] = {
    "fastersom": against_fastersom,
    "others": against_others,
    "algorithms": corners.algorithms,
    "corners": corners.corners,
    "kernels": corners.kernels,
    "scaling": scaling.plot,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    print(machine())
    warm_up()
    if arguments.device == "cuda":
        on_a_card()
    else:
        for part in arguments.parts or PARTS:
            PARTS[part]()
