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

    @property
    def dtype(self) -> type[np.floating]:
        """float32 for float32 rows, unless their squares would leave its range."""
        single = self.low.dtype == np.float32 and 1e-9 < (self.magnitude or 1) < 1e15
        return np.float32 if single else np.float64


class Totals(NamedTuple):
    """The weighted sums of each node's rows, in float64."""

    sums: Floats  # (nodes, features)
    counts: Floats  # (nodes, 1), or (nodes, features) where cells are missing

    @classmethod
    def merge(cls, parts: Sequence["Totals"]) -> "Totals":
        sums, counts = parts[0].sums.copy(), max((part.counts for part in parts), key=np.size) * 0
        for part in parts[1:]:
            sums += part.sums
        for part in parts:  # A part with no missing cell has one count for all features.
            counts += part.counts
        return cls(sums, counts)


@dataclass(frozen=True)
class Previous:
    """The rows' last winners, which make the next ones quicker to find."""

    winners: Any  # the handle that `totals` returned
    children: Ints | None = None  # after a subdivision, where each of the old nodes now is
    # With `Lattice.neighbors` here, a shard may climb from those winners instead of searching.
    climb: Ints | None = None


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
        self, nodes: Floats, previous: Previous | None, checkpoint: Checkpoint
    ) -> tuple[Totals, Any]:
        """Sum the rows by winner. Also returns a handle to the winners, for the next `Previous`."""
