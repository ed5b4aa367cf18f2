"""Every kind of source, and the limits on their size."""

import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from somscope import InputError
from somscope.tables import ColumnChoice, Limits, ReadOptions, Table, read_table
from tests.tables.samples import (
    CLEAN,
    LENGTH,
    MASS,
    NAMES,
    ROWS,
    assert_clean,
    noticed,
    parquet,
    workbook,
)

FRAME = pl.DataFrame(ROWS, schema=NAMES, orient="row")
FILES = {
    "text": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "workbook": workbook({"Data": [NAMES, *ROWS]}),
    "parquet": parquet(FRAME),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_the_content_tells_the_format(read, content):
    assert_clean(read(content))


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_a_saved_table_opens_the_same(read, content, tmp_path):
    table = read(content).with_choices({"mass": ColumnChoice(weight=2)})
    table.save(tmp_path / "table")
    opened = Table.open(tmp_path / "table")
    assert_clean(opened)
    assert opened.summary() == table.summary()
    assert opened.cells([7, 2]).equals(table.cells()[[7, 2]])
    assert opened.cells([]).shape == (0, 4)
    assert opened.preview(1, 3) == [["p00", "37.1", "5029"]]


def test_data_frames():
    assert_clean(read_table(FRAME))
    assert_clean(read_table(FRAME.cast(pl.String)))
    assert_clean(read_table(pd.DataFrame(ROWS, columns=NAMES)))
    assert_clean(read_table(pd.DataFrame(ROWS, columns=NAMES).set_index("plot")))
    assert read_table(FRAME).cells().equals(FRAME)


def test_a_frame_is_left_untouched_and_its_odd_types_are_read():
    frame = pd.DataFrame(
        {
            "x": [1.5, np.inf, 3.0, 4.0],
            "count": pd.array([1, None, 5, 2], "Int64"),
            "flag": [True, False, True, True],
            "day": pd.date_range("2024-01-01", periods=4),
            7: [[1], {}, None, b"x"],
        }
    )
    before = frame.copy()
    table = read_table(frame)
    assert frame.equals(before)
    assert [(column.kind, column.missing) for column in table.columns] == [
        ("number", 1),
        ("number", 1),
        ("category", 0),
        ("date", 0),
        ("text", 1),
    ]


def test_a_frame_can_be_transposed():
    frame = FRAME.select("plot", "length").transpose(include_header=True, column_names="plot")
    table = read_table(frame, ReadOptions(transpose=True))
    np.testing.assert_array_equal(table.numbers("length"), LENGTH)


@pytest.mark.parametrize(
    ("encoding", "name", "site"),
    [
        ("cp1252", "Länge", "Süd, Größe unverändert"),
        ("cp1251", "Длина", "северный участок"),
        ("shift_jis", "調査した植物の長さ", "北の山にある調査地です"),
    ],
)
def test_encodings(read, encoding, name, site):
    content = CLEAN.replace("length", name).replace("north", f'"{site}"').encode(encoding)
    table = read(content)
    assert (table.names()[1], table.cells([0])["site"].item()) == (name, site)
    assert noticed(table, "set the encoding")
    assert read(content, encoding="latin-1").names()[1] == name.encode(encoding).decode("latin-1")


def test_the_first_accent_may_come_late(read):
    table = read("x,name\n" + "1.5,plain\n" * 40_000 + "2.5,Zoë\n")
    assert table.labels("name")[1] == ["Zoë", "plain"]


def test_sheets(read):
    sheets = {"Cover": [["Survey"], ["Year", 2024]], "Data": [["Title"], [], NAMES, *ROWS]}
    content = workbook(sheets | {"Old": [["a", "b"], [1.234, "#DIV/0!"], [2.345, "4,5"]]})
    table = read(content)
    assert_clean(table)
    assert (table.sheets, table.options.header_row) == (["Cover", "Data", "Old"], 3)
    assert noticed(table, '"Data"', '"Old"')
    old = read(content, sheet="Old")
    assert (old.column("a").max, old.column("b").mean) == (2.345, 4.5)
    with pytest.raises(InputError, match=r'no sheet "New".*"Old"'):
        read(content, sheet="New")


def test_som_pak(read):
    table = read("2\n#n length mass\n# spring\n37.1 x far north\n41.5 5273\n48.8 3068 7\n")
    assert table.names("feature") == ["length", "mass"]
    np.testing.assert_array_equal(table.numbers("mass"), [np.nan, 5273, 3068])
    assert table.labels("label")[1] == ["7", "far north"]
    assert read("2 hexa 1 2 bubble\n1.5 2\n3 4.5\n").names() == ["column_1", "column_2"]


def test_esom(read):
    rows = "".join(f"{at * 7}\t{LENGTH[at]}\t{MASS[at]}\t{at % 5}\n" for at in range(12))
    table = read("# note\n% 12\n% 4\n% 9\t1\t1\t0\n% Name\tbill length\tmass\tspare\n" + rows)
    assert [column.role for column in table.columns] == ["id", "feature", "feature", "ignored"]
    np.testing.assert_array_equal(table.numbers("bill length"), LENGTH)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (np.random.default_rng(0).bytes(4000), {}, "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), {}, "binary"),
        (b"%PDF-1.4\n1 0 obj\n<< /Length 5 >>\n", {}, "PDF"),
        (b'[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', {}, "JSON"),
        (b"<html>\n<table><tr><td>1</td></tr></table>\n</html>", {}, "HTML"),
        (bytes(100), {}, "binary"),
        (FILES["gzip"][:-20], {}, "gzip file is damaged"),
        (FILES["workbook"][:-40], {}, "damaged"),
        (FILES["parquet"][:-20], {}, "Parquet file is damaged"),
        (workbook({"Blank": []}), {}, "empty"),
        (parquet(FRAME.clear()), {}, "empty"),
        (CLEAN, {"encoding": "klingon"}, "encoding cannot be"),
        (CLEAN, {"encoding": "zlib"}, "encoding cannot be"),
        (CLEAN.replace("p03", "é").encode("cp1252"), {"encoding": "utf-8"}, "Line 5"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_unreadable_files_are_refused_with_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_sources_that_are_no_table(tmp_path):
    for source, message in ((tmp_path, "Cannot read"), ("none.csv", "No such"), ([1], "list")):
        with pytest.raises(InputError, match=message):
            read_table(source)


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_limits(read, content):
    assert_clean(read(content, Limits(columns=4, unpacked_bytes=10_000)))
    with pytest.raises(InputError, match="limit of 3"):
        read(content, Limits(columns=3))
    with pytest.raises(InputError, match="limit of 200 bytes"):
        read(content, Limits(unpacked_bytes=200))


REFUSE = """
import resource, sys
from somscope import InputError
from somscope.tables import Limits, read_table
for path in sys.argv[1:]:
    try:
        read_table(path, limits=Limits(unpacked_bytes=20_000_000))
    except InputError as error:
        print(error)
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_small_files_that_unpack_to_gigabytes_are_refused_without_being_held(write):
    corners = '<row r="1"><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'
    bombs = [
        gzip.compress(b"1,2\n" * 2**20) * 500,
        workbook({"Corners": corners}),
        workbook(
            {
                "Unnumbered": f"<row>{'<c><v>1</v></c>' * 9000}</row>"
                + "<row><c><v>1</v></c></row>" * 9000
            }
        ),
        workbook({"Long": "<row>" + " " * 21_000_000 + "</row>"}),
        parquet(pl.select(x=pl.repeat(1, 3 * 10**6))),
        parquet(pl.select(x=pl.repeat("x" * 20_000, 10**5, dtype=pl.Categorical))),
        parquet(pl.select(x=pl.repeat("x" * 20_000, 10**5))),
        "x" + "," * 100_000 + "y\n" + "1\n" * 100_000,
    ]
    command = [sys.executable, "-c", REFUSE, *map(write, bombs)]
    *messages, peak_kb, decoder_kb = subprocess.check_output(command, text=True).splitlines()
    assert [("limit of 20,000,000 bytes" in line) for line in messages] == [True] * len(bombs)
    assert max(int(peak_kb), int(decoder_kb)) < 600_000
