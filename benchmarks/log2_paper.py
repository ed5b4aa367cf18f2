"""Repeat Table 1 of Kusumoto and Takefuji: python -m benchmarks.log2_paper TABLE.csv

The table holds the CNS tumor samples: a column `group`, and a numeric column for each gene.
"""

import sys
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sklearn.preprocessing import scale

from benchmarks.timing import print_table, side_by_side
from somscope import SOM
from somscope.analysis.quality import label_clusters

SEEDS = 100
# algorithm, side, first and last learning rate, the paper's mean
TABLE_1 = [
    ("online", 17, 0.01, None, 7.13),
    ("online", 17, 0.005, None, 7.43),
    ("online", 17, 0.001, None, 7.93),
    ("online", 9, 0.01, None, 6.77),
    ("online", 9, 0.005, None, 7.03),
    ("online", 9, 0.001, None, 7.54),
    ("online", 17, 0.03, 0.003, 6.88),
    ("online", 17, 0.01, 0.001, 7.02),
    ("online", 9, 0.03, 0.003, 6.80),
    ("online", 9, 0.01, 0.001, 7.10),
    ("log2", 17, 0.01, None, 6.14),
    ("log2", 17, 0.005, None, 6.37),
    ("log2", 17, 0.001, None, 6.44),
    ("log2", 9, 0.01, None, 6.07),
    ("log2", 9, 0.005, None, 6.62),
    ("log2", 9, 0.001, None, 6.52),
]


def model(algorithm: Any, side: int, rate: float, last_rate: float | None, seed: int = 0) -> SOM:
    som = SOM(algorithm, side, side, "rectangular", steps=10_000, init="random", random_state=seed)
    som.set_params(learning_rate=rate, learning_rate_end=last_rate, decay="linear")
    if algorithm == "online":
        widest = 2 * (side - 1)
        last = 1 if last_rate else widest
        som.set_params(neighborhood="reciprocal", sigma_start=widest, sigma_end=last)
    return som


def main(path: str) -> None:
    table = pl.read_csv(path)
    X = np.ascontiguousarray(scale(table.select(pl.selectors.numeric()).to_numpy()), np.float32)
    labels = np.unique(table["group"].to_numpy(), return_inverse=True)[1]

    def row(algorithm: str, side: int, rate: float, last: float | None, paper: float) -> list[str]:
        maps = (model(algorithm, side, rate, last, seed).fit(X) for seed in range(SEEDS))
        counts = [label_clusters(som.labels_, labels, som.lattice_) for som in maps]
        rates = f"{rate} to {last}" if last else str(rate)
        ours = f"{np.mean(counts):.2f} ± {np.std(counts) / SEEDS**0.5:.2f}"
        return [algorithm, f"{side}×{side}", rates, f"{paper:.2f}", ours]

    head = ["algorithm", "map", "learning rate", "paper", "somscope"]
    print_table(head, (row(*case) for case in TABLE_1))
    fits = (partial(model(name, 17, 0.01, None).fit, X) for name in ("online", "log2"))
    online, log2 = side_by_side(*fits, rounds=15)
    print(f"\nAt 17×17, online takes {online * 1e3:.1f} ms and log2 {log2 * 1e3:.1f} ms.")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
