"""A table whose rows have their places on a map, and the sums by node that follow from them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np

from somscope.analysis import quality
from somscope.analysis.labels import LabelCounts
from somscope.analysis.profiles import Profiler
from somscope.analysis.tally import Tally
from somscope.arrays import Bools, Floats, Ints
from somscope.lattice import Lattice
from somscope.tables import Preparation, Table

_MOST_MIXES = 6


class Placement(NamedTuple):
    """For each row. One with no present feature has -1 and NaN."""

    winner: Ints
    distance: Floats
    score: Floats  # how odd the row is, as a multiple of the outlier threshold

    @classmethod
    def of(cls, winner: Ints, distance: Floats, score: Floats) -> Self:
        """Stored as float32, with no value so large that it would become infinite."""
        return cls(
            winner, *(values.clip(0, 3e38).astype(np.float32) for values in (distance, score))
        )

    @property
    def outlier(self) -> Bools:
        return self.score > 1


def make_profiler(
    tally: Tally, hits: Ints, preparation: Preparation, labels: Sequence[LabelCounts] = ()
) -> Profiler:
    return Profiler(tally, hits, preparation.feature_names, set(preparation.columns), labels)


@dataclass(eq=False)
class PlacedTable:
    table: Table
    preparation: Preparation
    lattice: Lattice
    placement: Placement
    # These two are computed when first needed, unless they are given.
    tally: Tally | None = None
    labels: dict[str, LabelCounts] = field(default_factory=dict)

    @cached_property
    def hits(self) -> Ints:
        return quality.hits(self.placement.winner, self.lattice)

    @cached_property
    def values(self) -> list[Floats]:
        """Each feature, in the file's units."""
        return list(self.preparation.values(self.table))

    @cached_property
    def id_column(self) -> str | None:
        return next(iter(self.table.names("id")), None)

    @cached_property
    def profiler(self) -> Profiler:
        preparation, winner = self.preparation, self.placement.winner
        tally = self.tally or Tally.of_rows(preparation.apply(self.table), self.values, winner)
        labels = [self.label(column) for column in self.table.names("label")[:_MOST_MIXES]]
        return make_profiler(tally, self.hits, preparation, labels)

    def label(self, column: str) -> LabelCounts:
        if column not in self.labels:
            codes, values = self.table.labels(column)
            winner, nodes = self.placement.winner, self.lattice.size
            self.labels[column] = LabelCounts.of_rows(column, codes, values, winner, nodes)
        return self.labels[column]

    def write(self, file: BinaryIO) -> None:
        """Store the places with their sums, so that another process need not pass over the rows."""
        labels = self.profiler.labels
        arrays: dict[str, Any] = self.placement._asdict() | vars(self.profiler.tally)
        arrays |= {f"pairs_{place}": label.pairs for place, label in enumerate(labels)}
        np.savez(file, labels=json.dumps({one.column: one.values for one in labels}), **arrays)

    def read(self, file: Mapping[str, Any]) -> None:
        """Take up the sums that `write` stored."""
        self.tally = Tally(*(file[part.name] for part in fields(Tally)))
        for place, (column, values) in enumerate(json.loads(file["labels"].item()).items()):
            pairs = file[f"pairs_{place}"]
            self.labels[column] = LabelCounts(column, values, pairs, self.lattice.size)
