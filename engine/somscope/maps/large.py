"""Train on more rows than memory holds, from this machine's disk or on a Dask cluster."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from somscope.analysis import quality
from somscope.arrays import Floats, Ints
from somscope.compute import is_dask, open_shard
from somscope.compute.cpu import threads
from somscope.errors import InputError
from somscope.maps.map import Map
from somscope.maps.pieces import Each, Piece, Pieces
from somscope.som import SOM
from somscope.tables import Preparation

_CONNECT_SECONDS = 5
_BLOCK_CELLS = 2**24


@contextmanager
def on_disk(pieces: Pieces, preparation: Preparation) -> Iterator[Floats]:
    """The prepared rows, mapped from a temporary file that has no name and so cannot be left."""
    shape = pieces.rows, len(preparation.features)
    needed, folder = 4 * shape[0] * shape[1], tempfile.gettempdir()
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"The prepared rows need {needed / 1e9:,.1f} GB in {folder}, which has "
            f"{free / 1e9:,.1f} GB free. Set TMPDIR to a folder on a larger disk."
        )
    with tempfile.TemporaryFile() as file:
        for piece in pieces.all:
            file.write(_prepare(piece, preparation).data)
        file.flush()
        yield np.memmap(file, np.float32, "r", shape=shape)


@contextmanager
def connect(scheduler: str) -> Iterator[Each]:
    """Make a cluster Dask's default for the length of the block, and give a `map` that uses it."""
    if not find_spec("distributed"):
        raise InputError("A scheduler needs Dask. Install somscope's extra dask.")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, _CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler has no workers. Start one with `dask worker {scheduler}`."
            ) from None
        yield lambda *call: client.gather(client.map(*call, pure=False))


def on_workers(pieces: Pieces, preparation: Preparation) -> Any:
    """The prepared rows as a Dask array, whose workers each read their own pieces."""
    import dask.array

    shared, features = dask.delayed(preparation, traverse=False), len(preparation.features)
    blocks = (
        dask.array.from_delayed(
            dask.delayed(_prepare)(dask.delayed(piece, traverse=False), shared),
            (len(piece), features),
            np.float32,
        )
        for piece in pieces.all
    )
    return dask.array.concatenate(list(blocks)).persist()


def over_all_rows(trained: Map, som: SOM, rows: Any) -> Map:
    """A map that was analyzed on a sample, with the hits and errors of all rows."""
    search = trained.nodes, som.lattice_, som.metric, som.device
    if is_dask(rows):
        import dask

        shared = dask.delayed(search, traverse=False)
        blocks = (dask.delayed(_measure_alone)(block, shared) for block in rows.to_delayed().flat)
        parts = dask.delayed(_merge)(list(blocks)).compute()
    else:
        spans = threads.slices(len(rows), max(_BLOCK_CELLS // rows.shape[1], 1))
        parts = _merge(_measure(rows[span], search) for span in spans)
    hits, errors = parts
    notice = (
        f"The map, its hits and its errors come from all {rows.shape[0]:,} rows. Column roles, "
        f"scaling, clusters, profiles and outliers come from a sample of {trained.hits.sum():,}."
    )
    figures = {
        "quantization_error": float(errors[0] / hits.sum()),
        "topographic_error": float(errors[1] / hits.sum()),
        "notices": [*trained.record.notices, notice],
    }
    return replace(trained, record=trained.record.model_copy(update=figures), hits=hits)


def _prepare(piece: Piece, preparation: Preparation) -> Floats:
    return preparation.apply(piece.read())


def _measure(block: Floats, search: Any) -> tuple[Ints, Floats]:
    """A block's hits, and its two errors times its number of rows."""
    nodes, lattice, metric, device = search
    found = open_shard(block, metric, None, device, len(nodes)).nearest(nodes, second=True)
    hits = quality.hits(found.winner, lattice)
    errors = quality.quantization_error(found), quality.topographic_error(found, lattice)
    return hits, np.nan_to_num(errors) * hits.sum()


def _measure_alone(block: Floats, search: Any) -> tuple[Ints, Floats]:
    with threads.alone():
        return _measure(block, search)


def _merge(parts: Any) -> tuple[Any, Any]:
    hits = errors = 0
    for part in parts:
        hits, errors = hits + part[0], errors + part[1]
    return hits, errors
