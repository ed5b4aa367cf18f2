"""Assign a file's rows and write them out, a piece at a time if the file is large."""

import tempfile
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from somscope.maps.atomic import write_atomically
from somscope.maps.exports import write_rows
from somscope.maps.map import Map
from somscope.maps.pieces import Pieces
from somscope.tables import ReadOptions, Source, write_csv

_MOST_NOTICES = 10  # Each piece has its own, with its own counts.


class Assigned(NamedTuple):
    notices: list[str]
    rows: int
    outliers: int


def assign_to_file(
    trained: Map, source: Source, output: str | PathLike[str], reading: ReadOptions | None = None
) -> Assigned:
    """Write `Map.assign`'s rows whole or not at all: as .parquet by that suffix, else as CSV."""
    pieces, found = Pieces.of(source), []

    def frames() -> Iterable[pl.DataFrame]:
        for part in (piece.read() for piece in pieces.all) if pieces else [source]:
            table = trained.preparation.read(part, reading)
            rows = trained.assign(table)
            found.append(Assigned(table.notices, table.rows, int(rows["som_outlier"].sum())))
            yield rows

    parquet = Path(output).suffix.lower() == ".parquet"
    with write_atomically(output) as file:
        if not pieces:
            (rows,) = frames()
            write_rows(rows, file, "parquet" if parquet else "csv")
        elif parquet:
            _write_parquet(frames(), file)
        else:
            for index, rows in enumerate(frames()):
                write_csv(rows, file, header=not index)
    notices = list(dict.fromkeys(notice for part in found for notice in part.notices))
    total, outliers = sum(part.rows for part in found), sum(part.outliers for part in found)
    return Assigned(notices[: _MOST_NOTICES if pieces else None], total, outliers)


def _write_parquet(frames: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    """polars cannot append to a Parquet file, but it streams many files into one."""
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for index, rows in enumerate(frames):
            paths.append(Path(folder, f"{index}.arrow"))
            rows.write_ipc(paths[-1], compression="lz4")
        pl.scan_ipc(paths).sink_parquet(file)
