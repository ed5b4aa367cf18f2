"""From text to records: the separator and the quotes."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl
from clevercsv import Detector

from somscope.errors import InputError
from somscope.tables.context import Context
from somscope.tables.records import JOINT, Records, escaped, joined

SEPARATORS = {",": "commas (decimal ones too)", ";": "semicolons", "\t": "tabs", " ": "spaces"}
COMMENT = re.compile(r"\s*(?:#(?![A-Z/0]+[!?]|N/A)|%|//)")  # #DIV/0! is a cell, not a comment

_SAMPLE_LINES = 40
_SAMPLE_CHARS = 20_000
_NUMBER = re.compile(r"[-+]?(?:(?:\d*[.,])?\d+(?:[eE][-+]?\d+)?|\d{1,3}(?:\.\d{3})+,\d+)")


def split_lines(text: bytes) -> pl.Series:
    text = text.rstrip(b"\x1a") or b"\n"  # DOS ended files with that byte.
    if b"\r" in text[:_SAMPLE_CHARS] and text.count(b"\r") > 2 * text.count(b"\n"):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")  # Excel's "Macintosh" CSV
    guard = text.startswith((b"x^", b"x\x01", b"x\xda"))  # polars would take these for zlib
    lines = pl.read_lines(b"\n" * guard + text).to_series()[int(guard) :]
    return lines.str.strip_chars_end("\r") if b"\r" in text else lines


def take_separator_line(lines: pl.Series, context: Context) -> pl.Series:
    """Obey a first line such as `sep=;`, as Excel does."""
    if len(lines) and (match := re.fullmatch(r'"?sep=([\t !#-~])"?', lines[0])):
        context.resolve(separator=context.options.separator or match[1])
        return lines.scatter(0, "")
    return lines


def guess_separator(lines: pl.Series) -> str:
    """Judge by lines well into the file, where titles have ended."""
    head = [line[:_SAMPLE_CHARS] for line in lines.head(10_000) if line.strip()]
    head = ([line for line in head if not COMMENT.match(line)] or head)[: 10 * _SAMPLE_LINES]
    longest = max(map(len, head), default=1)
    sample = "\n".join(head[-min(_SAMPLE_LINES, _SAMPLE_CHARS // longest) :])
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","

    # Under a header of one cell, 37,1 is a number and not two.
    first = next((at for at, line in enumerate(head) if _NUMBER.fullmatch(line.strip())), 0)
    commas = [line.strip() for line in head[first:] if "," in line]
    numbers = sum(bool(_NUMBER.fullmatch(line)) for line in commas)
    if first and "," not in head[first - 1] and numbers > 0.9 * len(commas):
        return ";"
    # Whitespace separates where it frees as many numbers, and gives evener rows.
    rows = [line for line in head if "\t" in line] if separator == "\t" else head
    rows = [re.sub(r'"[^"]*"', "q", line) for line in rows]
    spaced, split = [line.split() for line in rows], [line.split(separator) for line in rows]
    evener = _even_rows(spaced) > max(_even_rows(split), (len(rows) - 1) * (separator == "\t"))
    return " " if evener and _numbers(spaced) >= max(1, _numbers(split)) else separator


def _even_rows(rows: list[list[str]]) -> int:
    """How many rows have the usual number of cells, if that is more than one."""
    widths = Counter(map(len, rows)).most_common(1)
    return sum(count for width, count in widths if width > 1)


def _numbers(rows: list[list[str]]) -> int:
    """The digits that stand in cells of a number alone."""
    cells = (cell.strip() for row in rows[-_SAMPLE_LINES:] for cell in row)
    return sum(sum(map(str.isdigit, cell)) for cell in cells if _NUMBER.fullmatch(cell))


def split_cells(lines: pl.Series, separator: str) -> Records:
    """Remove the quotes, and join the lines that a quoted cell spans."""
    if separator == " ":
        lines = lines.str.strip_chars()
    quoted = lines.str.contains('"', literal=True).arg_true().to_numpy()
    # Quotes around a cell that needs none can simply go. The csv module reads the other lines.
    gap = r" \t" if separator == " " else escaped(separator)
    cell = f'(?:"[^"{gap}]*"|[^"{gap}]*)'
    hard = quoted[~lines[quoted].str.contains(f"^{cell}(?:[{gap}]{cell})*$").to_numpy()]
    text = lines.str.replace_all(r"[ \t]{2,}|\t", " ") if separator == " " else lines
    if len(quoted):
        text = text.str.replace_all('"', "", literal=True)
    if not len(hard):
        return Records.of(text, separator)

    text = text.str.replace_all(JOINT, " ", literal=True)
    text = text.str.replace_all(separator, JOINT, literal=True)
    continued = np.zeros(len(lines), bool)
    source, parsed = lines.to_list(), {}
    for start in hard.tolist():
        if not continued[start]:
            cells, count = _quoted_record(source, start, separator)
            parsed[start] = joined(cells)
            continued[start + 1 : start + count] = True
    return Records.of(text.scatter(list(parsed), list(parsed.values())), JOINT).without(continued)


def _quoted_record(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """The cells of the record that begins at `start`, and the number of lines it takes."""

    def onward() -> Iterator[str]:
        for at in range(start, len(lines)):
            line = lines[at].replace("\r", " ")
            yield (line.replace("\t", " ") if separator == " " else line) + "\n"

    if COMMENT.match(lines[start]) and lines[start].count('"') % 2:
        return lines[start].split(separator), 1
    reader = csv.reader(onward(), delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
        count = reader.line_num
        if count == 1 and not cells[-1].endswith("\n"):
            return cells, 1
        # Across lines, only a quote that closes properly shows that no row was swallowed.
        next(csv.reader(onward(), delimiter=separator, skipinitialspace=True, strict=True))
        whole = [line.count(separator) == len(cells) - 1 for line in lines[start : start + count]]
        if len(cells) == 1 or not all(whole):
            return cells, count
    except csv.Error:
        pass
    raise InputError(f"Line {start + 1} opens a quote that is not closed. Close or remove it.")
