"""Numbers as people write them, and cells that are missing."""

import numpy as np
import pytest

from tests.tables.samples import CLEAN, NAMES, ROWS, assert_clean, lines, noticed, with_column


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (" 12 ", 12),
        ("1.5e3", 1500),
        ("1.5D+03", 1500),
        ("−4.5", -4.5),
        ("(4.5)", -4.5),
        ("4.5-", -4.5),
        ("1,234.5", 1234.5),
        ("1,234,567", 1234567),
        ("12,34,567", 1234567),
        ("1.234,5", 1234.5),
        ("1\u00a0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("4,20", 4.2),
        ("0,125", 0.125),
        ("$1,200", 1200),
        ("-$5", -5),
        ("$ (5.50)", -5.5),
        ("12,5 €", 12.5),
        ("CHF 12", 12),
        ("45%", 45),
        ("<0.01", 0.005),
        ("> 500", 500),
        ("3+", 3),
        ("'17", 17),
        ("\uff11\uff12\uff0e\uff15", 12.5),
        *(
            (cell, np.nan)
            for cell in ("", "NA", "n/a", "?", "-", "inf", "1e999", "#DIV/0!", "lost")
        ),
    ],
)
def test_a_cell_among_plain_numbers(read, cell, value):
    table = read(CLEAN.replace("57.3", f'"{cell}"'))
    np.testing.assert_equal(table.numbers("length")[3], value)
    assert table.column("length").role == "feature"
    assert table.cells([3])["length"].item() == (cell or None)


@pytest.mark.parametrize("cell", ["NA", "#DIV/0!", "inf", "lost", "<0.01", "45%", "4,20"])
def test_a_cell_not_taken_as_it_stands_gets_a_notice(read, cell):
    assert noticed(read(CLEAN.replace("57.3", f'"{cell}"')), '"length"')


def german(cell):
    swapped = {ord(","): ".", ord("."): ","}
    return cell if isinstance(cell, str) else f"{cell:,}".translate(swapped)


@pytest.mark.parametrize("separator", [";", "\t", ","])
def test_other_cells_tell_thousands_from_decimals(read, separator):
    assert_clean(read(lines([NAMES, *ROWS], separator, lambda cell: f'"{german(cell)}"')))
    english = lines(ROWS, separator, lambda cell: cell if isinstance(cell, str) else f'"{cell:,}"')
    assert_clean(read(lines([NAMES], separator) + english))


@pytest.mark.parametrize(
    ("content", "guess", "other"),
    [
        ("a;b\n1,234;5\n2,500;7\n", 1.234, "."),
        ("a;b\n1.234;5\n2.500;7\n", 1.234, ","),
        ('a,b\n"1,234",5\n"2,500",7\n', 1234, ","),
    ],
)
def test_an_unconfirmed_decimal_mark_is_said_and_can_be_overruled(read, content, guess, other):
    table = read(content)
    assert table.numbers("a")[0] == guess
    assert noticed(table, "set the decimal mark")
    assert {guess, read(content, decimal=other).numbers("a")[0]} == {1.234, 1234}


def test_hundreds_beside_marked_numbers_show_thousands(read):
    amounts = [987, *range(1234, 9000, 701)]
    table = read(lines([["a", "b"], *([amount, "x"] for amount in amounts)], ";", german))
    np.testing.assert_array_equal(table.numbers("a"), amounts)


def test_one_mistyped_comma_does_not_turn_decimals_into_thousands(read):
    table = read(with_column("ratio", ['"4,2"', *(f"1.{201 + at}" for at in range(11))]))
    assert table.column("ratio").max == 4.2


def test_a_unit_is_dropped_only_where_it_is_the_same_throughout(read):
    cells = [f"{3.5 + at**2} kg" for at in range(12)]
    assert read(with_column("load", cells)).column("load").min == 3.5
    assert read(with_column("load", [*cells[1:], "500 g"])).column("load").kind == "text"
    assert read(with_column("seat", [f"{at}A" for at in range(12)])).column("seat").kind == "text"


def test_a_kind_is_decided_by_every_cell(read):
    rows = [[at % 7, at % 5 if at < 3000 else f"t{at}"] for at in range(5000)] + [[2.6, "t"]]
    table = read(lines([["a", "b"], *rows]))
    assert (table.numbers("a")[-1], table.column("b").kind) == (2.6, "text")


AGES = [23, 45, 31, 67, 52, 38, 74, 29, 41, 58]


@pytest.mark.parametrize("marker", [-999, -9999, -999.25, -99, 999, 9999])
def test_a_marker_far_from_the_rest_is_missing(read, marker):
    content = with_column("age", [*AGES, marker, marker])
    assert read(content).column("age").mean == pytest.approx(np.mean(AGES))
    assert noticed(read(content), str(marker), '"age"')
    assert read(content, missing=[]).column("age").missing == 0


@pytest.mark.parametrize(
    "cells",
    [
        [*AGES, -1, -1],
        [*AGES, 99, 99],
        [*AGES, -200, -200],
        [*(age * 12 for age in AGES), 999, 999],
        [*(age * -12 for age in AGES), -999, -999],
        [9, 19, 49, 99, 199, 9, 19, 49, 99, 199, 999, 999],
        [0, 1, 0, 2, 5, 1, 0, 3, 8, 0, 1, 99],
    ],
)
def test_a_real_value_is_no_marker(read, cells):
    np.testing.assert_array_equal(read(with_column("x", cells)).numbers("x"), cells)


def test_a_round_negative_shared_by_columns_is_missing(read):
    rows = [[age, age * 30, age - 30.5] for age in AGES] + [[-200] * 3] * 2
    assert [column.missing for column in read(lines([list("abc"), *rows])).columns] == [2, 2, 2]


def test_given_markers_replace_the_guessed_ones(read):
    content = with_column("x", [*AGES, -1, -999]).replace("east", "NA").replace("south", "none")
    table = read(content, missing=["-1", "none"])
    assert (table.column("x").missing, table.column("x").min) == (1, -999)
    assert table.labels("site")[1] == ["NA", "north"]


def test_na_among_two_letter_codes_is_a_value(read):
    table = read(with_column("region", ["EU", "NA", "AS"] * 4))
    assert (table.labels("region")[1], table.notices) == (["AS", "EU", "NA"], [])
