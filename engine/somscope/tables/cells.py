"""A table's original cells, as records of text or as a typed frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from somscope.arrays import Ints
from somscope.tables.blocks import over_blocks
from somscope.tables.numbers import Parsed, parse_cells
from somscope.tables.records import Records

Rows = slice | Ints


@dataclass(frozen=True)
class TextCells:
    records: Records  # all equally wide

    def text(self, rows: Rows, columns: Sequence[int]) -> pl.Series:
        """The cells as text, column after column."""
        return self.records[rows].pick(columns)

    def series(self, rows: Rows, columns: Sequence[int]) -> list[pl.Series]:
        flat = self.text(rows, columns).replace("", None)
        height = len(flat) // max(1, len(columns))
        return [flat.slice(at * height, height) for at in range(len(columns))]

    def parse(self, missing: list[str] | None, marks: bool) -> Parsed:
        """Every cell as a number, in arrays of shape (columns, rows)."""
        records, width = self.records, int(self.records.widths[0])
        whole = _room(width, len(records))

        def fill(rows: slice) -> None:
            part = parse_cells(records[rows].flat(), missing, marks)
            whole.values[:, rows] = part.values.reshape(-1, width).T
            whole.flags[:, rows] = part.flags.reshape(-1, width).T
            whole.markers.update(part.markers)

        over_blocks(fill, len(records), width)
        return whole


@dataclass(frozen=True)
class FrameCells:
    frame: pl.DataFrame

    def text(self, rows: Rows, columns: Sequence[int]) -> pl.Series:
        return pl.concat([column.cast(pl.String) for column in self.series(rows, columns)])

    def series(self, rows: Rows, columns: Sequence[int]) -> list[pl.Series]:
        return [self.frame.to_series(at)[rows] for at in columns]

    def parse(self, missing: list[str] | None, marks: bool) -> Parsed:
        whole = _room(self.frame.width, self.frame.height)
        columns = self.frame.get_columns()

        def fill(block: slice) -> None:
            at = np.arange(block.start, block.stop)
            typed = np.array([column.dtype.is_numeric() for column in columns[block]])
            parts = []
            if typed.any():
                numbers = pl.concat([columns[one].cast(pl.Float64) for one in at[typed]])
                parts.append((at[typed], Parsed.of_numbers(numbers.to_numpy(writable=True))))
            if not typed.all():
                text = self.text(slice(None), at[~typed].tolist())
                parts.append((at[~typed], parse_cells(text, missing, marks)))
            for where, part in parts:
                whole.values[where] = part.values.reshape(len(where), -1)
                whole.flags[where] = part.flags.reshape(len(where), -1)
                whole.markers.update(part.markers)

        over_blocks(fill, self.frame.width, self.frame.height)
        return whole


Cells = TextCells | FrameCells


def _room(width: int, height: int) -> Parsed:
    return Parsed(np.empty((width, height)), np.empty((width, height), np.uint8))
