"""Find rows that sum up other rows. A name alone is no proof: the arithmetic must agree."""

import re
import warnings
from collections.abc import Callable

import numpy as np

from somscope.arrays import Bools, Floats
from somscope.tables.blocks import over_blocks
from somscope.tables.records import Records

_TOTAL = r"(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt)"
_STATISTIC = r"mean|average|avg|median|min|minimum|max|maximum|sd|std|stdev|std\.? dev\.?|count"
LABEL = rf"(?i)^[¦\s]*(?:[^¦]*\b{_TOTAL}\b[^¦]*|(?:{_STATISTIC}):?\s*)(?:¦|$)"
_MOST = 1000

_STATISTICS: tuple[Callable[[Floats], Floats], ...] = (
    lambda rows: np.nanmean(rows, axis=1),
    lambda rows: np.nanmedian(rows, axis=1),
    lambda rows: np.nanmin(rows, axis=1),
    lambda rows: np.nanmax(rows, axis=1),
    lambda rows: np.nanstd(rows, axis=1, ddof=1),
    lambda rows: np.isfinite(rows).sum(axis=1).astype(float),
)


def find_totals(body: Records, values: Floats) -> Bools:
    """`values` is (columns, rows)."""
    found = np.zeros(len(body), bool)
    labeled = body.matches(LABEL)
    candidates = np.union1d(np.flatnonzero(labeled), [len(body) - 1]).tolist()
    if len(candidates) > _MOST or len(body) - len(candidates) < 2:
        return found
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found[-1] = not labeled[-1] and ends_in_sum(values)
        if not labeled.any():
            return found
        plain = values[:, ~(labeled | found)]
        summaries = [statistic(plain) for statistic in _STATISTICS]
        total, largest = np.nansum(plain, axis=1), np.fmax.reduce(plain, axis=1)
        for previous, at in zip([-1, *candidates], candidates, strict=False):
            if labeled[at]:
                row, label = values[:, at], next(filter(None, body.cells(at)))
                if re.fullmatch(f"(?i)(?:{_STATISTIC}):?", label):
                    found[at] = any(_most(_near(row, other), row, 0.8) for other in summaries)
                else:
                    # Published totals are rounded, or include rows that were withheld.
                    above = bool(re.fullmatch(f"(?i){_TOTAL}:?", label)) and _most(
                        row > largest, row
                    )
                    section = values[:, previous + 1 : at]
                    found[at] = above or _most(_near(row, total), row) or _is_sum(row, section)
    return found


def ends_in_sum(values: Floats) -> bool:
    """A total in any language, or with no name, is the last row and agrees in several columns."""
    row, rest = values[:, -1], values[:, :-1]
    if rest.shape[1] < 4 or not (np.abs(row) > np.fmax.reduce(rest, axis=1)).any():
        return False
    return _is_sum(row, rest, least=2)


def _is_sum(row: Floats, rest: Floats, least: int = 1) -> bool:
    parts = over_blocks(lambda columns: np.nansum(rest[columns], axis=1), *rest.shape)
    sums = _near(row, np.concatenate(parts)) & (row != 0)
    return int(sums.sum()) >= least and _most(sums, np.where(row != 0, row, np.nan))


def _near(row: Floats, other: Floats) -> Bools:
    return np.isclose(row, other, rtol=5e-3, atol=0)


def _most(agree: Bools, row: Floats, share: float = 0.5) -> bool:
    return bool(agree.sum() >= max(1, share * np.isfinite(row).sum()))
