"""A shard: all that batch training and prediction ask of a set of rows, wherever they live."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from somscope.arrays import Floats, Ints

ANGULAR = ("cosine", "correlation")

# Called between chunks of rows. It raises `Stopped` to abandon the pass.
Checkpoint = Callable[[], None]


def carry_on() -> None:
    """The checkpoint of a pass that cannot be stopped."""


class Nearest(NamedTuple):
    """For each row. One with no present feature, or no direction under cosine, has -1 and NaN."""

    winner: Ints
    distance: Floats
    second: Ints  # empty unless it was asked for


class Survey(NamedTuple):
    """Each feature's range, which is (inf, -inf) where it has no present cell."""

    low: Floats
    high: Floats
    masked: bool  # whether any cell is missing

    @classmethod
    def merge(cls, parts: Sequence["Survey"]) -> "Survey":
        low, high, masked = zip(*parts, strict=True)
        return cls(np.min(low, axis=0), np.max(high, axis=0), any(masked))

    @property
    def magnitude(self) -> float:
        """The largest size of any cell."""
        return float(max(-self.low.min(), self.high.max(), 0))


class Totals(NamedTuple):
    """The weighted sums of each node's rows, in float64."""

    sums: Floats  # (nodes, features)
    counts: Floats  # (nodes, 1), or (nodes, features) where cells are missing

    @classmethod
    def merge(cls, parts: Sequence["Totals"]) -> "Totals":
        sums, counts = zip(*parts, strict=True)
        return cls(sum(sums[1:], sums[0]), sum(counts[1:], counts[0]))


@dataclass(frozen=True)
class Climb:
    """Leave to look for winners only near the previous ones. A shard may search fully instead."""

    winners: Any  # the handle that `totals` last returned
    neighbors: Ints  # see `Lattice.neighbors`
    children: Ints | None = None  # after a subdivision, where each previous winner now is


class Shard(Protocol):
    """Rows with their metric and sample weights. No call changes what a later one returns."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def device(self) -> str: ...

    def survey(self) -> Survey: ...

    def take(self, rows: Ints) -> Floats:
        """The rows at these ascending indices, in local memory."""

    def nearest(self, nodes: Floats, second: bool = False) -> Nearest:
        """Each row's true nearest node among (nodes, features) weights."""

    def totals(
        self, nodes: Floats, climb: Climb | None, checkpoint: Checkpoint
    ) -> tuple[Totals, Any]:
        """Sum the rows by winner. Also returns a handle to the winners, for the next `Climb`."""
