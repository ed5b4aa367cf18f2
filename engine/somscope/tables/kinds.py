"""Decide each column's kind, from every one of its cells."""

from typing import NamedTuple

import numpy as np
import polars as pl

from somscope.arrays import Bools, Ints
from somscope.tables.cells import Cells
from somscope.tables.numbers import MARKER, NUMBER, WORD, Parsed
from somscope.tables.options import Kind

MOST_CATEGORIES = 1000

_TOP = 12
_DAY = (
    r"\d{4}[-/.]\d{1,2}(?:[-/.]\d{1,2})?|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}"
    r"|\d{1,2}[-. ]+\p{L}{3,9}[-., ]+\d{2,4}|\p{L}{3,9}\.? \d{1,2},? \d{4}"
)
_TIME = r"\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?"
_DATE = f"(?i)^(?:(?:{_DAY})(?:[T, ]+{_TIME})?|{_TIME})$"


class Words(NamedTuple):
    """What a column's text holds."""

    filled: int
    distinct: int
    dates: int
    codes: int  # cells of two capitals, beside which NA is Namibia or North America
    top: list[str]
    counts: list[int]

    @property
    def kind(self) -> Kind:
        if self.dates >= 0.9 * self.filled:
            return "date"
        repeats = self.distinct <= min(self.filled / 2, MOST_CATEGORIES)
        return "category" if repeats or self.distinct < min(self.filled, _TOP) else "text"


def find_numeric(cells: Cells, parsed: Parsed, expected: Bools) -> tuple[Bools, dict[int, Words]]:
    """Which columns hold numbers, and the words of each column that has any.

    Words among numbers are remarks, such as "not measured", when they are rare or of few kinds.
    """
    numbers, words = parsed.count(NUMBER), parsed.count(WORD)
    numeric = words <= numbers / 9
    doubtful = np.flatnonzero((words > 0) & (numeric | (numbers > words) | expected))
    remarks = _describe(cells, doubtful, parsed.flags[doubtful] == WORD)
    for column, found in remarks.items():
        numeric[column] |= found.distinct <= 3
    textual = np.flatnonzero(~numeric)
    described = _describe(cells, textual, parsed.flags[textual] & (NUMBER | WORD) > 0)
    coded = [at for at, found in described.items() if found.codes > found.filled / 2]
    if coded := [at for at in coded if (parsed.flags[at] == MARKER).any()]:
        is_code = (cells.text(slice(None), coded) == "NA").fill_null(False).to_numpy()
        parsed.flags[coded] = np.where(is_code.reshape(len(coded), -1), WORD, parsed.flags[coded])
        described |= _describe(cells, np.array(coded), parsed.flags[coded] & (NUMBER | WORD) > 0)
    return numeric, remarks | described


def _describe(cells: Cells, columns: Ints, wanted: Bools) -> dict[int, Words]:
    """Count the `wanted` cells of some columns, all in one query however many columns there are."""
    if not len(columns):
        return {}
    text, count = pl.col("text"), pl.col("len")
    rows = np.flatnonzero(wanted.any(axis=0))
    wanted = wanted[:, rows]
    found = cells.text(rows, columns.tolist()).filter(wanted.ravel()).str.strip_chars()
    long = pl.DataFrame({"column": np.repeat(columns, wanted.sum(axis=1)), "text": found})
    described = (
        long.group_by("column", "text", maintain_order=True)
        .len()
        .with_columns(
            dates=text.str.contains(_DATE) * count, codes=text.str.contains("^[A-Z]{2}$") * count
        )
        .sort(count, descending=True, maintain_order=True)
        .group_by("column")
        .agg(
            count.sum().alias("filled"),
            pl.len().alias("distinct"),
            pl.col("dates", "codes").sum(),
            text.head(_TOP),
            count.head(_TOP),
        )
    )
    return {column: Words(*rest) for column, *rest in described.iter_rows()}
