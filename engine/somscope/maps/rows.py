"""Finding, sorting and showing a placed table's rows."""

import numpy as np
import polars as pl

from somscope.analysis.results import Row
from somscope.arrays import Ints
from somscope.maps.placed import PlacedTable
from somscope.tables import Table

_MOST_COLUMNS = 200


def matching(placed: PlacedTable, rows: Ints, text: str) -> Ints:
    """The rows whose id holds the text, in any case. Those whose id is the text come first."""
    text = text.strip().lower()
    ids = _ids(placed, rows).str.to_lowercase()
    found = ids.str.contains(text, literal=True).arg_true()
    return rows.take(found.gather((ids.gather(found) != text).arg_sort()).to_numpy())


def ordered(placed: PlacedTable, rows: Ints, column: str, descending: bool, clusters: Ints) -> Ints:
    """The rows sorted by a column of the table or of the map, with missing cells last."""
    winner, distance, score = placed.placement
    if column in ("som_distance", "som_score"):
        keys = pl.Series((score if column == "som_score" else distance)[rows], nan_to_null=True)
    elif column == "som_cluster":
        keys = pl.Series(np.append(clusters, np.nan)[winner[rows]], nan_to_null=True)
    elif placed.table.column(column).kind == "number":
        keys = pl.Series(placed.table.numbers(column)[rows], nan_to_null=True)
    else:
        keys = _text(placed.table, column, rows).str.to_lowercase().replace("", None)
    return rows.take(keys.arg_sort(descending=descending, nulls_last=True).to_numpy())


def shown_columns(table: Table) -> list[str]:
    """Every column; of a very wide table, the ids and labels and then the first features."""
    names = table.names()
    if len(names) <= _MOST_COLUMNS:
        return names
    return [*table.names("id"), *table.names("label"), *table.names("feature")][:_MOST_COLUMNS]


def describe(placed: PlacedTable, rows: Ints, clusters: Ints) -> list[Row]:
    winner, distance, score = (values[rows].tolist() for values in placed.placement)
    cells = placed.table.cells(rows, shown_columns(placed.table))
    lines = zip(*(_as_text(column).to_list() for column in cells), strict=True)
    return [
        Row(
            index=rows[i],
            id=name,
            node=node if node >= 0 else None,
            cluster=clusters[node] if node >= 0 else None,
            distance=distance[i] if node >= 0 else None,
            score=score[i] if node >= 0 else None,
            outlier=score[i] > 1,
            cells=list(line),
        )
        for i, (node, name, line) in enumerate(zip(winner, _ids(placed, rows), lines, strict=True))
    ]


def _ids(placed: PlacedTable, rows: Ints) -> pl.Series:
    numbers = pl.Series(rows + 1).cast(pl.String)
    if placed.id_column is None:
        return numbers
    ids = _text(placed.table, placed.id_column, rows)
    return ids.zip_with(ids.is_not_null(), numbers)


def _text(table: Table, column: str, rows: Ints) -> pl.Series:
    return _as_text(table.cells(rows, [column]).to_series())


def _as_text(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String)
