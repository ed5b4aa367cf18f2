"""The steps from a file or a data frame to a Table."""

from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from somscope.errors import InputError
from somscope.tables import delimited, files, frames, shortcut
from somscope.tables.body import find_rows, leave_out
from somscope.tables.cells import FrameCells, TextCells
from somscope.tables.columns import build_table
from somscope.tables.context import Context, Known
from somscope.tables.decoder import decode
from somscope.tables.header import find_header
from somscope.tables.options import Limits, ReadOptions
from somscope.tables.records import Records
from somscope.tables.som_formats import as_plain_table
from somscope.tables.table import Table
from somscope.tables.totals import find_totals
from somscope.tables.workbooks import as_sheet_records

Source = str | PathLike[str] | pl.DataFrame | Any  # Any: a pandas frame, which is optional

_ADD_ROWS = "Give a table with a row for each thing to map."


def read_table(
    source: Source,
    options: ReadOptions | None = None,
    *,
    limits: Limits | None = None,
    known: dict[str, Known | None] | None = None,
) -> Table:
    """Read a path or a data frame. `known` is what `Preparation.read` tells of trained features."""
    context = Context(options or ReadOptions(), limits or Limits(), known or {})
    if not isinstance(source, str | PathLike):
        return _from_frame(frames.plain_frame(source), context)
    data = files.read_bytes(Path(source), context.limits)
    if (kind := files.format_of(data)) != "text":
        frame, facts = decode(kind, data, context.options.sheet, context.limits)
        if kind == "parquet":
            return _from_frame(frame, context)
        return _from_records(as_sheet_records(frame, context, **facts), context)
    data, encoding = files.to_utf8(data, context.options.encoding, context.notices)
    context.resolve(encoding=encoding)
    if table := _by_shortcut(data, context.copy()):
        return table
    lines = delimited.split_lines(data)
    del data
    return _from_records(_split(lines, context), context)


def _from_frame(frame: pl.DataFrame, context: Context) -> Table:
    if frame.is_empty():
        raise InputError(f"The table is empty. {_ADD_ROWS}")
    files.check_columns(frame.width, context.limits)
    if context.options.transpose:
        context.resolve(header_row=1, decimal=".")
        return _from_records(frames.as_records(frame), context)
    cells = FrameCells(frame)
    parsed = cells.parse(context.options.missing, marks=True)
    return build_table(cells, parsed, frame.columns, context)


def _from_records(records: Records, context: Context) -> Table:
    header, body = _find_table(records, context)
    parsed = TextCells(body).parse(context.options.missing, _has_marks(body, context))
    totals = find_totals(body, parsed.values)
    rows = leave_out(body, totals, "a summary of other rows", context)
    if rows is not body:
        kept = np.flatnonzero(~totals)
        parsed.values, parsed.flags = parsed.values.take(kept, 1), parsed.flags.take(kept, 1)
    return build_table(TextCells(rows), parsed, header, context)


def _by_shortcut(text: bytes, context: Context) -> Table | None:
    if not (ends := shortcut.ends(text)):
        return None
    lines = delimited.split_lines(ends)
    try:
        records = _split(lines, context)
        header, sample = _find_table(records, context)
    except InputError:  # Its line number would be wrong.
        return None
    options, count = context.options, len(sample)
    whole = np.array_equal(sample.lines, np.arange(len(lines) - count, len(lines)) + 1)
    if not whole or (records.widths[-count:] != len(header)).any() or _has_marks(sample, context):
        return None
    if options.separator in (None, " ") or options.transpose or options.missing is not None:
        return None
    files.check_size(len(text) * count // len(ends) * len(header) * 8, context.limits)
    if not (found := shortcut.parse_regular(text, header, sample, options.separator)):
        return None

    rows = found[0].frame.height

    def originals() -> TextCells:
        """Split only when they are asked for, which training does just for a label of numbers."""
        return TextCells(_split(delimited.split_lines(text), context.copy())[-rows:])

    return build_table(*found, header, context, cache(originals))


def _split(lines: pl.Series, context: Context) -> Records:
    lines = delimited.take_separator_line(as_plain_table(lines, context), context)
    separator = context.options.separator or delimited.guess_separator(lines)
    context.resolve(separator=separator)
    context.commas_unquoted = separator == "," and lines.str.starts_with('"').sum() < len(lines) / 2
    return delimited.split_cells(lines, separator)


def _find_table(records: Records, context: Context) -> tuple[list[str], Records]:
    records = records.without(~records.matches(r"[^¦\s]"))
    if not len(records):
        raise InputError(f"The file is empty. {_ADD_ROWS}")
    files.check_columns(int(records.widths.max()), context.limits)
    header, body = find_header(records, context)
    if context.options.transpose:
        header, body = _transpose(header, body, context)
    return find_rows(header, body, context)


def _has_marks(body: Records, context: Context) -> bool:
    """Whether a point might be anything but a decimal mark."""
    commas = body.joint != "," and body.matches("[0-9],[0-9]").any()
    return bool(commas or context.options.decimal == "," or context.options.separator == ";")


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
