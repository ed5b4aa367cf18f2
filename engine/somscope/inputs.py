"""The estimator's input, checked and opened as a shard."""

from typing import Any

import numpy as np
from sklearn.utils.validation import _check_sample_weight, validate_data

from somscope.arrays import Floats
from somscope.compute import is_dask, open_shard
from somscope.compute.gpu import card
from somscope.compute.shard import Shard
from somscope.errors import InputError
from somscope.settings import DEFAULTS, Settings
from somscope.training.start import default_size

_LARGEST = 1e150  # squares of larger numbers overflow float64


def for_training(
    som: Any, X: Any, sample_weight: Any, settings: Settings
) -> tuple[Shard, Floats | None]:
    one_at_a_time = "steps" in DEFAULTS[settings.algorithm]
    if one_at_a_time and (is_dask(X) or card.holds(X)):
        raise InputError(
            f"{settings.algorithm} takes one row at a time, from this machine's memory. "
            "Use cascade or batch, or give a NumPy array."
        )
    X, weight = _validate(som, X, reset=True), None
    if sample_weight is not None:
        rows = np.empty((X.shape[0], 0))
        weight = _check_sample_weight(sample_weight, rows, dtype=float, ensure_non_negative=True)
    nodes = (settings.rows or 0) * (settings.cols or 0) or default_size(X.shape[0])
    device = "cpu" if one_at_a_time else settings.device
    return _finite(open_shard(X, settings.metric, weight, device, int(nodes))), weight


def for_search(som: Any, X: Any, settings: Settings) -> Shard:
    X = _validate(som, X, reset=False)
    return _finite(open_shard(X, settings.metric, None, som.device, som.lattice_.size))


def _validate(som: Any, X: Any, reset: bool) -> Any:
    if is_dask(X) or card.holds(X):  # scikit-learn would bring these rows here to check them.
        if X.ndim == 2 and np.isnan(X.shape).any():
            X = X.copy().compute_chunk_sizes()
        if X.ndim != 2 or not X.size or X.dtype.kind not in "fiub":
            raise InputError(f"X must be rows of numbers, not {X.dtype} of shape {X.shape}.")
        return validate_data(som, X, reset=reset, skip_check_array=True)
    checked = validate_data(som, X, reset=reset, ensure_all_finite=False)
    if checked.dtype.kind not in "fiub" or checked.dtype.itemsize > 8:
        return checked.astype(float)
    return X if isinstance(X, np.memmap) else checked


def _finite(shard: Shard) -> Shard:
    survey = shard.survey()
    beyond = np.flatnonzero(np.maximum(-survey.low, survey.high).astype(float) > _LARGEST)
    if len(beyond):
        raise InputError(
            f"Column {beyond[0]} of X holds infinity or a number beyond {_LARGEST:g}. "
            "Replace it with NaN, which marks a missing cell."
        )
    return shard
