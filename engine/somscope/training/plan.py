"""From settings and rows to a running algorithm: what is left unset, and what cannot be done."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import psutil

from somscope.arrays import Floats
from somscope.compute.cpu.threads import serial_blas
from somscope.compute.shard import Checkpoint, Shard, Survey
from somscope.errors import InputError
from somscope.lattice import Lattice
from somscope.settings import Settings, check, with_defaults
from somscope.training import batch, cascade, log2, online
from somscope.training.epoch import Epoch, Job
from somscope.training.start import Start

_BYTES_PER_WEIGHT, _BYTES_PER_NODE = 48, 600  # sums, counts, a few copies; lattice and tree


def begin(
    shard: Shard, weight: Floats | None, settings: Settings, checkpoint: Checkpoint
) -> tuple[Settings, Iterator[Epoch]]:
    """Check the job and resolve its settings. Training happens as the epochs are drawn."""
    settings, given = _set_aside_weights(with_defaults(settings), shard.shape[1])
    if settings.rows and settings.cols:
        _check_memory(settings.rows, settings.cols, shard.shape[1])
    survey = shard.survey()
    if not (survey.low <= survey.high).any():
        raise InputError("Every cell is missing. Give rows with at least one number.")
    if settings.metric == "correlation" and shard.shape[1] < 2:
        raise InputError("metric cannot be correlation with one feature. Use euclidean.")
    if settings.random_state is None:
        settings.random_state = int(np.random.default_rng().integers(2**32))
    rng = np.random.default_rng(settings.random_state)
    start = Start(shard, survey, weight, rng)
    with serial_blas():
        rows, cols = settings.rows, settings.cols = start.shape(settings)
        _check_memory(rows, cols, shard.shape[1])
        lattice = Lattice(rows, cols, settings.topology == "hexagonal", settings.toroidal)
        subdivides = given is None and settings.algorithm in ("cascade", "log2")
        levels = lattice.levels() if subdivides else [lattice]
        nodes = start.weights(str(settings.init), levels[0]) if given is None else given
    if settings.sigma_start is None and settings.sigma_end is not None:
        # A fresh map is ordered by a wide neighborhood; a subdivided or given one is in order.
        wide = given is None and settings.algorithm != "cascade"
        settings.sigma_start = max(wide * max(rows, cols) / 4, 2 * settings.sigma_end)

    job = Job(shard, survey, weight, settings, lattice, rng, checkpoint)
    nodes = np.ascontiguousarray(nodes, _precision(survey))
    if settings.algorithm in ("cascade", "log2"):
        epochs = (cascade if settings.algorithm == "cascade" else log2).train(job, nodes, levels)
    else:
        epochs = (batch if settings.algorithm == "batch" else online).train(job, nodes)
    # BLAS is limited once an epoch, not in each of its many calls, and is free between epochs.
    return settings, iter(serial_blas()(lambda: next(epochs, None)), None)


def _set_aside_weights(settings: Settings, features: int) -> tuple[Settings, Floats | None]:
    """An `init` array as (nodes, features), with the settings that its shape implies."""
    if isinstance(settings.init, str):
        return settings, None
    try:
        given = np.asarray(settings.init, dtype=float)
    except (TypeError, ValueError):
        given = np.empty(0)
    rows, cols = settings.rows, settings.cols
    if given.ndim == 3:
        rows, cols = rows or given.shape[0], cols or given.shape[1]
    shapes = [(rows, cols, features), ((rows or 0) * (cols or 0), features)]
    if not given.size or given.shape not in shapes or not np.isfinite(given).all():
        raise InputError(
            f"init must be pca, sample, random or finite weights of shape "
            f"({rows or 'rows'}, {cols or 'cols'}, {features}), not {given.shape}."
        )
    shaped = replace(settings, rows=rows, cols=cols)
    check(vars(shaped))
    return shaped, given.reshape(-1, features)


def _check_memory(rows: int, cols: int, features: int) -> None:
    needed = rows * cols * (features * _BYTES_PER_WEIGHT + _BYTES_PER_NODE)
    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"A {rows}×{cols} map of {features:,} features needs about {needed / 1e9:,.1f} GB of "
            f"memory, and {free / 1e9:,.1f} GB is free. Use fewer rows and cols."
        )


def _precision(survey: Survey) -> type[np.floating]:
    """The rows' own, unless a large offset would leave float32 weights too few digits."""
    spread = (survey.high.astype(float) - survey.low).max()
    return survey.dtype if spread > survey.magnitude * 1e-3 else np.float64
