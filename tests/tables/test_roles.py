import numpy as np
import pytest

from somscope import InputError
from somscope.tables import ColumnChoice, Preparation
from tests.tables.samples import CLEAN, LENGTH, MASS, lines, noticed, with_column

SCATTERED = [41, 17, 93, 28, 65, 72, 36, 84, 59, 12, 47, 78]
CODES = [1, 3, 2, 2, 1, 3, 3, 1, 2, 1, 3, 2]
BLOCKS = [0] * 6 + [1] * 6


@pytest.mark.parametrize(
    ("name", "cells", "kind", "role"),
    [
        ("n", range(101, 113), "number", "id"),
        ("rank", [3, 9, 1, 12, 5, 7, 2, 11, 4, 8, 10, 6], "number", "id"),
        ("customerID", SCATTERED, "number", "id"),
        ("Sample Number", SCATTERED, "number", "id"),
        ("ref", [f"{n:04}" for n in SCATTERED], "number", "id"),
        ("store_id", CODES, "number", "label"),
        ("Class", CODES, "number", "label"),
        ("kind of seed", BLOCKS, "number", "label"),
        ("year", [2006 + code for code in CODES], "number", "label"),
        ("order date", [45_000 + n for n in SCATTERED], "number", "ignored"),
        ("depth", [5] * 12, "number", "ignored"),
        ("rare", [1.5, 2.5, 3.5] + [""] * 9, "number", "ignored"),
        ("notes", [""] * 12, "empty", "ignored"),
        ("day", [f"2024-03-{n % 28 + 1:02}" for n in SCATTERED], "date", "ignored"),
        ("at", [f"18.{n % 60:02}.00" for n in SCATTERED], "date", "ignored"),
        ("active", ["true", "false"] * 6, "category", "label"),
        ("band", ["<18", "18-40", "41-65", ">65"] * 3, "category", "label"),
        ("children", CODES, "number", "feature"),
        ("number of rooms", SCATTERED, "number", "feature"),
        ("paid", SCATTERED, "number", "feature"),
        ("y", SCATTERED, "number", "feature"),
        ("target", LENGTH, "number", "feature"),
        ("acidity index", LENGTH, "number", "feature"),
    ],
)
def test_proposals(read, name, cells, kind, role):
    table = read(with_column(name, cells))
    assert (table.column(name).kind, table.column(name).role) == (kind, role)
    assert noticed(table, name) == (kind in ("number", "empty") and role != "feature")


def test_nameless_ids_and_classes(read):
    rows = list(zip(SCATTERED, LENGTH, CODES, strict=True))
    assert read(lines([["", "length", "children"], *rows])).names("id") == ["column_1"]
    assert read(lines(rows)).names("feature") == ["column_1", "column_2"]


def test_summary(read):
    _, length, _, site = read(CLEAN).summary().columns
    assert (length.min, length.max) == (min(LENGTH), max(LENGTH))
    assert length.histogram == np.histogram(LENGTH, 20)[0].tolist()
    assert (site.distinct, site.top, site.histogram) == (3, ["east", "north", "south"], [4, 4, 4])


def test_labels_keep_their_spelling(read):
    table = read(
        with_column("zip", ["010", "002", ""] * 4)
        .replace("east", "e\u0301", 1)
        .replace("east", " é")
    )
    codes, names = table.labels("zip")
    assert (codes[:3].tolist(), names) == ([1, 0, -1], ["002", "010"])
    assert table.labels("site")[1] == ["north", "south", "é"]


def test_choices_make_a_new_table(read):
    table = read(with_column("day", ["2024-01-01", "2024-01-02"] * 6))
    assert table.with_choices({"mass": ColumnChoice(role="label")}).names("feature") == ["length"]
    np.testing.assert_array_equal(table.numbers(table.names("feature")[1]), MASS)
    with pytest.raises(InputError, match='no column "weight"'):
        table.with_choices({"weight": ColumnChoice(role="label")})
    with pytest.raises(InputError, match="holds dates"):
        table.with_choices({"day": ColumnChoice(role="feature")})


def test_the_notice_of_a_left_out_column_goes_when_it_is_taken_in(read):
    table = read(with_column("class", CODES))
    assert noticed(table, '"class"')
    assert table.with_choices({"class": ColumnChoice(role="feature")}).notices == []


def test_a_table_with_no_usable_column_reads_but_does_not_train(read):
    table = read("name,site\nann,north\nbob,south\neve,north\n")
    assert noticed(table, "No column")
    with pytest.raises(InputError, match=r"No column.*role of feature"):
        Preparation.fit(table)
    chosen = table.with_choices({"site": ColumnChoice(role="feature")})
    assert chosen.notices == []
    assert Preparation.fit(chosen).feature_names == ["site=north", "site=south"]
