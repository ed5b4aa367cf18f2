"""From a workbook's sheet to records."""

import io
import re
import zipfile

import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from somscope.errors import InputError
from somscope.tables.context import Context
from somscope.tables.files import FORMATS, check_columns, check_size, refusing
from somscope.tables.options import Limits
from somscope.tables.records import JOINT, Records, joined
from somscope.tables.wording import listed, quoted

_CELL_BYTES = 32  # what calamine holds for each cell of a sheet's rectangle, filled or not
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d{1,12})""")


def read_sheet(data: bytes, context: Context) -> Records:
    name, limits = context.options.sheet, context.limits
    with refusing(f"The file is not a workbook, or is damaged or password-protected. {FORMATS}"):
        if data.startswith(b"PK"):
            _check_archive(data, limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if name is not None and name not in names:
            raise InputError(f"The workbook has no sheet {quoted(name)}. Use {listed(names, 20)}.")
        sheet = _first_table(book) if name is None else book.get_sheet_by_name(name)
        height, width = (last + 1 for last in sheet.end or (0, 0))
        check_columns(sheet.width, limits)
        check_size(height * width * _CELL_BYTES, limits)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if name is None and len(names) > 1:
        others = [other for other in names if other != sheet.name]
        context.notices.append(f"Read the sheet {quoted(sheet.name)}, and not {listed(others)}.")
    text = pl.Series([joined(map(_text, row)) for row in rows], dtype=pl.String)
    context.sheets = names
    context.resolve(sheet=sheet.name, separator=None)
    if any(isinstance(cell, float) and cell % 1 for row in rows for cell in row):
        context.resolve(
            decimal="."
        )  # That is how `_text` wrote the cells that are typed as numbers.
    return Records.of(text, JOINT)


def _check_archive(data: bytes, limits: Limits) -> None:
    """Measure what the parts unpack to, and the rectangle that their cells span."""
    size = 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), limits)
        for part in archive.infolist():
            height, width, tail = 0, 0, b""
            with archive.open(part) as file:
                while chunk := file.read(2**22):
                    size += len(chunk)
                    found = _REFERENCE.findall(tail + chunk)
                    height = max([height, *map(int, {row for _, row in found})])
                    width = max([width, *map(_column_number, {column for column, _ in found})])
                    tail = chunk[-64:]
            check_size(max(size, height * width * _CELL_BYTES), limits)


def _column_number(letters: bytes) -> int:
    return sum((char - 64) * 26**place for place, char in enumerate(letters[:8].upper()[::-1]))


def _first_table(book: CalamineWorkbook) -> CalamineSheet:
    """The first visible sheet with numbers in two rows and columns; a cover sheet has none."""
    shown = [
        sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
    ]
    for name in shown:
        sheet = book.get_sheet_by_name(name)
        counts = [
            sum(type(cell) in (int, float) for cell in row) for row in sheet.to_python(nrows=200)
        ]
        if sum(count >= 2 for count in counts) >= 2:
            return sheet
    return max(map(book.get_sheet_by_name, shown), key=lambda sheet: sheet.height * sheet.width)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell)
