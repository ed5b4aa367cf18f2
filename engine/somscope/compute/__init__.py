"""Where rows live and winners are found."""

from typing import Any

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu.shard import CpuShard
from somscope.compute.gpu import card
from somscope.compute.gpu.shard import ArrayShard
from somscope.compute.shard import Nearest, Shard
from somscope.settings import Device, Metric

__all__ = ["Nearest", "is_dask", "nearest", "open_shard", "warm_up"]

# Rows × features × nodes from which `auto` takes a card: about a second of a CPU's training,
# which is what starting CUDA costs.
_WORTH_A_CARD = 10**10


def is_dask(samples: Any) -> bool:
    return hasattr(samples, "to_delayed") and hasattr(samples, "chunks")


def open_shard(
    samples: Any,
    metric: Metric,
    weight: Floats | None = None,
    device: Device = "cpu",
    nodes: int = 0,
) -> Shard:
    """A shard of a NumPy, CuPy or Dask array. `nodes` is the map's size, for `device="auto"`."""
    if is_dask(samples):
        from somscope.compute.distributed import DaskShard

        # A block stands for the whole job when its worker decides whether a card is worth it.
        return DaskShard(samples, metric, weight, device, nodes * samples.numblocks[0])
    if device == "cpu" and card.holds(samples):
        samples = card.require().asnumpy(samples)
    large = device == "auto" and samples.size * nodes >= _WORTH_A_CARD
    if device == "cuda" or card.holds(samples) or (large and not card.fault()):
        return ArrayShard(samples, metric, weight, card.require())
    return CpuShard(samples, metric, weight)


def nearest(
    samples: Floats, nodes: Floats, metric: Metric = "euclidean", second: bool = False
) -> Nearest:
    """Each row's true nearest node among (nodes, features) weights, with missing cells masked."""
    if not len(samples):
        return Nearest(np.empty(0, np.int32), np.empty(0, nodes.dtype), np.empty(0, np.int32))
    return open_shard(samples, metric).nearest(nodes, second)


def warm_up() -> None:
    """Compile, or load from the disk's cache, the kernels that training a table uses."""
    from somscope.som import SOM

    samples = np.random.default_rng(0).random((2048, 3), dtype=np.float32)
    SOM(rows=20, cols=20, epochs=2).fit(samples).u_matrix()
    for algorithm in ("log2", "online"):
        SOM(algorithm, steps=1).fit(samples)
