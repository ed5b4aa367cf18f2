"""Tell the rows below the header from comments, units and footnotes, and even their widths."""

import re

import numpy as np
import polars as pl

from somscope.arrays import Bools
from somscope.errors import InputError
from somscope.tables.context import Context
from somscope.tables.delimited import SEPARATORS
from somscope.tables.files import check_size
from somscope.tables.header import Head, comments_among, usual_width
from somscope.tables.numbers import NUMBER, WORD, parse_cells
from somscope.tables.records import Records
from somscope.tables.wording import counted, named, quoted

_NOTE = re.compile(r"(?i)^\W|:(?:\s|$)|^(?:sources?|notes?|end of)\b|\brows?\b|(?:\S+\s+){5}")


def leave_out(body: Records, unwanted: Bools, what: str, context: Context) -> Records:
    """The one way in which a record below the header is dropped, so that it gets a notice."""
    if context.options.keep_rows or not unwanted.any() or unwanted.all():
        return body
    example = " ".join(filter(None, body.cells(int(unwanted.argmax()))))
    lines = named("line", body.lines[unwanted].tolist())
    context.notices.append(f"Left out {lines} as {what}: {quoted(example)}.")
    return body.without(unwanted)


def find_rows(
    header: list[str] | None, body: Records, context: Context, turning: bool = False
) -> tuple[list[str], Records]:
    """A cell of the header for each column, and rows of just that width.

    In a table that is `turning`, a second header stays: it becomes a column of labels.
    """
    if not len(body):
        raise InputError("The file has a header but no rows. Add rows, or set the header row to 0.")
    body = leave_out(body, comments_among(body, usual_width(body)), "a comment", context)
    if header is not None and parse_cells(pl.Series(header)).flags.tolist().count(WORD):
        repeats = body.text.is_in([mark + body.joint.join(header) for mark in ("", "\ufeff")])
        body = leave_out(body, repeats.to_numpy(), "a repeat of the header", context)
    body = leave_out(
        body, body.matches(r"^[-=+:|¦\s]*(?:----|===|---¦---)[-=+:|¦\s]*$"), "a rule", context
    )
    head = Head.of(body)
    if head.numeric.any():
        if header is not None and not turning:
            body = leave_out(body, _units(head, len(body)), "units or a second header", context)
        body = leave_out(body, _footnotes(body), "a footnote", context)
    return _even(header or [""] * usual_width(body), body, head.numeric, context)


def _units(head: Head, count: int) -> Bools:
    """Leading records with only words above the numbers, unless they look like other rows."""
    wordy, found = head.wordy(), np.zeros(count, bool)
    texts = head.word.any(axis=0) & ~head.numeric
    for at in range(min(3, len(wordy))):
        if not wordy[at] or (head.number[at] & head.numeric).any():
            break
        words = {pair for pair in enumerate(head.records.cells(at)) if head.word[at, pair[0]]}
        remarks = {word for column, word in words if head.numeric[column]}
        if texts.any() and head.word[at, texts].all() and len(remarks) == 1:
            break  # "Ann,Rome,unknown" fills each column of text, and has one remark.
        rows = (head.records.cells(row) for row in np.flatnonzero(~wordy))
        if any(words.intersection(enumerate(row)) for row in rows):
            break
        found[at] = True
    return found


def _footnotes(body: Records) -> Bools:
    """Last records that fill few cells, from the first that is set apart or reads like a note.

    A row with only its name, such as "South Sudan,,,", is neither, and stays.
    """
    width, found = usual_width(body), np.zeros(len(body), bool)
    for at in range(len(body) - 1, max(0, len(body) - 100), -1):
        filled = [cell for cell in body.cells(at) if cell]
        if len(filled) > max(1, width // 2) and body.widths[at] == width and body.joint != " ":
            break
        flags = parse_cells(pl.Series(filled, dtype=pl.String)).flags
        has_numbers = (flags & NUMBER).any()
        note = WORD in flags and bool(_NOTE.search(filled[0] if has_numbers else " ".join(filled)))
        if has_numbers and not (note and flags[0] == WORD):
            break
        if note or (WORD in flags and body.lines[at] - body.lines[at - 1] > 1):
            found[at:] = True
    return found


def _even(
    header: list[str], body: Records, numeric: Bools, context: Context
) -> tuple[list[str], Records]:
    separator = context.options.separator or ""
    longer = body[np.flatnonzero(body.widths > len(header))]
    extra = longer.text.str.split(body.joint).list.slice(len(header)).list.join("")
    spills = (extra.str.strip_chars() != "").to_numpy()
    if spills.any() and _has_row_names(header, body, context):
        context.notices.append(
            "The header is one name short, as R writes it, so the first column holds row names."
        )
        header, context.declared[0] = ["", *header], "id"
    elif spills.any():
        at = int(spills.argmax())
        raise InputError(
            f"Line {longer.lines[at]} has {longer.widths[at]} cells, but the table has "
            f"{counted(len(header), 'column')}. Name every column, put quotes around cells that "
            f"hold {SEPARATORS.get(separator, 'the separator')}, or set the separator or the "
            "header row."
        )
    last_name = max((at for at, name in enumerate(header, 1) if name), default=len(header))
    short = body[np.flatnonzero(body.widths < last_name)]
    if len(short):
        _check_short(short, numeric, separator)
        lines = named("line", short.lines.tolist())
        context.notices.append(f"Found too few cells on {lines}, and took the last as missing.")
    check_size(len(body) * len(header) * 8, context.limits)
    return header, body.fitted(len(header))


def _has_row_names(header: list[str], body: Records, context: Context) -> bool:
    """R leaves a header one name short. So does a comma in each row, but R quotes its names."""
    if (body.widths != len(header) + 1).any() or context.commas_unquoted:
        return False
    return body.pick([0]).to_series().n_unique() == len(body)


def _check_short(short: Records, numeric: Bools, separator: str) -> None:
    """Refuse short rows whose cells may have slipped into other columns."""
    last = short.text.str.split(short.joint).list.last()
    among_numbers = np.isin(short.widths - 1, np.flatnonzero(numeric))
    slipped = among_numbers & (parse_cells(last).flags == WORD) & (short.widths > 1)
    if separator == " ":
        slipped |= short.widths <= np.flatnonzero(numeric).max(initial=-1)
    if slipped.any():
        raise InputError(
            f"Line {short.lines[slipped.argmax()]} has too few cells, and does not show which is "
            "missing. Write NA for each missing cell, or set the separator."
        )
