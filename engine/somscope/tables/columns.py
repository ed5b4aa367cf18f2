"""From a table's parsed cells to its columns, with a notice for each cell not taken as it stood."""

from collections.abc import Callable

import numpy as np

from somscope.tables import roles
from somscope.tables.cells import Cells, text_of
from somscope.tables.context import Context
from somscope.tables.decimals import settle_decimals
from somscope.tables.kinds import Words, drop_units, find_numeric
from somscope.tables.markers import marker_text, mask_markers
from somscope.tables.names import is_made_up, tidy, unique_names
from somscope.tables.numbers import LIMIT, MARKER, NUMBER, SYMBOL, WORD, Parsed
from somscope.tables.options import ColumnSummary
from somscope.tables.statistics import moments
from somscope.tables.table import Description, Table
from somscope.tables.wording import counted, listed, named

SKEWED = 2.0  # Past this, z-scores leave most of a component plane in one color.


def build_table(
    cells: Cells,
    parsed: Parsed,
    header: list[str],
    context: Context,
    originals: Callable[[], Cells] | None = None,
) -> Table:
    """`originals` gives the cells as the file had them, where `cells` has typed some."""
    names = unique_names(header)
    _notice_names(header, names, parsed, context)
    expected = np.array([context.known_as(name) is not None for name in names])
    drop_units(cells, parsed)
    numeric, words = find_numeric(cells, parsed, expected)
    decimal = settle_decimals(parsed, numeric, names, context)
    markers = mask_markers(parsed.values, numeric, names, context)
    _notice_cells(parsed, np.flatnonzero(numeric).tolist(), words, names, context)
    numbers = {marker_text(marker) for found in markers.values() for marker in found}
    missing = context.options.missing
    guessed = sorted(parsed.markers | numbers)[:100]
    context.resolve(decimal=decimal, missing=guessed if missing is None else missing)

    # Where a column holds text, its values only tell a filled cell (0) from a missing one.
    values = parsed.values
    for at in np.flatnonzero(~numeric).tolist():
        values[at] = np.where(parsed.flags[at] & (NUMBER | WORD), 0, np.nan)
    figures = zip(*(figure.tolist() for figure in moments(values)), strict=True)
    columns = []
    for at, (low, high, mean, std, skew, present) in enumerate(figures):
        missing_cells = values.shape[1] - int(present)
        column = ColumnSummary(name=names[at], kind="empty", role="ignored", missing=missing_cells)
        if not numeric[at]:
            column.kind, column.distinct = words[at].kind, words[at].distinct
            if column.kind == "category":
                column.top, column.histogram = words[at].top, words[at].counts
        elif present:
            column.kind, column.mean, column.min, column.max = "number", mean, low, high
            column.std = std
            column.scaling = "log" if abs(skew) > SKEWED else "standard"
        columns.append(column)

    _assign_roles(columns, cells, parsed, context)
    # Spreadsheets pad a table with columns that have neither a name nor a cell.
    kept = [at for at, name in enumerate(names) if not is_made_up(name) or parsed.flags[at].any()]
    columns = [columns[at] for at in kept]
    description = Description(
        rows=values.shape[1],
        notices=context.notices,
        columns=columns,
        options=context.options,
        sheets=context.sheets,
        positions=kept,
        is_new=bool(context.known),
        markers={names[at]: found for at, found in markers.items() if found},
    )
    return Table(description, values, originals or (lambda: cells), cells)


def _assign_roles(
    columns: list[ColumnSummary], cells: Cells, parsed: Parsed, context: Context
) -> None:
    padded = np.zeros(len(columns), bool)
    first = parsed.values[:, :200]
    whole = np.flatnonzero((first >= 1).any(axis=1) & ~(first % 1 > 0).any(axis=1)).tolist()
    if whole:
        zeros = text_of(cells, slice(0, 200), whole).str.contains("^'?0[0-9]").to_numpy()
        padded[whole] = zeros.reshape(len(whole), -1).any(axis=1)
    roles.propose_roles(columns, parsed.values, padded)
    for at, role in context.declared.items():
        if at < len(columns):
            columns[at].role, columns[at].reason = role, roles.DECLARED


def _notice_names(header: list[str], names: list[str], parsed: Parsed, context: Context) -> None:
    if len(header) > 2 and all(header[:-1]) and not header[-1] and parsed.flags[-1].all():
        context.notices.append(
            "The last column has no name. If R wrote this table, each name stands one column too "
            "far left: add a name for the first column."
        )
    wanted = zip(names, map(tidy, header), strict=True)
    if repeats := [name for name, cell in wanted if cell and name != cell]:
        notice = f"Numbered repeated names, as in {named('column', repeats)}."
        if len(repeats) >= len(names) / 2 and not context.options.transpose:
            notice += " If these are classes of samples and the features are in rows, transpose."
        context.notices.append(notice)


def _notice_cells(
    parsed: Parsed, numeric: list[int], words: dict[int, Words], names: list[str], context: Context
) -> None:
    seen = np.bitwise_or.reduce(parsed.flags, axis=1)

    def cells_with(flag: int, among: list[int]) -> str:
        columns = [at for at in among if seen[at] & flag]
        count = sum(int(np.count_nonzero(parsed.flags[at] & flag)) for at in columns)
        where = named("column", [names[at] for at in columns])
        return f"{counted(count, 'cell')} of {where}" if count else ""

    notices = context.notices
    if where := cells_with(MARKER, list(range(len(names)))):
        notices.append(f"Read {listed(sorted(parsed.markers))} as missing in {where}.")
    if where := cells_with(WORD, numeric):
        remarks = dict.fromkeys(word for at in numeric if at in words for word in words[at].top)
        notices.append(f"Read text among numbers ({listed(remarks)}) as missing in {where}.")
    if where := cells_with(LIMIT, numeric):
        notices.append(
            f"Read detection limits in {where}: <x counts as half of x, and >x or x+ as x."
        )
    if where := cells_with(SYMBOL, numeric):
        notices.append(f"Dropped units, currency and percent signs (45% is 45) in {where}.")
