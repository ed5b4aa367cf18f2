"""A quicker way through a long file whose rows are all regular.

The file's two ends give the layout, and polars parses the rest straight into numbers. At any sign
that the careful way would read a row differently, the shortcut gives up.
"""

import numpy as np
import polars as pl

from somscope.tables.blocks import BLOCK_CELLS, over_blocks
from somscope.tables.cells import FrameCells
from somscope.tables.numbers import COMMA, Parsed
from somscope.tables.records import JOINT, Records
from somscope.tables.totals import LABEL, ends_in_sum

END_BYTES = 2**18
PIECE_BYTES = 2**22

_PLAIN = r"^(?:-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)?$"
# A total, a comment, or a quote that polars did not take as one.
_IRREGULAR = LABEL.replace("¦", JOINT) + r'|^\s*(?:#|%|//|")|[\r\n]'


class _IrregularError(Exception):
    pass


def ends(text: bytes) -> bytes:
    """The first and the last lines, or nothing if the file is too short or wide to gain."""
    first, last = text[:END_BYTES], text[-END_BYTES:]
    if len(text) < PIECE_BYTES or first.count(b"\n") < 200:
        return b""
    return first[: first.rfind(b"\n")] + last[last.find(b"\n") :]


def parse_regular(
    text: bytes, header: list[str], sample: Records, separator: str
) -> tuple[FrameCells, Parsed] | None:
    """The cells of the text columns, and all cells parsed. `sample` is the rows of `ends(text)`."""
    # Only a hint: a cell further on that is no plain number makes polars fail.
    is_plain = pl.all().str.contains(_PLAIN).all() & (pl.all() != "").any()
    plain = sample.pick(range(len(header))).select(is_plain).row(0)
    schema = {str(at): pl.Float64 if number else pl.String for at, number in enumerate(plain)}
    if not any(plain):
        return None
    pieces = _pieces(text, int(sample.lines[0]))
    heights = over_blocks(lambda at: _count(pieces[at.start], "\n") + 1, len(pieces), BLOCK_CELLS)
    starts = np.cumsum([0, *heights]).tolist()
    whole = Parsed.of_shape(len(header), starts[-1])

    def parse_piece(block: slice) -> pl.DataFrame:
        piece, start, stop = pieces[block.start], starts[block.start], starts[block.stop]
        frame = pl.read_csv(
            b"\n" + piece, has_header=False, skip_lines=1, separator=separator, schema=schema
        )
        if frame.height != stop - start or not _is_regular(frame, piece, header, separator):
            raise _IrregularError
        part = Parsed(whole.values[:, start:stop], whole.flags[:, start:stop], whole.markers)
        FrameCells(frame).parse(None, marks=False, into=part)
        return frame.with_columns(pl.lit(None).alias(str(at)) for at in np.flatnonzero(plain))

    try:
        words = pl.concat(over_blocks(parse_piece, len(pieces), BLOCK_CELLS))
    except (_IrregularError, pl.exceptions.PolarsError):
        return None
    if np.bitwise_or.reduce(whole.flags, axis=None) & COMMA or ends_in_sum(whole.values):
        return None
    return FrameCells(words), whole


def _pieces(text: bytes, line: int) -> list[memoryview]:
    """Runs of whole lines from `line` on, each without its last line end."""
    start, pieces = 0, []
    for _ in range(line - 1):
        start = text.index(b"\n", start) + 1
    end = len(text) - text.endswith(b"\n")
    while start < end:
        stop = text.find(b"\n", start + PIECE_BYTES, end)
        stop = end if stop < 0 else stop
        pieces.append(memoryview(text)[start:stop])
        start = stop + 1
    return pieces


def _count(piece: memoryview, char: str) -> int:
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(char)))


def _is_regular(frame: pl.DataFrame, piece: memoryview, header: list[str], separator: str) -> bool:
    words, numbers = frame.select(pl.selectors.string()), frame.select(pl.selectors.float())
    for column in words:
        if column.str.contains(_IRREGULAR).any() or (column == header[int(column.name)]).any():
            return False
    # A blank line or a note has no number.
    if (
        all(numbers.null_count().row(0))
        and numbers.select(pl.all_horizontal(pl.all().is_null()).any()).item()
    ):
        return False
    if not frame.to_series(-1).has_nulls():
        return True
    # polars pads a short row in silence, so account for every separator.
    quoted = sum(column.str.count_matches(separator, literal=True).sum() for column in words)
    return _count(piece, separator) == quoted + frame.height * (frame.width - 1)
