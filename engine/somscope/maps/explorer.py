"""A map joined with a table, its training rows or new ones: all that the explorer page asks."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl

from somscope.analysis import quality
from somscope.analysis.frames import on_lattice
from somscope.analysis.histograms import histogram
from somscope.analysis.results import (
    Clustering,
    LabelPlane,
    Outlier,
    Outliers,
    Overview,
    Reason,
    RowPage,
    Selection,
)
from somscope.analysis.space import strongest
from somscope.arrays import Floats, Ints
from somscope.compute.cpu.threads import spread
from somscope.errors import InputError
from somscope.maps import exports, rows
from somscope.maps.atomic import write_atomically
from somscope.maps.placed import PlacedTable, Placement
from somscope.tables import ColumnChoice, Table

if TYPE_CHECKING:
    from somscope.maps.map import Map

_MOST_REASONS = 3
_LEAST_REASON = 0.25  # of the first reason's share


@dataclass(frozen=True)
class Explorer:
    """Wherever a method takes `nodes`, None stands for all rows, those with no node included."""

    map: "Map"
    placed: PlacedTable

    @classmethod
    def of(cls, trained: "Map", table: Table, placement: Placement) -> Self:
        """The map's label is a label in this table too, whatever role its values suggest."""
        if (label := trained.record.label) is not None and label in table.names():
            table = table.with_choices({label: ColumnChoice(role="label")})
        return cls(trained, PlacedTable(table, trained.preparation, trained.lattice, placement))

    @classmethod
    def open(cls, trained: "Map", table: Table, path: str | os.PathLike[str]) -> Self:
        """Join a map and a table through the places that `save` stored."""
        with np.load(path) as file:
            explorer = cls.of(trained, table, Placement._make(file[n] for n in Placement._fields))
            explorer.placed.read(file)
        if len(explorer.placed.placement.winner) != table.rows:
            raise InputError("The stored places are another table's. Assign this table again.")
        return explorer

    def save(self, path: str | os.PathLike[str]) -> None:
        with write_atomically(path) as file:
            self.placed.write(file)

    def overview(self) -> Overview:
        table, hits, lattice = self.placed.table, self.placed.hits, self.map.lattice
        winner, distance, _ = placement = self.placed.placement
        errors = np.bincount(winner + 1, distance, lattice.size + 1)[1:]
        return Overview(
            samples=table.rows,
            unplaced=table.rows - hits.sum(),
            quantization_error=errors.sum() / hits.sum() if hits.any() else None,
            hits=on_lattice(hits, lattice),
            mean_error=on_lattice(errors / np.where(hits, hits, np.nan), lattice),
            outliers=on_lattice(quality.hits(winner[placement.outlier], lattice), lattice),
            id_column=self.placed.id_column,
            label_columns=table.names("label"),
            notices=list(table.notices),
        )

    def label_plane(self, column: str) -> LabelPlane:
        counts = self.placed.label(column)
        majority, purity = (on_lattice(values, self.map.lattice) for values in counts.majority())
        return LabelPlane(column=column, values=counts.values, majority=majority, purity=purity)

    def clusters(self, k: int | None = None) -> Clustering:
        return self.map.clusters(k, self.placed.profiler)

    def selection(self, nodes: Sequence[int], features: Sequence[str] | None = None) -> Selection:
        """The profile of some nodes' rows, with histograms of its traits or of given features."""
        profile = self.map.profile(nodes, self.placed.profiler)
        if features is None:
            features = [trait.feature for trait in profile.traits]
        chosen, winner = self.map.select(nodes), self.placed.placement.winner
        selected, rest = (np.append(side, False)[winner] for side in (chosen, ~chosen))
        names, values = self.map.feature_names, self.placed.values
        histograms = spread(
            lambda j: histogram(names[j], values[j], selected, rest),
            self.map.find_features(features),
        )
        return Selection(**dict(profile), histograms=histograms)

    def rows(
        self,
        nodes: Sequence[int] | None = None,
        *,
        search: str | None = None,
        sort: str | None = None,
        descending: bool = False,
        outliers_only: bool = False,
        offset: int = 0,
        limit: int = 50,
        k: int | None = None,
    ) -> RowPage:
        """A page of rows. `sort` is a column, `som_cluster`, `som_distance` or `som_score`."""
        _check_page(offset, limit)
        found, clusters = self._rows_of(nodes), self.map.node_clusters(k)
        if outliers_only:
            found = found[self.placed.placement.outlier[found]]
        if search:
            found = rows.matching(self.placed, found, search)
        if sort is not None:
            found = rows.ordered(self.placed, found, sort, descending, clusters)
        return RowPage(
            total=len(found),
            offset=offset,
            columns=rows.shown_columns(self.placed.table),
            rows=rows.describe(self.placed, found[offset : offset + limit], clusters),
        )

    def outliers(
        self, nodes: Sequence[int] | None = None, *, limit: int = 20, k: int | None = None
    ) -> Outliers:
        _check_page(0, limit)
        placement, found = self.placed.placement, self._rows_of(nodes)
        found = found[placement.winner[found] >= 0]
        oddest = found[strongest(placement.score[found], limit)]
        described = rows.describe(self.placed, oddest, self.map.node_clusters(k))
        flagged = int(placement.outlier[found].sum())
        return Outliers(
            flagged=flagged,
            share=flagged / max(len(found), 1),
            training_share=self.map.record.outlier_share,
            columns=rows.shown_columns(self.placed.table),
            rows=[
                Outlier(**dict(row), reasons=reasons, explanation=_explain(reasons))
                for row, reasons in zip(described, self._reasons(oddest), strict=True)
            ],
        )

    def assigned(self, nodes: Sequence[int] | None = None, k: int | None = None) -> pl.DataFrame:
        """The original cells, with the `som_*` columns."""
        found = slice(None) if nodes is None else self._rows_of(nodes)
        placement = Placement._make(values[found] for values in self.placed.placement)
        return exports.assigned(self.map, self.placed.table.cells(found), placement, k)

    def _rows_of(self, nodes: Sequence[int] | None) -> Ints:
        if nodes is None:
            return np.arange(self.placed.table.rows)
        chosen = np.append(self.map.select(nodes), False)
        return np.flatnonzero(chosen[self.placed.placement.winner])

    def _reasons(self, found: Ints) -> list[list[Reason]]:
        if not len(found):
            return []
        preparation, names = self.map.preparation, self.map.feature_names
        values: Floats = np.column_stack([column[found] for column in self.placed.values])
        samples = preparation.scale(values).astype(np.float32)
        expected, shares = self.map.surroundings.expect(samples)
        expected = preparation.invert(expected)
        return [
            [
                Reason(
                    feature=names[j], value=values[i, j], expected=expected[i, j], share=share[j]
                )
                for j in strongest(share, _MOST_REASONS)
                if share[j] > _LEAST_REASON * share.max()
            ]
            for i, share in enumerate(shares)
        ]


def _check_page(offset: int, limit: int) -> None:
    if offset < 0 or limit < 0:
        raise InputError("offset and limit cannot be negative. Use 0 or more.")


def _explain(reasons: list[Reason]) -> str:
    parts = (
        f"{reason.feature} is {_number(reason.value, 6)}, "
        f"expected about {_number(reason.expected, 3)}"
        for reason in reasons
    )
    return "; ".join(parts) or "no feature stands out"


def _number(value: float, digits: int) -> str:
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"
