"""The one CSV writer, whose text no spreadsheet runs as a formula."""

from os import PathLike
from pathlib import Path
from typing import IO

import polars as pl

from somscope.tables.numbers import CURRENCY

_FORMULA = r"^(?:[\s\x00-\x1f]*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r])"
# A signed number in any spelling, or a lone dash, has nothing to run.
_HARMLESS = (
    rf"^ *[-+](?:-*| ?(?:{CURRENCY} ?)?[.,]?[0-9][0-9.,'’ \u00a0\u202f]*(?:[eE][-+]?[0-9]+)?"
    rf" ?(?:%|{CURRENCY})?) *$"
)


def write_csv(
    frame: pl.DataFrame, target: str | PathLike[str] | IO[bytes], *, header: bool = True
) -> None:
    """Write UTF-8 with `'` before each cell or name that would run. Numbers stay numbers."""
    if isinstance(target, str | PathLike):
        with Path(target).open("wb") as file:
            return write_csv(frame, file, header=header)
    if header:  # Written apart, since a name with its ' may equal another name.
        names = pl.Series(frame.columns, dtype=pl.String).to_frame().select(_safe(pl.all()))
        target.write(
            names.write_csv(include_header=False, line_terminator=",")[:-1].encode() + b"\n"
        )
    text = pl.selectors.string(include_categorical=True) | pl.selectors.enum()
    frame.with_columns(_safe(text.cast(pl.String))).write_csv(target, include_header=False)
    return None


def _safe(text: pl.Expr) -> pl.Expr:
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    return pl.when(runs).then("'" + text).otherwise(text).name.keep()
