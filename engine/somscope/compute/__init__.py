"""Where rows live and winners are found."""

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu.shard import CpuShard
from somscope.compute.shard import Nearest, Shard
from somscope.settings import Metric

__all__ = ["Nearest", "nearest", "open_shard", "warm_up"]


def open_shard(samples: Floats, metric: Metric, weight: Floats | None = None) -> Shard:
    return CpuShard(samples, metric, weight)


def nearest(
    samples: Floats, nodes: Floats, metric: Metric = "euclidean", second: bool = False
) -> Nearest:
    """Each row's true nearest node among (nodes, features) weights, with missing cells masked."""
    return open_shard(samples, metric).nearest(nodes, second)


def warm_up() -> None:
    """Compile, or load from the disk's cache, the kernels that training a table uses."""
    from somscope.som import SOM

    samples = np.random.default_rng(0).random((64, 3), dtype=np.float32)
    SOM(rows=20, cols=20, epochs=2, device="cpu").fit(samples).u_matrix()
    for algorithm in ("log2", "online"):
        SOM(algorithm, epochs=1).fit(samples)
