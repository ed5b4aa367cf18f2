"""The steps from a file or a data frame to a Table."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from somscope.errors import InputError
from somscope.tables import delimited, files, frames
from somscope.tables.body import find_rows, leave_out
from somscope.tables.cells import FrameCells, TextCells
from somscope.tables.columns import build_table
from somscope.tables.context import Context, Known
from somscope.tables.header import find_header
from somscope.tables.names import unique_names
from somscope.tables.options import Limits, ReadOptions
from somscope.tables.records import Records
from somscope.tables.som_formats import as_plain_table
from somscope.tables.table import Table
from somscope.tables.totals import find_totals
from somscope.tables.wording import named
from somscope.tables.workbooks import read_sheet

Source = str | PathLike[str] | pl.DataFrame | Any  # Any: a pandas frame, which is optional

_EMPTY = "The file is empty. Give a table with a row for each thing to map."


def read_table(
    source: Source,
    options: ReadOptions | None = None,
    *,
    limits: Limits | None = None,
    known: dict[str, Known | None] | None = None,
) -> Table:
    """Read a path or a data frame. `known` is what `Preparation.read` tells of trained features."""
    context = Context(options or ReadOptions(), limits or Limits(), known or {})
    if isinstance(source, str | PathLike):
        content = _open(Path(source), context)
    else:
        content = frames.plain_frame(source)
    if isinstance(content, Records):
        return _from_records(content, context)
    if content.is_empty():
        raise InputError(_EMPTY.replace("file", "table", 1))
    files.check_columns(content.width, context.limits)
    if context.options.transpose:
        context.resolve(header_row=1, decimal=".")
        return _from_records(frames.as_records(content), context)
    cells = FrameCells(content)
    parsed = cells.parse(context.options.missing, marks=True)
    return build_table(cells, parsed, unique_names(content.columns), context)


def _open(path: Path, context: Context) -> Records | pl.DataFrame:
    data = files.read_bytes(path, context.limits)
    match files.format_of(data):
        case "parquet":
            return frames.read_parquet(data, context.limits)
        case "workbook":
            return read_sheet(data, context)
    data, encoding = files.to_utf8(data, context.options.encoding, context.notices)
    context.resolve(encoding=encoding)
    lines = delimited.split_lines(data)
    del data
    lines = delimited.take_separator_line(as_plain_table(lines, context), context)
    separator = context.options.separator or delimited.guess_separator(lines)
    context.resolve(separator=separator)
    context.commas_unquoted = separator == "," and lines.str.starts_with('"').sum() < len(lines) / 2
    return delimited.split_cells(lines, separator)


def _from_records(records: Records, context: Context) -> Table:
    records = records.without(~records.matches(r"[^¦\s]"))
    if not len(records):
        raise InputError(_EMPTY)
    files.check_columns(int(records.widths.max()), context.limits)
    header, body = find_header(records, context)
    if context.options.transpose:
        header, body = _transpose(header, body, context)
    header, body = find_rows(header, body, context)

    options = context.options
    commas = body.joint != "," and body.matches("[0-9],[0-9]").any()
    marks = commas or options.decimal == "," or options.separator == ";"
    parsed = TextCells(body).parse(options.missing, bool(marks))
    totals = find_totals(body, parsed.values)
    rows = leave_out(body, totals, "a summary of other rows", context)
    if rows is not body:
        kept = np.flatnonzero(~totals)
        parsed.values, parsed.flags = parsed.values.take(kept, 1), parsed.flags.take(kept, 1)

    names = unique_names(header)
    if repeats := [
        name
        for name, cell in zip(names, header, strict=True)
        if cell and name.startswith(f"{cell}_")
    ]:
        context.notices.append(f"Numbered repeated names, as in {named('column', repeats)}.")
    return build_table(TextCells(rows), parsed, names, context)


def _transpose(
    header: list[str] | None, body: Records, context: Context
) -> tuple[list[str] | None, Records]:
    """The header becomes the first column, and the first column the header if it holds names."""
    header, body = find_rows(header, body, context, turning=True)
    if any(header):
        text = pl.concat([pl.Series(body.text.name, [body.joint.join(header)]), body.text])
        body = Records.of(text, body.joint)
    files.check_columns(len(body), context.limits)
    turned = Context(ReadOptions(), context.limits, context.known)
    context.declared.clear()
    return find_header(body.transposed(), turned)
