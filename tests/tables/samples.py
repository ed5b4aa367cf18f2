"""One small table, and ways to write it."""

import io
import zipfile
from xml.sax.saxutils import escape

import numpy as np

NAMES = ["plot", "length", "mass", "site"]
LENGTH = [37.1, 41.5, 48.8, 57.3, 39.2, 44.6, 52.9, 35.4, 46.7, 50.2, 42.8, 55.5]
MASS = [5029, 5273, 3068, 4721, 3950, 4405, 3612, 5840, 4188, 3377, 4962, 3804]
SITE = ["north", "south", "east"] * 4
ROWS = [[f"p{at:02}", *row] for at, row in enumerate(zip(LENGTH, MASS, SITE, strict=True))]


def lines(rows, separator=",", spell=str):
    return "".join(separator.join(map(spell, row)) + "\n" for row in rows)


HEADER, BODY = lines([NAMES]), lines(ROWS)
CLEAN = HEADER + BODY


def with_column(name, cells):
    """The table with one more column."""
    return lines([[*NAMES, name], *([*row, cell] for row, cell in zip(ROWS, cells, strict=True))])


def assert_clean(table, names=NAMES):
    assert table.names() == names
    np.testing.assert_array_equal(table.numbers(names[1]), LENGTH)
    np.testing.assert_array_equal(table.numbers(names[2]), MASS)
    assert [column.role for column in table.columns] == ["id", "feature", "feature", "label"]


def noticed(table, *words):
    return any(all(word in notice for word in words) for notice in table.notices)


def workbook(sheets):
    """An .xlsx file. A sheet is a list of rows, or the XML of its rows."""

    def cell(value, place):
        if isinstance(value, int | float):
            return f'<c r="{place}"><v>{value}</v></c>'
        if value.startswith("#"):
            return f'<c r="{place}" t="e"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' * bool(value)

    def rows_xml(rows):
        return "".join(
            f'<row r="{r}">{"".join(cell(v, f"{chr(65 + c)}{r}") for c, v in enumerate(row))}</row>'
            for r, row in enumerate(rows, 1)
        )

    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="r{{}}" Type="{schema}/{{}}" Target="{{}}.xml"/>'
    entries = "".join(
        f'<sheet name="{n}" sheetId="{i}" r:id="r{i}"/>' for i, n in enumerate(sheets)
    )
    links = "".join(link.format(i, "worksheet", f"worksheets/{i}") for i in range(len(sheets)))
    root = link.format(0, "officeDocument", "xl/workbook")
    parts = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{schema}"><sheets>{entries}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for at, rows in enumerate(sheets.values()):
        xml = rows if isinstance(rows, str) else rows_xml(rows)
        parts[f"xl/worksheets/{at}.xml"] = f"<worksheet><sheetData>{xml}</sheetData></worksheet>"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def parquet(frame, **options):
    file = io.BytesIO()
    frame.write_parquet(file, **options)
    return file.getvalue()
