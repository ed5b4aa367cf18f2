"""Weights in the file's units, as frames, planes and saved maps all hold them."""

import numpy as np

from somscope.arrays import Floats
from somscope.tables import Preparation


def in_units(preparation: Preparation, weights: Floats) -> Floats:
    """float32, unless that lacks the digits or the range for a feature, as for a timestamp."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.nan_to_num(preparation.invert(weights.astype(float)), copy=False)
        center, above = preparation.invert(np.outer([0.0, 1.0], np.ones(weights.shape[-1])))
        step = np.abs(above - center)
    fits = (step > np.abs(center) * 1e-5) & (step > 1e-30)
    return values.astype(np.float32) if fits.all() and np.abs(values).max() < 1e38 else values
