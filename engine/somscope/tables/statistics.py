"""Figures for each column of an array of shape (columns, rows), in which NaN is missing."""

from typing import NamedTuple

import numpy as np

from somscope.arrays import Bools, Floats, Ints
from somscope.tables.blocks import over_blocks

BINS = 20


class Moments(NamedTuple):
    """Each is NaN for a column with no value."""

    low: Floats
    high: Floats
    mean: Floats
    std: Floats
    skew: Floats
    present: Floats


def count_each(cells: Bools) -> Ints:
    """True cells by column. NumPy counts a long column many times faster without an axis."""
    if cells.shape[1] < 2000:
        return np.asarray(cells.sum(axis=1))
    return np.array([np.count_nonzero(column) for column in cells], np.intp)


def moments(values: Floats) -> Moments:
    parts = over_blocks(lambda block: _moments(values[block]), *values.shape)
    return Moments(*np.concatenate(parts, axis=1))


def _moments(values: Floats) -> Floats:
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    absent = np.isnan(values)
    count = values.shape[1] - count_each(absent)
    # Measured from the lowest value, so that a large offset costs no digits.
    centered = values - low[:, None]
    centered[absent] = 0
    with np.errstate(all="ignore"):
        mean = centered.sum(axis=1) / count
        centered -= mean[:, None]
        centered[absent] = 0
        std = np.sqrt(np.einsum("ij,ij->i", centered, centered) / count)
        skew = np.einsum("ij,ij,ij->i", centered, centered, centered) / count / std**3
    return np.array([low, high, low + mean, std, skew, count])


def histograms(values: Floats) -> Ints:
    """Counts in equal bins from each column's lowest value to its highest."""

    def count(block: slice) -> Ints:
        part = values[block] - np.fmin.reduce(values[block], axis=1)[:, None]
        span = np.fmax.reduce(part, axis=1)[:, None]
        part = np.minimum(part / np.where(span > 0, span, 1) * BINS, BINS - 1)
        part += np.arange(len(part))[:, None] * BINS
        bins = part[~np.isnan(part)].astype(np.intp)
        return np.bincount(bins, minlength=len(part) * BINS).reshape(-1, BINS)

    return np.concatenate(over_blocks(count, *values.shape))
