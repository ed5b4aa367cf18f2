"""The estimator's input, checked and opened as a shard."""

from typing import Any

import numpy as np
from sklearn.utils.validation import _check_sample_weight, validate_data

from somscope.arrays import Floats
from somscope.compute import open_shard
from somscope.compute.shard import Shard
from somscope.errors import InputError
from somscope.settings import Settings

_LARGEST = 1e150  # squares of larger numbers overflow float64


def for_training(
    som: Any, X: Any, sample_weight: Any, settings: Settings
) -> tuple[Shard, Floats | None]:
    X = _validate(som, X, reset=True)
    weight = None
    if sample_weight is not None:
        weight = _check_sample_weight(sample_weight, X, dtype=float, ensure_non_negative=True)
    return _finite(open_shard(X, settings.metric, weight)), weight


def for_search(som: Any, X: Any, settings: Settings) -> Shard:
    return _finite(open_shard(_validate(som, X, reset=False), settings.metric))


def _validate(som: Any, X: Any, reset: bool) -> Any:
    checked = validate_data(som, X, reset=reset, ensure_all_finite=False)
    if checked.dtype.kind not in "fiub" or checked.dtype.itemsize > 8:
        checked = checked.astype(float)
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
