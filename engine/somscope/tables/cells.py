"""A table's original cells, as records of text or as a typed frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from somscope.arrays import Floats, Ints
from somscope.tables.blocks import over_blocks
from somscope.tables.numbers import Parsed, is_ascii, parse_cells
from somscope.tables.records import Records

Rows = slice | Ints


@dataclass(frozen=True)
class TextCells:
    records: Records  # all equally wide

    def pick(self, rows: Rows, columns: Sequence[int]) -> pl.DataFrame:
        return self.records[rows].pick(columns)

    def parse(self, missing: list[str] | None, marks: bool) -> Parsed:
        """Every cell as a number, in arrays of shape (columns, rows)."""
        records, width = self.records, int(self.records.widths[0])
        whole = Parsed.of_shape(width, len(records))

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

    def pick(self, rows: Rows, columns: Sequence[int]) -> pl.DataFrame:
        return self.frame[rows, list(columns)]

    def parse(self, missing: list[str] | None, marks: bool, into: Parsed | None = None) -> Parsed:
        whole = into or Parsed.of_shape(self.frame.width, self.frame.height)
        columns = self.frame.get_columns()
        typed = [column.dtype.is_numeric() for column in columns]

        def fill(block: slice) -> None:
            worded = [at for at in range(block.start, block.stop) if not typed[at]]
            for at in range(block.start, block.stop):
                whole.values[at] = _floats(columns[at]) if typed[at] else 0
            part = Parsed.of_numbers(whole.values[block])
            whole.flags[block] = part.flags
            whole.markers.update(part.markers)
            if worded:
                part = parse_cells(text_of(self, slice(None), worded), missing, marks)
                whole.values[worded] = part.values.reshape(len(worded), -1)
                whole.flags[worded] = part.flags.reshape(len(worded), -1)
                whole.markers.update(part.markers)

        over_blocks(fill, self.frame.width, self.frame.height)
        return whole


Cells = TextCells | FrameCells


def _floats(column: pl.Series) -> Floats:
    return (column if column.dtype == pl.Float64 else column.cast(pl.Float64)).to_numpy()


def text_of(cells: Cells, rows: Rows, columns: Sequence[int]) -> pl.Series:
    """Cells as text, column after column, so that one query serves any number of columns."""
    picked = cells.pick(rows, columns).get_columns()
    text = [column if column.dtype == pl.String else column.cast(pl.String) for column in picked]
    return pl.concat(text, rechunk=len(text) > 100).fill_null("")


def as_labels(text: pl.Series) -> pl.Series:
    """One spelling for cells that look alike."""
    text = text.str.strip_chars()
    if is_ascii(text):
        return text
    return text.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)


def pack(cells: Cells) -> memoryview:
    """The cells as Arrow data. Only records have a one-letter column name: their joint."""
    if isinstance(cells, FrameCells):
        frame = cells.frame.rename(lambda name: f"column {name}")
    else:
        frame = cells.records.text.to_frame(cells.records.joint)
    return frame.write_ipc(None).getbuffer()


def unpack(packed: bytes, width: int) -> Cells:
    frame = pl.read_ipc(packed)
    if len(frame.columns[0]) > 1:
        return FrameCells(frame)
    lines, widths = np.arange(frame.height), np.full(frame.height, width)
    return TextCells(Records(frame.to_series(), frame.columns[0], lines, widths))
