"""Whether there is a usable CUDA card."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from somscope.compute.gpu.shard import ArrayShard
from somscope.errors import InputError


@cache
def fault() -> str | None:
    """Why no card can be used, or None once one has found known winners."""
    try:
        cupy = import_module("cupy")
    except ImportError:
        return "CuPy is not installed. Install somscope's extra cuda12 or cuda13 to suit the driver"
    try:
        rows = np.eye(3, dtype=np.float32)
        totals, _ = ArrayShard(rows, "euclidean", None, cupy).totals(rows, None, lambda: None)
    except Exception as error:  # CuPy has a class of its own for each library that can fail.
        return f"CuPy cannot use a card ({error}). Check the driver with nvidia-smi"
    return None if np.array_equal(totals.sums, rows) else "The card gave wrong sums. Update CuPy"


def require() -> Any:
    """The CuPy module, on a card that works."""
    if cause := fault():
        raise InputError(f"device cannot be cuda: {cause}, or use the cpu.")
    return import_module("cupy")


def holds(samples: Any) -> bool:
    return type(samples).__module__.partition(".")[0] == "cupy"
