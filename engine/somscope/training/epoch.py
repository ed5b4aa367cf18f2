"""What a training algorithm is given, and what it yields."""

from dataclasses import dataclass

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.shard import Checkpoint, Shard, Survey
from somscope.lattice import Lattice
from somscope.settings import Settings


@dataclass(frozen=True)
class Epoch:
    """The map after one pass of training."""

    weights: Floats  # (rows, cols, features)
    lattice: Lattice
    level: int  # subdivisions so far
    sigma: float | None  # None for log2, which has no neighborhood
    number: int  # from 1 to `total`, over all levels
    total: int


@dataclass(frozen=True)
class Job:
    shard: Shard
    survey: Survey
    sample_weight: Floats | None
    settings: Settings  # with every option resolved
    lattice: Lattice  # the final one
    rng: np.random.Generator
    checkpoint: Checkpoint


def draw_rows(
    count: int, available: int, sample_weight: Floats | None, rng: np.random.Generator
) -> Ints:
    """Up to `count` distinct rows that have weight, in ascending order."""
    if sample_weight is not None:
        eligible = np.flatnonzero(sample_weight)
        return eligible[draw_rows(count, len(eligible), None, rng)]
    if count >= available:
        return np.arange(available)
    return np.sort(rng.choice(available, count, replace=False, shuffle=False))
