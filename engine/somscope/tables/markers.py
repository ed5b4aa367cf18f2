"""Find numbers, such as -999, that stand for a missing cell."""

import re

import numpy as np

from somscope.arrays import Bools, Floats
from somscope.tables.context import Context, Known
from somscope.tables.wording import counted, named

_NINES = re.compile(r"-?9{2,}(?:\.9+)?|-9|-999\.25|-32768")
_ROUND = re.compile(r"-[1-9]00+")


def mask_markers(
    values: Floats, numeric: Bools, names: list[str], context: Context
) -> dict[int, list[float]]:
    """Put NaN for each marker in `values` (columns, rows). Returns the markers by column."""
    if context.options.missing is None:
        markers = _guess(values, numeric, [context.known_as(name) for name in names])
    else:
        given = [cell.replace(",", ".").replace("−", "-") for cell in context.options.missing]
        numbers = [float(cell) for cell in given if re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", cell)]
        markers = {column: numbers for column in np.flatnonzero(numeric).tolist() if numbers}
    masked: dict[float, dict[str, int]] = {}
    for column, found in markers.items():
        for marker in found:
            cells = values[column] == marker
            if cells.any():
                values[column, cells] = np.nan
                masked.setdefault(marker, {})[names[column]] = int(cells.sum())
    for marker, counts in masked.items():
        context.notices.append(
            f"Read {marker_text(marker)} as missing in {counted(sum(counts.values()), 'cell')} of "
            f"{named('column', counts)}. If it is a real value, set the missing markers."
        )
    return markers


def marker_text(marker: float) -> str:
    return repr(marker).removesuffix(".0")


def _guess(values: Floats, numeric: Bools, known: list[Known | None]) -> dict[int, list[float]]:
    """A marker is a conventional value at one end of its column, far from all the others.

    A round negative, such as -200, must be so in two columns. Once a file has shown a marker, a
    smaller gap is enough in its other columns. -1 and 0 are never guessed.
    """
    suspects: dict[float, dict[int, int]] = {}
    for ends in (np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)):
        for column in np.flatnonzero(numeric & (np.abs(ends) >= 9)).tolist():
            text = marker_text(marker := float(ends[column]))
            if _NINES.fullmatch(text) or _ROUND.fullmatch(text):
                evidence = _evidence(marker, values[column], known[column])
                suspects.setdefault(marker, {})[column] = evidence

    markers = {column: list(seen.markers) for column, seen in enumerate(known) if seen}
    for marker, columns in suspects.items():
        strong = sum(evidence == 2 for evidence in columns.values())
        if strong >= (1 if _NINES.fullmatch(marker_text(marker)) else 2):
            for column, evidence in columns.items():
                if evidence and marker not in markers.setdefault(column, []):
                    markers[column].append(marker)
    return markers


def _evidence(marker: float, column: Floats, known: Known | None) -> int:
    """0: the value fits in with the rest. 1: it stands apart. 2: it cannot be one of them."""
    rest = column[np.isfinite(column) & (column != marker)]
    rest = np.append(rest, [known.low, known.high]) if known else rest
    if not len(rest):
        return 1
    low, high = rest.min(), rest.max()
    gap = max(low - marker, marker - high)
    if gap <= 0 or (marker > 0 and np.mean(np.floor(rest) % 10 == 9) > 0.4):  # Prices end in 9.
        return 0
    if marker < 0:
        far = gap > high - low or (low >= 0 and marker < -9)
    else:
        far = marker > 4 * max(high, -low)
    # Short and round numbers also occur by chance, but then seldom twice.
    long = abs(marker) >= 999 and _NINES.fullmatch(marker_text(marker))
    if far and high > low and (long or np.count_nonzero(column == marker) > 1):
        return 2
    return int(far or gap > (high - low) / 2)
