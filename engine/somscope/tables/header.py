"""Find the header among a file's first records."""

import re
from dataclasses import dataclass

import numpy as np

from somscope.arrays import Bools, Floats
from somscope.errors import InputError
from somscope.tables.context import Context
from somscope.tables.delimited import COMMENT
from somscope.tables.names import match_key
from somscope.tables.numbers import NUMBER, WORD, parse_cells
from somscope.tables.records import Records
from somscope.tables.wording import counted, quoted

_HEAD_ROWS = 1000
_HEAD_CELLS = 200_000
_COMMENT_MARK = re.compile(r"#+|%|//")
_HASH = re.compile(r"^# +(?!of )")  # as in "# length,mass", but not "# of rooms,price"


@dataclass(frozen=True)
class Head:
    """The first records, cell by cell. They decide the layout, but never a column's kind."""

    records: Records
    values: Floats
    number: Bools
    word: Bools
    filled: Bools
    numeric: Bools  # for each column, whether it seems to hold numbers
    wide: Bools  # for each record, whether it fills more of the columns than a title would

    @classmethod
    def of(cls, records: Records) -> "Head":
        width = int(records.widths[:_HEAD_ROWS].max())
        records = records[: max(12, min(_HEAD_ROWS, _HEAD_CELLS // width))]
        parsed = parse_cells(records.fitted(width).flat())
        flags = parsed.flags.reshape(-1, width)
        number, word, filled = flags & NUMBER > 0, flags == WORD, flags > 0
        counts = filled.sum(axis=1)
        wide = 2 * counts > np.quantile(counts, 0.75, method="higher")
        wide &= ~comments_among(records, usual_width(records))
        numbers, words = number[wide].sum(axis=0), word[wide].sum(axis=0)
        numeric = (numbers > 0) & (numbers >= words - 1)
        return cls(records, parsed.values.reshape(-1, width), number, word, filled, numeric, wide)

    def wordy(self) -> Bools:
        """Records with words, such as names or units, where the others have numbers."""
        words, numbers = (self.word & self.numeric).sum(1), (self.number & self.numeric).sum(1)
        return np.asarray((words > 0) & (words >= numbers))


def find_header(records: Records, context: Context) -> tuple[list[str] | None, Records]:
    """The header's cells, if there is one, and the records below it."""
    head = Head.of(records)
    line = context.options.header_row
    if line:
        if line not in records.lines:
            raise InputError(f"Line {line} is empty or past the end. Set another header row.")
        start, has_header = int(np.searchsorted(records.lines, line)), True
    else:
        first = _first_row(head)
        guess = None if line == 0 else _guess_header(head, first, context)
        has_header = guess is not None
        start = first if guess is None else guess
        if line == 0:
            start = int(head.wide.argmax())
        elif guess is None:
            context.notices.append(
                f"Found no header, as line {records.lines[start]} looks like data. "
                "Columns are named by position."
            )
    if start:
        context.notices.append(
            f"Skipped {counted(start, 'line')} of titles or comments above line "
            f"{records.lines[start]}, starting with {quoted(' '.join(records.cells(0)).strip())}."
        )
    context.resolve(header_row=int(records.lines[start]) if has_header else 0)
    if not has_header:
        return None, records[start:]
    header = records.cells(start)
    if (
        context.options.separator == " "
        and _COMMENT_MARK.fullmatch(header[0])
        and len(header) > usual_width(head.records)
    ):
        del header[0]
    else:
        header[0] = _HASH.sub("", header[0])
    return header, records[start + 1 :]


def _first_row(head: Head) -> int:
    """The first record with numbers where they belong, and no header just below it."""
    wordy = head.wordy()
    full = head.records.widths == usual_width(head.records)
    data = (
        (head.wide | (full & ~head.word.any(axis=1)))
        & ~wordy
        & (head.number & head.numeric).any(axis=1)
    )
    # A header, unlike a footnote or a repeat of the header, is new and has data below it.
    names = head.wide & ~head.number.any(axis=1) & head.records.text.is_first_distinct().to_numpy()
    names[np.flatnonzero(data).max(initial=0) :] = False
    apart = np.diff(head.records.lines, prepend=0) > 1
    words, widest = head.word.sum(axis=1), np.maximum.accumulate(head.filled.sum(axis=1))
    for at in np.flatnonzero(data).tolist():
        # After a line such as "Rate,100" in a preamble come names: more of them, or set apart.
        below, is_pair = slice(at + 1, at + 50), widest[at] == 2 and head.word[at, 0]
        if not (names[below] & (words[below] + apart[below] * is_pair > widest[at])).any():
            return int(at)
    return 0 if not head.wide.any() else min(int(head.wide.argmax()) + 1, len(wordy) - 1)


def _guess_header(head: Head, first: int, context: Context) -> int | None:
    records = head.records
    above = {at: records.cells(at) for at in range(first + 1)}
    if context.known:
        known = [len(context.known.keys() & map(match_key, cells)) for cells in above.values()]
        if max(known) >= min(2, len(context.known)):
            return known.index(max(known))
    if not head.numeric.any():
        return int(head.wide.argmax())

    # Of the records with words above the numbers, the header has the most different names.
    width = usual_width(records)
    comments, wordy = comments_among(records, width), head.wordy()
    counts = head.filled.sum(axis=1)
    fits = (records.widths >= width - 1) & (2 * counts >= counts[first]) & ~comments
    fits &= wordy | (head.word.any(axis=1) & ~head.number.any(axis=1) & head.wide)
    fits &= (counts > 1) | (counts[first] == 1) | ~head.filled[:, 0]
    paragraph = records.lines - np.arange(len(records))

    def rank(at: int) -> tuple[bool, int, int, int]:
        names = len(set(above[at]) - {""})
        return (
            counts[at] <= records.widths[first:].max(),
            names,
            paragraph[at],
            at if width == 1 else -at,
        )

    if candidates := [at for at in range(first) if fits[at]]:
        return max(candidates, key=rank)
    if _are_names(head, first):
        return first
    # Some programs write the names as the last comment.
    for at in range(first - 1, -1, -1):
        if comments[at] and records.widths[at] == width + (context.options.separator == " "):
            return at if wordy[at] else None
    return None


def _are_names(head: Head, first: int) -> bool:
    """Whether a first record's numbers are names: years, wavelengths, or 0, 1, 2."""
    columns = head.number[first]
    values, below = head.values[first, columns], head.values[first + 1 :, columns]
    if len(values) < 2 or not len(below):
        return False
    steps = np.diff(values)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    years = (np.abs(values - 2000) <= 150).all() and (values % 1 == 0).all()
    even = len(values) >= 20 or (len(values) >= 5 and np.ptp(steps) <= np.abs(steps).mean() / 10)
    if years or even:
        alike = (np.abs(below - values) <= np.ptp(values) + 150 * years).all(axis=1)
        alike &= years or (np.diff(below) * np.sign(steps) > 0).all(axis=1)
        return bool(alike.mean() < 0.5)
    only_word = head.word[first] & head.numeric & ~head.word[first + 1 :].any(axis=0)
    counting = (steps == 1).all() and values[0] in (0, 1)
    return bool(only_word[0] or (counting and (below % 1 > 0).any(axis=0).all()))


def usual_width(records: Records) -> int:
    """The most common number of cells; of equally common ones, that of the later records."""
    widths = records.widths
    counts = np.bincount(widths)
    return int(widths[counts[widths] == counts.max()][-1])


def comments_among(records: Records, width: int) -> Bools:
    """Records that start with a comment mark and are not shaped like a row."""
    found = records.matches(r"^\s*(?:#|%|//)").copy()
    for at in np.flatnonzero(found):
        cells = records.cells(at)
        shaped = len(cells) == width and (any(cells[1:]) or width == 1)
        spaced = _HASH.match(cells[0])
        alone = records.joint == " " and _COMMENT_MARK.fullmatch(cells[0])
        found[at] = bool(COMMENT.match(cells[0]) and (not shaped or spaced or alone))
    return found
