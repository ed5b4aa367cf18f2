"""Typed sources: Parquet files, and pandas and polars frames."""

import io
from typing import Any

import numpy as np
import polars as pl

from somscope.errors import InputError
from somscope.tables.files import check_columns, check_size
from somscope.tables.names import unique_names
from somscope.tables.options import Limits
from somscope.tables.records import JOINT, Records, joined


def read_parquet(data: bytes, limits: Limits) -> pl.DataFrame:
    scan = pl.scan_parquet(io.BytesIO(data))
    width = scan.collect_schema().len()
    check_columns(width, limits)
    check_size(scan.select(pl.len()).collect().item() * width * 8, limits)
    # The footer does not tell how far repeated text expands, so measure it as it comes.
    parts, size = [scan.clear().collect()], 0
    for part in scan.collect_batches():
        size += sum(map(_unpacked_size, part))
        check_size(size, limits)
        parts.append(part)
    return plain_frame(pl.concat(parts))


def _unpacked_size(column: pl.Series) -> int:
    """polars holds a repeated text once, but each row's copy counts when it is read or written."""
    if column.dtype == pl.String:
        lengths = column.str.len_bytes()
    elif column.dtype in (pl.Categorical, pl.Enum):
        lengths = column.cat.len_bytes()
    elif column.dtype == pl.Binary:
        lengths = column.bin.size()
    else:
        return int(column.estimated_size())
    return int(lengths.cast(pl.Int64).sum())


def plain_frame(frame: Any) -> pl.DataFrame:
    """A polars frame whose every column can be written as text."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        odd = pl.selectors.nested() | pl.selectors.by_dtype(pl.Binary, pl.Object, pl.Duration)
        return frame.with_columns(
            _as_text(column.to_list()).alias(column.name) for column in frame.select(odd)
        )
    if not (hasattr(frame, "iloc") and hasattr(frame, "columns")):
        raise InputError(
            f"A table cannot be read from a {type(frame).__name__}. "
            "Give a path, or a pandas or polars data frame."
        )
    if any(frame.index.names) or frame.index.dtype.kind != "i":
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        pl.Series(column.to_numpy(), nan_to_null=True)
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
        else _as_text(column.astype(object).where(column.notna(), None).tolist())
        for _, column in frame.items()
    ]
    names = unique_names([str(name) for name in frame.columns])
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _as_text(cells: list[Any]) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def as_records(frame: pl.DataFrame) -> Records:
    """The frame as text, under a header."""
    rows = [frame.columns, *frame.cast(pl.String).fill_null("").iter_rows()]
    return Records.of(pl.Series([joined(row) for row in rows]), JOINT)
