"""Settle whether the mark in 1,234 or 1.234 starts decimals or separates thousands."""

import numpy as np

from somscope.arrays import Bools, Floats
from somscope.tables.context import Context, Known
from somscope.tables.numbers import COMMA, NUMBER, POINT, UNSURE, Parsed
from somscope.tables.options import Decimal
from somscope.tables.statistics import count_each
from somscope.tables.wording import named


def settle_decimals(parsed: Parsed, numeric: Bools, names: list[str], context: Context) -> Decimal:
    """Scale the cells that had thousands, and return the file's decimal mark.

    Cells such as 37,1 or 1,234.5 speak for their column, and then for the file.
    """
    given, separator = context.options.decimal, context.options.separator
    seen = np.bitwise_or.reduce(parsed.flags, axis=1)
    marked = np.flatnonzero(numeric & (seen & (POINT | COMMA) > 0))
    marks = parsed.flags[marked] & (POINT | COMMA | UNSURE)
    points, commas, unsure_points, unsure_commas = (
        count_each(marks == flag) for flag in (POINT, COMMA, POINT | UNSURE, COMMA | UNSURE)
    )
    told = given or points.any() or commas.any()
    if told:
        decimal = given or ("," if commas.sum() > points.sum() else ".")
    else:  # Spreadsheets write semicolons where the comma is taken.
        decimal = "," if separator == ";" and unsure_commas.sum() > unsure_points.sum() else "."
    by_comma = np.full(len(marked), decimal == ",")
    if not given:  # One mistyped cell does not outvote the file.
        speaks = 10 * np.abs(commas - points) > unsure_points + unsure_commas
        by_comma[speaks] = (commas > points)[speaks]
    if not told and separator != ",":
        for at, column in enumerate(marked):
            unmarked = parsed.values[column][parsed.flags[column] == NUMBER]
            unsure = parsed.values[column][marks[at] > 0]
            thousands = _by_size(unsure, unmarked, context.known_as(names[column]))
            if thousands is not None:
                by_comma[at] = thousands == (unsure_points[at] > 0)

    grouped = np.where(by_comma, unsure_points, unsure_commas) > 0
    for at in np.flatnonzero(grouped).tolist():
        cells = marks[at] == UNSURE | (POINT if by_comma[at] else COMMA)
        values = parsed.values[marked[at]]
        values[cells] = np.round(values[cells] * 1000, 1)

    doubt = "" if told else " No cell confirms this: if it is wrong, set the decimal mark."
    for where, text in (
        ((commas > 0) | (by_comma & (unsure_commas > 0)), "commas as decimal marks"),
        (~grouped & ~by_comma & (not told and separator == ";"), "points as decimal marks"),
        (grouped & by_comma, "points as thousands separators (1.234 is 1234)"),
        (grouped & ~by_comma, "commas as thousands separators (1,234 is 1234)"),
    ):
        if where.any() and not given:
            columns = named("column", [names[at] for at in marked[where]])
            context.notices.append(f"Read {text} in {columns}.{doubt}")
    return decimal


def _by_size(unsure: Floats, unmarked: Floats, known: Known | None) -> bool | None:
    """Whether the sizes of a column's values show its marks to separate thousands."""
    size = np.abs(unsure).mean()
    if known:
        largest = max(abs(known.low), abs(known.high))
        if size * 1000 > 10 * largest:
            return False
        return True if size < known.low / 10 else None
    if np.abs(unmarked).max(initial=0) >= 1000:
        return False
    # 987 beside 1.234: decimals would have left 987.000, or else cells such as 1.23.
    return True if np.abs(unmarked).max(initial=0) >= 100 and len(unsure) >= 10 else None
