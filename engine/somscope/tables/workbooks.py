"""From a workbook's sheet to records."""

import io
import re
import zipfile
from typing import Any

import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from somscope.errors import InputError
from somscope.tables.context import Context
from somscope.tables.files import check_columns, check_size
from somscope.tables.options import Limits
from somscope.tables.records import JOINT, Records, joined
from somscope.tables.wording import listed, quoted

_CELL_BYTES = 32  # what calamine holds for each cell of a sheet's rectangle, filled or not
_ROW = re.compile(rb"<(?:\w+:)?row\b")
_CELL = re.compile(rb"<(?:\w+:)?c\b[^>/]*>")
_REFERENCE = re.compile(
    rb"""\sr=["']([A-Za-z]{0,8})(\d{1,12})[^>/]*>"""
)  # not <c/>, which is empty
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")


def read_sheet(
    data: bytes, name: str | None, limits: Limits
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """One column with each row's cells joined, and the facts that `as_sheet_records` takes."""
    if data.startswith(b"PK"):
        _check_archive(data, limits)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = book.sheet_names
    if name is not None and name not in names:
        raise InputError(f"The workbook has no sheet {quoted(name)}. Use {listed(names, 20)}.")
    sheet = _first_table(book) if name is None else _load(book, name)
    height, width = (last + 1 for last in sheet.end or (0, 0))
    check_columns(sheet.width, limits)
    check_size(height * width * _CELL_BYTES, limits)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    text = pl.Series([joined(map(_text, row)) for row in rows], dtype=pl.String)
    fractions = any(isinstance(cell, float) and cell % 1 for row in rows for cell in row)
    return text.to_frame(), {"name": sheet.name, "names": names, "has_fractions": fractions}


def as_sheet_records(
    frame: pl.DataFrame, context: Context, name: str, names: list[str], has_fractions: bool
) -> Records:
    if context.options.sheet is None and len(names) > 1:
        others = [other for other in names if other != name]
        context.notices.append(f"Read the sheet {quoted(name)}, and not {listed(others)}.")
    context.sheets = names
    context.resolve(sheet=name, separator=None)
    if has_fractions:  # `_text` wrote them with a point.
        context.resolve(decimal=".")
    return Records.of(frame.to_series(), JOINT)


def _check_archive(data: bytes, limits: Limits) -> None:
    """Measure what calamine would hold: each sheet's whole rectangle, and each use of a text."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), limits)
        shared = (name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml"))
        lengths = [len(text) for name in shared for text in archive.read(name).split(b"<si")[1:]]
        for part in archive.infolist():
            rows = _ROW.split(archive.read(part))[1:]
            height, width, text = len(rows), 0, 0
            for row in rows:
                found = _REFERENCE.findall(row)
                height = max(height, max(map(int, {number for _, number in found}), default=0))
                last = max((letters.upper().rjust(8) for letters, _ in found), default=b"")
                width = max(width, _column_number(last.strip()), len(_CELL.findall(row)))
                text += sum(lengths[int(at)] for at in _SHARED_TEXT.findall(row))
            check_size(height * width * _CELL_BYTES + text, limits)


def _column_number(letters: bytes) -> int:
    return sum((char - 64) * 26**place for place, char in enumerate(letters[::-1]))


def _first_table(book: CalamineWorkbook) -> CalamineSheet:
    """The first visible sheet with numbers in two rows and columns; a cover sheet has none."""
    shown = [
        sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = []
    for name in shown:
        sheets.append(_load(book, name))
        rows = sheets[-1].to_python(nrows=200)
        if sum(sum(type(cell) in (int, float) for cell in row) >= 2 for row in rows) >= 2:
            return sheets[-1]
    return max(sheets, key=lambda sheet: sheet.height * sheet.width)


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell)
