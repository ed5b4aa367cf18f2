"""From cells to numbers, as people write them.

Each cell is read alone and gets flags that say what it was. What only its column or its file can
tell, such as whether 1,234 has decimals, is settled from the flags afterward.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from somscope.arrays import Bools, Floats, Ints
from somscope.tables.blocks import over_blocks
from somscope.tables.statistics import count_each

Flags = NDArray[np.uint8]

# An empty cell has no flag.
NUMBER = 1
WORD = 2
MARKER = 4  # NA, a spreadsheet error, an infinity
LIMIT = 8  # <0.01
POINT = 16  # shows that the decimal mark is a point
COMMA = 32
UNSURE = 64  # with POINT or COMMA: that mark may separate thousands instead
SYMBOL = 128  # had a unit, or a currency or percent sign

HUGE = 1e100  # Beyond this lie fill values such as 1.8e308, and sums of cubes overflow.
CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr|zł|Kč)"

_MARKER = (
    r"(?i)^(?:n\.?[/ ]?a\.?|[-+]?nan|nat|<na>|null|\(null\)|\\N|missing|[-+]?(?:inf|infinity|∞)"
    r"|[-–—.?…:*]{1,3}|#[\p{L}/0¡¿ ]+[!?]|#N/?[AVBD]|#{3,}|Err:\d+)$"
)
_SPACED = r"[0-9]{1,3}(?:[\s'’][0-9]{3})+(?:[.,][0-9]*)?"
_COMMAS = r"[0-9]{1,3}(?:(?:,[0-9]{2,3})+,[0-9]{3}(?:\.[0-9]*)?|,[0-9]{3}\.[0-9]*)"
_POINTS = r"[0-9]{1,3}(?:(?:\.[0-9]{3}){2,}(?:,[0-9]*)?|\.[0-9]{3},[0-9]*)"
_SIMPLE = r"(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+|D[-+][0-9]+)?"
_DIGITS = f"(?:{_SPACED}|{_COMMAS}|{_POINTS}|{_SIMPLE})"
_SIGNED = rf"[-+]?\s?(?:{CURRENCY}\s*[-+]?)?{_DIGITS}\s?(?:{CURRENCY}|[%‰])?"
_DRESSED = rf"^'?(?:(?:[<>]=?|[≤≥])?\s*{_SIGNED}|(?:{CURRENCY}\s*)?\({_SIGNED}\)|{_DIGITS}[-+])'?$"
_THOUSANDS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
# Full-width digits and signs, and typographic minus signs.
_LOOKALIKES = {chr(ord(char) + 0xFEE0): char for char in "0123456789.,+-%"} | {"−": "-", "–": "-"}


@dataclass
class Parsed:
    values: Floats  # NaN where a cell is no number
    flags: Flags
    markers: set[str] = field(default_factory=set)

    @classmethod
    def of_shape(cls, columns: int, rows: int) -> Self:
        return cls(np.empty((columns, rows)), np.empty((columns, rows), np.uint8))

    @classmethod
    def of_numbers(cls, values: Floats) -> Self:
        """Take over an array of typed numbers."""
        finite = (values < HUGE) & (values > -HUGE)
        parsed = cls(values, finite.view(np.uint8))
        if not finite.all():
            infinite = ~finite & ~np.isnan(values)
            parsed.markers = {f"{value:g}" for value in np.unique(values[infinite])}
            parsed.flags[infinite], values[infinite] = MARKER, np.nan
        return parsed

    def count(self, flag: int) -> Ints:
        """How many cells of each column have a flag."""
        return np.concatenate(
            over_blocks(lambda block: count_each(self.flags[block] & flag != 0), *self.flags.shape)
        )


def parse_cells(cells: pl.Series, missing: list[str] | None = None, marks: bool = True) -> Parsed:
    """Read cells as numbers. Without `marks`, no comma is expected and points go unflagged."""
    parsed = _bare(cells) if marks else Parsed.of_numbers(_cast(cells))
    rest = parsed.flags & NUMBER == 0
    if not rest.any():
        return parsed
    text = cells.filter(rest).fill_null("").str.strip_chars()
    filled = (text != "").to_numpy()
    marked = _has(text, _MARKER) if missing is None else text.is_in(missing).to_numpy() & filled
    marked = marked | (parsed.flags[rest] == MARKER)
    parsed.markers = set(text.filter(marked).unique())
    parsed.flags[rest] = np.where(marked, np.uint8(MARKER), filled * np.uint8(WORD))

    if not is_ascii(text):
        text = text.str.replace_many(_LOOKALIKES)
    dressed = _has(text, _DRESSED) & ~marked
    if dressed.any():
        found = _undress(text.filter(dressed))
        places = np.flatnonzero(rest)[dressed]
        parsed.values[places], parsed.flags[places] = found.values, found.flags
    return parsed


def is_ascii(text: pl.Series) -> bool:
    return bool(text.str.len_bytes().sum() == text.str.len_chars().sum())


def _cast(cells: pl.Series) -> Floats:
    return cells.cast(pl.Float64, strict=False).to_numpy(writable=True)


def _has(cells: pl.Series, pattern: str) -> Bools:
    return cells.str.contains(pattern).fill_null(False).to_numpy()


def _bare(cells: pl.Series) -> Parsed:
    """Digits with at most one mark, which is taken as the decimal mark."""
    parsed = Parsed.of_numbers(_cast(cells.str.replace(",", ".", literal=True)))
    number = parsed.flags == NUMBER
    for flag, pattern in ((POINT, r"\."), (COMMA, ","), (UNSURE, _THOUSANDS)):
        parsed.flags |= (number & _has(cells, pattern)) * np.uint8(flag)
    return parsed


def _undress(cells: pl.Series) -> Parsed:
    """Numbers with thousands separators, symbols, accountants' signs or detection limits."""
    digits = cells.str.extract(r"[.,]?[0-9](?:.*[0-9])?", 0).str.replace("D", "e", literal=True)
    commas, points = _has(digits, f"^{_COMMAS}$"), _has(digits, f"^{_POINTS}$")
    bare = digits.str.replace_all(r"[\s'’]", "")
    for grouped, mark in ((commas, ","), (points, ".")):
        bare = bare.str.replace_all(mark, "", literal=True).zip_with(pl.Series(grouped), bare)
    parsed = _bare(bare)
    parsed.values[_has(cells, r"^[^0-9]*[-(]|-$")] *= -1
    # Half the limit is the usual stand-in for a concentration too small to measure.
    parsed.values[_has(cells, "^[<≤]") & (parsed.values > 0)] /= 2
    limit, symbol = _has(cells, r"[<>≤≥]|\+$"), _has(cells, rf"{CURRENCY}|[%‰]")
    for flag, where in ((POINT, commas), (COMMA, points), (LIMIT, limit), (SYMBOL, symbol)):
        parsed.flags |= (where & (parsed.flags != MARKER)) * np.uint8(flag)
    return parsed
