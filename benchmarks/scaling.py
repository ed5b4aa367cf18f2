"""The XPySom paper's four scaling experiments, on a part of Fashion-MNIST, as one figure."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.timing import machine, side_by_side
from benchmarks.workloads import fashion

FIGURE = Path(__file__).parents[1] / "docs" / "images" / "scaling.png"
BASE = {"nodes": 100, "epochs": 10, "rows": 30_000, "features": 784}
SWEEPS = {
    "nodes": [25, 100, 400, 1600],
    "epochs": [5, 10, 20, 40],
    "rows": [3750, 7500, 15_000, 30_000, 60_000],
    "features": [49, 98, 196, 392, 784],
}


def measure(nodes: int, epochs: int, rows: int, features: int) -> list[float]:
    X, side = np.ascontiguousarray(fashion()[:rows, :: 784 // features]), round(nodes**0.5)
    trainers = peers.somscope, peers.best_fastersom(X, side), peers.xpysom
    return side_by_side(*(partial(train, X, side, epochs) for train in trainers), rounds=1)


def plot() -> None:
    from matplotlib.figure import Figure

    figure = Figure((11, 3.2), layout="constrained")
    for axes, (name, values) in zip(figure.subplots(1, 4), SWEEPS.items(), strict=True):
        seconds = [measure(**BASE | {name: value}) for value in values]
        axes.loglog(values, seconds, "o-", label=["somscope batch", "fastersom", "XPySom"])
        axes.set_xticks(values, [f"{value:,}" for value in values], fontsize=8)
        axes.set_xticks([], minor=True)
        axes.set(xlabel=name, ylim=(0.01, 20))
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("seconds")
    figure.axes[1].legend(fontsize=8)
    usual = ", ".join(f"{value:,} {name}" for name, value in BASE.items())
    figure.suptitle(f"Unless varied: {usual}. {machine()}.", fontsize=10)
    figure.savefig(FIGURE, dpi=100)
    print(f"\nWrote docs/images/{FIGURE.name}")
