"""Propose a role for each column, so that ids, counters and classes do not shape the map."""

import re

import numpy as np

from somscope.arrays import Bools, Floats
from somscope.tables.blocks import over_blocks
from somscope.tables.names import is_made_up
from somscope.tables.options import ColumnSummary, Role

EMPTY = "empty"
MOSTLY_EMPTY = "more than half empty"
CONSTANT = "the same in every row"
NAMED_ID = "named like an id"
COUNTER = "a row counter"
PADDED = "a code with leading zeros"
CLASS = "a class code"
DATE = "a date or time"
DECLARED = "marked so in the file"

_ID = {"id", "uid", "uuid", "guid", "zip", "zipcode", "postcode", "phone", "rowid", "rownames"}
_NUMBERING = {"no", "nr", "num", "number", "index", "idx", "key", "code", "serial", "seq", "row"}
_CLASS = {"class", "label", "target", "cluster", "group", "category", "type", "species", "variety"}
_CLASS |= {"cultivar", "diagnosis", "outcome", "segment", "digit", "quality", "y"}
_DATES = {"date", "datetime", "timestamp", "dob", "datum", "fecha"}
_FIRST_DAY = 10_000  # As a spreadsheet counts days, this is in 1927.
_MOST_CLASSES = 50
_FEWEST_ROWS = 8  # In fewer, a run of +1 or a block of equal values comes about by chance.


def propose_roles(columns: list[ColumnSummary], values: Floats, padded: Bools) -> None:
    """Set each column's role and reason. `values` is (columns, rows)."""
    rows = values.shape[1]
    parts = over_blocks(lambda block: _whole_numbers(values[block]), *values.shape)
    whole, rising = np.concatenate(parts, axis=1)
    used = [at for at, column in enumerate(columns) if column.kind != "empty"] or [0]
    codes = [at for at in used if whole[at] and _span(columns[at]) < _MOST_CLASSES]
    for at, column in enumerate(columns):
        role: Role = "feature"
        if column.kind == "empty":
            role, reason = "ignored", EMPTY
        elif column.missing > rows / 2:
            role, reason = "ignored", MOSTLY_EMPTY
        elif rows > 1 and (column.distinct == 1 or (column.kind == "number" and not _span(column))):
            role, reason = "ignored", CONSTANT
        elif column.kind == "category":
            role, reason = "label", "a category"
        elif column.kind == "text" and (column.distinct or 0) >= 0.9 * (rows - column.missing):
            role, reason = "id", "different in nearly every row"
        elif column.kind == "text" and _ID.intersection(_words(column.name)):
            role, reason = "id", NAMED_ID
        elif column.kind != "number":
            role, reason = "ignored", DATE if column.kind == "date" else "free text"
        elif (column.min or 0) > _FIRST_DAY and _is_date(column):
            role, reason = "ignored", DATE
        elif not whole[at]:
            reason = ""
        elif rows >= _FEWEST_ROWS and rising[at]:  # One that starts again names no row.
            role, reason = "id" if _span(column) >= rows / 2 else "ignored", COUNTER
        else:
            edge = at in (used[0], used[-1])
            role, reason = _by_meaning(column, values[at], padded[at], edge, codes == [at])
            if at == 0 and is_made_up(column.name) and not is_made_up(columns[-1].name):
                role, reason = ("id", COUNTER) if _distinct(values[at]) == rows else (role, reason)
        column.role, column.reason = role, reason


def _by_meaning(
    column: ColumnSummary, values: Floats, padded: bool, edge: bool, only_codes: bool
) -> tuple[Role, str]:
    """The role of a column of whole numbers."""
    words = _words(column.name)
    first, last = (words[0], words[-1]) if words else ("", "")
    numbering = last in _NUMBERING or last == "#"
    if not (padded or edge or numbering or first == "id" or last in _ID | _CLASS | {"year"}):
        return "feature", ""
    rows, distinct = len(values) - column.missing, _distinct(values)
    few = distinct <= min(_MOST_CLASSES, rows / 2)
    if padded or first == "id" or last in _ID or (numbering and distinct >= 0.9 * rows):
        return "label" if few else "id", PADDED if padded else NAMED_ID
    if few and (last in _CLASS | {"code"} and (last != "y" or distinct <= 10)):
        return "label", CLASS
    if words == ["year"]:
        return "label", "a year"
    if rows < _FEWEST_ROWS or not edge:
        return "feature", ""
    if distinct == rows == _span(column) + 1 and column.min in (0, 1):
        return "id", COUNTER
    # Classes are numbered from 0 or 1, and either sort the file or stand alone among measurements.
    if few and column.min in (0, 1) and distinct == _span(column) + 1:
        in_blocks = np.count_nonzero(np.diff(values)) == distinct - 1
        if in_blocks or (only_codes and is_made_up(column.name)):
            return "label", CLASS
    return "feature", ""


def _is_date(column: ColumnSummary) -> bool:
    """Dates held as numbers: a spreadsheet's days, 20240131, or seconds since 1970."""
    words = set(_words(column.name))
    return bool(words & _DATES or (words & {"time", "created", "ts"} and (column.min or 0) > 1e8))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _whole_numbers(values: Floats) -> Bools:
    """For each column, whether it has only whole numbers, and whether it mostly steps by one."""
    whole = np.asarray(~(values[:, :100] % 1 > 0).any(axis=1))  # An early fraction settles it.
    rest = values[whole]
    rising = np.zeros_like(whole)
    steps = np.diff(rest)
    ones = np.maximum((steps == 1).sum(axis=1), (steps == -1).sum(axis=1))
    rising[whole] = ones >= np.maximum(0.8 * np.isfinite(steps).sum(axis=1), _FEWEST_ROWS - 1)
    whole[whole] = ~(np.floor(rest) < rest).any(axis=1)
    return np.array([whole, rising])


def _span(column: ColumnSummary) -> float:
    return (column.max or 0) - (column.min or 0)


def _distinct(values: Floats) -> int:
    return len(np.unique(values[~np.isnan(values)]))
