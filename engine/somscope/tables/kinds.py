"""Decide each column's kind, from every one of its cells."""

from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from somscope.arrays import Bools, Ints
from somscope.tables.blocks import over_blocks
from somscope.tables.cells import Cells, FrameCells, as_labels, text_of
from somscope.tables.numbers import MARKER, NUMBER, SYMBOL, WORD, Parsed, parse_cells
from somscope.tables.options import Kind
from somscope.tables.statistics import count_each

MOST_CATEGORIES = 1000

_TOP = 12
_DAY = (
    r"\d{4}[-/.]\d{1,2}(?:[-/.]\d{1,2})?|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}"
    r"|\d{1,2}[-. ]+\p{L}{3,9}[-., ]+\d{2,4}|\p{L}{3,9}\.? \d{1,2},? \d{4}"
)
_TIME = r"\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?"
_DATE = f"(?i)^(?:(?:{_DAY})(?:[T, ]+{_TIME})?|{_TIME})$"
# A capital straight after digits, as in 12B, makes a code.
_UNIT = r"^[-+−<>]?[0-9.,]*[0-9](\s[\p{L}°][\p{L}°/²³]{0,7}\.?|[\p{Ll}°][\p{L}/²³]{1,5}|[mgsh°])$"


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


def drop_units(cells: Cells, parsed: Parsed) -> None:
    """Read 12 kg as 12, in columns where numbers have one and the same unit."""
    columns = np.flatnonzero(parsed.count(WORD))
    if not len(columns):
        return
    # Each column's first word tells which are worth a look at every cell.
    rows, place = np.unique((parsed.flags[columns] == WORD).argmax(axis=1), return_inverse=True)
    first = text_of(cells, rows, columns.tolist()).gather(
        np.arange(len(columns)) * len(rows) + place
    )
    units = first.str.strip_chars().str.extract(_UNIT)
    columns, units = columns[units.is_not_null().to_numpy()], units.drop_nulls()
    if not len(columns):
        return
    text = text_of(cells, slice(None), columns.tolist()).str.strip_chars()
    unit = units.gather(np.arange(len(columns)).repeat(parsed.flags.shape[1]))
    bare = parse_cells(text.str.strip_suffix(unit))
    flags, values = bare.flags.reshape(len(columns), -1), bare.values.reshape(len(columns), -1)
    gained = (parsed.flags[columns] == WORD) & (flags & NUMBER > 0)
    other = text.str.contains(_UNIT).to_numpy().reshape(flags.shape) & (flags == WORD)
    gained &= ~other.any(axis=1)[:, None]
    parsed.values[columns] = np.where(gained, values, parsed.values[columns])
    parsed.flags[columns] = np.where(gained, flags | SYMBOL, parsed.flags[columns])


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
        is_code = (text_of(cells, slice(None), coded) == "NA").to_numpy()
        parsed.flags[coded] = np.where(is_code.reshape(len(coded), -1), WORD, parsed.flags[coded])
        described |= _describe(cells, np.array(coded), parsed.flags[coded] & (NUMBER | WORD) > 0)
    return numeric, remarks | described


def _describe(cells: Cells, columns: Ints, wanted: Bools) -> dict[int, Words]:
    """Count the `wanted` cells of some columns."""
    if not len(columns):
        return {}
    rows = slice(None) if wanted.mean() > 0.1 else np.flatnonzero(wanted.any(axis=0))
    picked, wanted = FrameCells(cells.pick(rows, columns.tolist())), wanted[:, rows]

    def describe(block: slice) -> list[Words]:
        found = text_of(picked, slice(None), range(block.start, block.stop))
        return _count(as_labels(found.filter(wanted[block].ravel())), count_each(wanted[block]))

    parts = over_blocks(describe, *wanted.shape)
    return dict(zip(columns.tolist(), chain(*parts), strict=True))


def _count(text: pl.Series, filled: Ints) -> list[Words]:
    """`text` has `filled` cells of each column, one column after another."""
    column = np.arange(len(filled), dtype=np.uint32).repeat(filled)
    # Sorted hashes show the distinct values in a fraction of a hash table's time and memory.
    keys = text.hash().to_numpy() >> 20 | column.astype(np.uint64) << 44
    keys.sort()
    starts = np.cumsum(filled) - filled
    distinct, dates, codes = (
        np.add.reduceat(cells, starts, dtype=np.intp)
        for cells in (
            np.append(True, keys[1:] != keys[:-1]),
            text.str.contains(_DATE).to_numpy(),
            text.str.contains("^[A-Z]{2}$").to_numpy(),
        )
    )
    # Of a column with too many values to be a category, the first serves as an example.
    few = (distinct <= MOST_CATEGORIES).repeat(filled)
    few[starts] = True
    top = (
        pl.DataFrame({"column": column, "text": text})
        .filter(few)
        .group_by("column", "text")
        .len()
        .sort("column", "len", "text", descending=[False, True, False])
        .group_by("column", maintain_order=True)
        .agg(pl.all().head(_TOP))
    )
    figures = np.array([filled, distinct, dates, codes]).T.tolist()
    return [
        Words._make((*own, *rest))
        for own, rest in zip(figures, top.drop("column").iter_rows(), strict=True)
    ]
