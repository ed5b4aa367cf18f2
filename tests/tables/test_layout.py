"""Separators, quotes, headers, and the rows that are no data."""

import json

import numpy as np
import pytest

from somscope import InputError
from tests.tables.samples import (
    BODY,
    CLEAN,
    HEADER,
    LENGTH,
    MASS,
    NAMES,
    ROWS,
    assert_clean,
    lines,
    noticed,
    with_column,
)

TABLE = [NAMES, *ROWS]
TOTALS = f"{sum(LENGTH):.1f},{sum(MASS)}"

SAME = {
    "clean": CLEAN,
    "semicolons": lines(TABLE, ";"),
    "tabs": lines(TABLE, "\t"),
    "bars": lines(TABLE, "|"),
    "spaces": lines(TABLE, " "),
    "aligned": lines(TABLE, "", lambda cell: f"{cell:>10}"),
    "doubled tabs": lines(TABLE, "\t").replace("\tnorth", "\t\tnorth"),
    "space after comma": lines(TABLE, ", "),
    "quoted": lines(TABLE, ",", '"{}"'.format),
    "quoted after a space": lines(TABLE, ", ", '"{}"'.format),
    "windows": CLEAN.replace("\n", "\r\n"),
    "twice converted": CLEAN.replace("\n", "\r\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "no last line end": CLEAN.rstrip(),
    "dos end": CLEAN + "\x1a",
    "padded with nul": CLEAN.replace("p03", "p03\0"),
    "empty rows": "\n" + HEADER + ",,,\n" + BODY.replace("p05", "  \np05") + ",,,\n\n",
    "empty columns": lines([["", *row, "", ""] for row in TABLE]),
    "trailing separator": HEADER + BODY.replace("\n", ",\n"),
    "separator line": "sep=;\n" + lines(TABLE, ";"),
    "header as comment": "# " + CLEAN,
    "header as comment, spaces": "# " + lines(TABLE, " "),
}

NOTICED = {
    "title": ("Field survey\n\n" + CLEAN, "Field survey"),
    "padded title": ("Field survey,,,\nSpring,,,\n,,,\n" + CLEAN, "2 lines"),
    "title with commas": ("Survey, spring, north\n" + CLEAN, "Survey"),
    "title over spaces": ("Survey of all the plots in spring\n" + lines(TABLE, " "), "Survey"),
    "export details": ("Station,12\nRate,0.5\n\n" + CLEAN, "Station"),
    "long preamble": ("key: value\n" * 60 + CLEAN, "60 lines"),
    "comments": ('# by a, b, c and d\n# 5" bore\n' + CLEAN, "2 lines"),
    "group names": (",Size,,Place\n" + CLEAN, "Size"),
    "comment among rows": (CLEAN.replace("p05", "# recalibrated\np05"), "line 7"),
    "units": (HEADER + ",mm,g,\n" + BODY, "line 2"),
    "bracketed units": (HEADER + "[-],[mm],[g],[-]\n" + BODY, "line 2"),
    "joined files": (CLEAN.replace("p05", f"\n{HEADER}p05"), "line 8"),
    "long footnote set apart": (
        lines(TABLE, " ") + "\nAll plots were measured by hand\n",
        "line 15",
    ),
    "rule": (HEADER + "----,------,----,----\n" + BODY, "line 2"),
    "many comments": ("# note\n" * 900 + lines(TABLE, ";"), "900 lines"),
    "repeated header": (CLEAN.replace("p05", HEADER + "p05"), "line 7"),
    "footnote": (CLEAN + "Source: own work,,,\n", "line 14"),
    "footnotes set apart": (CLEAN + "\nProvisional\n* dry year, wet spring\n", "lines 15 and 16"),
    "footnote over spaces": (lines(TABLE, " ") + "Source: our own work in 2024\n", "line 14"),
    "row count": (CLEAN + "(12 rows)\n", "line 14"),
    "total": (CLEAN + f"Total,{TOTALS},\n", "line 14"),
    "total first": (HEADER + f"Total,{TOTALS},\n" + BODY, "line 2"),
    "total with no name": (CLEAN + f",{TOTALS},\n", "line 14"),
    "total in japanese": (CLEAN + f"合計,{TOTALS},\n", "line 14"),
    "total that includes withheld rows": (CLEAN + "TOTAL,600,60000,\n", "line 14"),
    "total and footnote": (CLEAN + f"Total,{TOTALS},\n\nSource: own work\n", "line 14"),
    "mean": (CLEAN + f"Mean,{np.mean(LENGTH):.1f},{np.mean(MASS):.0f},\n", "line 14"),
    "subtotal": (CLEAN.replace("p02", "West total,78.6,10302,\np02"), "line 4"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_ways_of_saving_give_the_same_table_and_no_notice(read, content):
    table = read(content)
    assert_clean(table)
    assert table.notices == []


@pytest.mark.parametrize(("content", "words"), NOTICED.values(), ids=NOTICED)
def test_lines_that_are_no_data_are_left_out_with_a_notice(read, content, words):
    table = read(content)
    assert_clean(table)
    assert noticed(table, words)


@pytest.mark.parametrize(
    "row",
    [
        "Total War,44.0,4100,north",
        "Total,44.0,4100,north",
        "Max,44.0,4100,north",
        "South Sudan,,,",
        "#12,44.0,4100,north",
        "p12,pending,pending,north",
        "p12,unknown,unknown,west",
        "% dry,44.0,4100,north",
        "Giant,900,90000,north",
    ],
)
@pytest.mark.parametrize("first", [True, False])
def test_rows_that_only_look_odd_stay(read, row, first):
    table = read(HEADER + (f"{row}\n{BODY}" if first else f"{BODY}{row}\n"))
    assert (table.names(), table.rows) == (NAMES, 13)


def test_left_out_rows_can_be_kept(read):
    assert read(CLEAN + f"Total,{TOTALS},\nSource: own work,,,\n", keep_rows=True).rows == 14


@pytest.mark.parametrize("above", ["", "Field survey\n", "# made in spring\n"])
def test_no_header(read, above):
    table = read(above + BODY)
    assert_clean(table, ["column_1", "column_2", "column_3", "column_4"])
    assert noticed(table, "no header")


@pytest.mark.parametrize(
    "names",
    [
        ["country", "2019", "2020"],
        ["0", "1", "2"],
        ["400", "402.5", "405", "407.5", "410", "412.5"],
        ["time", "0.5", "2", "10"],
    ],
)
def test_names_that_are_numbers(read, names):
    rows = np.random.default_rng(0).normal(5, 1, (9, len(names))).round(2).tolist()
    assert read(lines([names, *rows])).names() == names


@pytest.mark.parametrize("first", [[1, 2, 3], [1990, 2005, 2011], [1.5, 2.5, 7]])
def test_a_first_row_that_happens_to_rise_is_data(read, first):
    rows = np.random.default_rng(0).integers(0, 5, (9, 3)) + first[0]
    assert read(lines([first, *rows.tolist()])).rows == 10


@pytest.mark.parametrize("name", ["#", "% fat", "# of rooms", "#id"])
def test_a_first_name_that_starts_like_a_comment(read, name):
    assert read(CLEAN.replace("plot", name)).names()[0] == name


def test_sparse_first_rows_are_no_titles(read):
    assert read("1.5,,,\n,2,,\n" + "4,2.5,9,1\n3,7,1,2\n" * 4).rows == 10


def test_a_preamble_as_wide_as_the_table(read):
    table = read("Rate,100\nGain,2\n\n" + lines(row[:2] for row in TABLE))
    assert (table.names(), table.rows) == (NAMES[:2], 12)


def test_a_short_header_that_a_spreadsheet_has_padded_gets_a_notice(read):
    assert noticed(read("length,mass,site,\n" + BODY), "too far left")


def test_the_header_row_and_separator_can_be_set(read):
    assert read(CLEAN, header_row=0).rows == 13
    assert read(CLEAN, header_row=2).names() == ["p00", "37.1", "5029", "north"]
    assert_clean(read(lines(TABLE, "~"), separator="~"))
    with pytest.raises(InputError, match="Line 99"):
        read(CLEAN, header_row=99)


def test_repeated_and_empty_names(read):
    table = read("a,a,,a_2\n" + BODY)
    assert table.names() == ["a", "a_3", "column_3", "a_2"]
    assert noticed(table, "a_3")


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
def test_the_short_header_of_r(read, separator):
    table = read(lines([NAMES[1:], *ROWS], separator, json.dumps))
    assert_clean(table, ["column_1", *NAMES[1:]])
    assert noticed(table, "one name short")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"a, b"', "a, b"),
        ('"say ""hi"""', 'say "hi"'),
        ('"two\nlines"', "two\nlines"),
        ('5" bore', '5" bore'),
        ("it's", "it's"),
    ],
)
def test_quotes(read, written, meant):
    table = read(CLEAN.replace("p03", written))
    assert_clean(table)
    assert table.cells([3])["plot"].item() == meant


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("p03", '"p03'), "Line 5 opens a quote"),
        (CLEAN.replace("p11", '"p11'), "Line 13 opens a quote"),
        (CLEAN.replace("p03", '"p03').replace("p07", '"p07"'), "Line 5 opens a quote"),
        (CLEAN.replace("p03", '"p03').replace("p07", 'p07"'), "Line 5 opens a quote"),
        (CLEAN.replace("p03", "p03, wet"), "Line 5 has 5 cells"),
        (CLEAN.replace("p00", "p00, wet"), "Line 2 has 5 cells"),
        (CLEAN.replace("p01", '"p\n1"').replace("p11", "p,11"), "Line 14 has 5 cells"),
        (CLEAN.replace(".", ","), "decimal"),
        (lines(TABLE, " ").replace("57.3 ", ""), "Line 5 has too few cells"),
        (CLEAN.replace("57.3,", ""), "Line 5 has too few cells"),
        (HEADER, "no rows"),
        ("", "empty"),
        (" \n,,\n", "empty"),
    ],
)
def test_broken_files_are_refused_by_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_line_cut_short_is_kept_with_a_notice(read):
    table = read(CLEAN + "p12,44.5\n")
    assert (table.numbers("length")[-1], table.column("mass").missing) == (44.5, 1)
    assert noticed(table, "too few cells", "line 14")


