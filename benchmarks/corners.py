"""The engine against itself: its algorithms, its options, and its kernels against the CPU."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.timing import print_table, side_by_side
from benchmarks.workloads import digits, fashion, flights, noise, patches
from somscope import SOM
from somscope.arrays import Floats
from somscope.compute import open_shard
from somscope.compute.shard import Previous, carry_on


def fit(X: Floats, sample_weight: Floats | None = None, **settings: Any) -> Callable[[], SOM]:
    som = SOM(**{"rows": 30, "cols": 30, "topology": "rectangular"} | settings)
    return partial(som.fit, X, sample_weight=sample_weight)


def with_gaps(X: Floats) -> Floats:
    return np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.float32("nan"), X)


def algorithms() -> None:
    def rows() -> Iterator[list[object]]:
        for name, X, side in ("digits", digits(), 17), ("flights", flights(), 33):
            for algorithm in "cascade", "batch", "log2", "online":
                train = fit(X, algorithm=algorithm, rows=side, cols=side)
                som, shape = train(), f"{name} {len(X):,}×{X.shape[1]}, {side}×{side}"
                errors = som.quantization_error(X), f"{som.topographic_error(X):.3f}"
                yield [shape, algorithm, *side_by_side(train), *errors]

    print_table(["table, map", "algorithm", "s", "QE", "TE"], rows())


def corners() -> None:
    def variations(X: Floats) -> dict[str, dict[str, Any]]:
        kinds = "cut_gaussian", "bubble", "triangle", "mexican_hat", "reciprocal"
        return {
            "hexagonal": {"topology": "hexagonal"},
            "toroidal": {"toroidal": True},
            **{kind: {"neighborhood": kind} for kind in kinds},
            **{metric: {"metric": metric} for metric in ("manhattan", "cosine", "correlation")},
            "10% missing": {"X": (gappy := with_gaps(X))},
            "10% missing, cosine": {"X": gappy, "metric": "cosine"},
            "sample weights": {"sample_weight": np.linspace(0.5, 2, len(X))},
            "float64": {"X": X.astype(float)},
        }

    tables = {"flights": flights(), "Fashion": fashion()}
    cases = [(a, X, variations(X)) for X in tables.values() for a in ("cascade", "batch")]

    def rows() -> Iterator[list[object]]:
        for name in cases[0][2]:
            cells: list[object] = [name]
            for algorithm, X, changes in cases:
                changed = fit(**{"X": X, "algorithm": algorithm} | changes[name])
                rounds = 1 if "missing, " in name else 3
                usual, varied = side_by_side(fit(X, algorithm=algorithm), changed, rounds=rounds)
                cells.append(f"{varied / usual:.2f}×")
            yield cells

    head = [f"{name}, {algorithm}" for name in tables for algorithm in ("cascade", "batch")]
    print_table(["cost of an option, 30×30", *head], rows())

    som = fit(flights())()
    tasks = {
        "flights, cascade 65×65": fit(flights(), rows=65, cols=65),
        "flights, cascade 257×257": fit(flights(), rows=257, cols=257),
        "200×12, defaults": partial(SOM().fit, flights()[::1637].copy()),
        "2,000×10,000 noise, defaults": partial(SOM().fit, noise(2000, 10_000)),
        "flights, `predict` at 30×30": partial(som.predict, flights()),
        "flights, QE": partial(som.quantization_error, flights()),
        "flights, TE": partial(som.topographic_error, flights()),
        "one row, `predict`": partial(som.predict, flights()[:1]),
    }
    print_table(["task", "s"], zip(tasks, side_by_side(*tasks.values()), strict=True))

    def memory() -> Iterator[list[object]]:
        for name, X in ("Fashion-MNIST", fashion()), ("patches", patches()):
            tracemalloc.start()
            fit(X, algorithm="batch")()
            yield [name, X.nbytes >> 20, tracemalloc.get_traced_memory()[1] >> 20]
            tracemalloc.stop()

    print_table(["batch, 30×30", "input MiB", "peak MiB beyond it"], memory())


def kernels() -> None:
    """Passes as a share of the matrix product's rate, counting 2·N·K·P operations a full search."""
    square = noise(4000, 4000)
    peak = 2 * 4000**3 / side_by_side(lambda: square @ square)[0]

    def rows() -> Iterator[list[object]]:
        for name, X in ("noise", noise()), ("flights", flights()), ("Fashion-MNIST", fashion()):
            som, shard = fit(X, algorithm="batch")(), open_shard(X, "euclidean")
            nodes = som.weights_.reshape(900, -1)
            _, winners = shard.totals(nodes, None, carry_on)
            ways = Previous(winners), Previous(winners, climb=som.lattice_.neighbors)
            seconds = side_by_side(*(partial(shard.totals, nodes, way, carry_on) for way in ways))
            yield [name, *(f"{2 * 900 * X.size / own / peak:.0%}" for own in seconds)]

    print_table([f"share of {peak / 1e9:.0f} GFLOP/s, 30×30", "exact search", "climb"], rows())
