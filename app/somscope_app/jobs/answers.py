"""In a worker: open a finished map, keep it open, and answer questions about it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

import somscope
from somscope import tables
from somscope.analysis.results import Format

if TYPE_CHECKING:
    from somscope.maps.explorer import Explorer
    from somscope.maps.placed import PlacedTable

RowFormat = Literal["csv", "parquet"]


@dataclass(frozen=True)
class View:
    """A map's file. Stored files never change, so their paths can key a cache."""

    map: Path = field(compare=False)  # Editing clusters gives a new file, but moves no row.


@dataclass(frozen=True)
class Rows(View):
    """A map, and the files of rows placed on it."""

    table: Path
    placement: Path
    columns: tuple[tuple[str, tables.ColumnChoice], ...] = ()


def _load(path: Path) -> "somscope.Map":
    return somscope.load(path, max_bytes=sys.maxsize)  # It was checked when it was stored.


_map = lru_cache(maxsize=4)(_load)
_open_tables: set[Path] = set()


@lru_cache(maxsize=3)
def _placed(rows: Rows) -> "PlacedTable":
    from somscope.maps.explorer import Explorer

    _open_tables.add(rows.table)
    table = tables.Table.open(rows.table).with_choices(dict(rows.columns))
    return Explorer.open(_map(rows.map), table, rows.placement).placed


def _open(view: View) -> "somscope.Map | Explorer":
    from somscope.maps.explorer import Explorer

    return Explorer(_map(view.map), _placed(view)) if isinstance(view, Rows) else _map(view.map)


def close_deleted() -> None:
    """A deleted table keeps its space on the disk for as long as it is mapped into memory."""
    if not all(path.exists() for path in _open_tables):
        _open_tables.clear()
        _placed.cache_clear()


def answer(view: View, question: Callable[[Any], BaseModel]) -> bytes:
    """An answer as JSON, so that a large one costs the server's own process nothing."""
    return question(_open(view)).model_dump_json().encode()


def export_rows(view: View, rows: Callable[[Any], Any], format: RowFormat, target: Path) -> None:
    from somscope.maps.exports import write_rows

    with target.open("wb") as file:
        write_rows(rows(_open(view)), file, format)


def export_map(path: Path, format: Format, target: Path) -> None:
    target.write_bytes(_map(path).export(format))


def edit_clusters(path: Path, k: int | None, names: dict[int, str], draft: Path) -> None:
    """Write `map` again, with a chosen number of clusters and the user's names for them."""
    trained = _load(path)
    if k is not None:
        trained.choose_clusters(k)
    for cluster, name in names.items():
        trained.rename_cluster(cluster, name)
    trained.save(draft / "map")


def place(path: Path, reading: tables.ReadOptions, limits: tables.Limits, draft: Path) -> int:
    """Write `table` and `placement` for the draft's `source`, and return its number of rows."""
    trained = _map(path)
    table = trained.preparation.read(draft / "source", reading, limits=limits)
    trained.explore(table).save(draft / "placement")
    table.save(draft / "table")
    return table.rows