def test_empty_cells_between_tabs_keep_their_place(read):
    table = read(lines(TABLE, "\t").replace("57.3", ""))
    np.testing.assert_array_equal(table.numbers("mass"), MASS)


def test_commas_inside_the_cells_of_another_separator(read):
    text = with_column("note", ["wet, cold, dark, still, flat, low"] * 12)
    table = read(text.replace(",", ";").replace("; ", ", "))
    assert table.names() == [*NAMES, "note"]


@pytest.mark.parametrize("header", ["length", "length in mm", "Survey, spring\n\nlength"])
@pytest.mark.parametrize("mark", [".", ","])
def test_one_column(read, header, mark):
    table = read(
        header + "\n" + lines([[value] for value in LENGTH]).replace(".", mark) + "\nProvisional\n"
    )
    np.testing.assert_array_equal(table.numbers(header.split("\n")[-1]), LENGTH)


def test_transposing(read):
    turned = [list(column) for column in zip(*TABLE, strict=True)]
    assert_clean(read("Survey\n" + lines(turned), transpose=True))
    classes_first = read(lines([turned[0], turned[3], *turned[1:3]]), transpose=True)
    assert classes_first.names("label") == ["site"]


def test_transposing_makes_repeated_names_a_label(read):
    content = "gene,a,a,a,b,b\ng1,1.5,2,1,8,9\ng2,7,6.5,8,1,2\n"
    assert noticed(read(content), "transpose")
    table = read(content, transpose=True)
    assert (table.names("feature"), table.labels("gene")[1]) == (["g1", "g2"], ["a", "b"])
