"""The saved map: one `.npz` of plain arrays and JSON, with no pickle. See docs/map-files.md."""

import os
from typing import TYPE_CHECKING, Any, BinaryIO
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from somscope.arrays import Floats, Ints
from somscope.errors import InputError
from somscope.maps.record import Record

if TYPE_CHECKING:
    from somscope.maps.map import Map

FORMAT_VERSION = 1
MAX_BYTES = 4 * 2**30
_BYTES_PER_NODE = 600  # what the lattice and the answers take, however few the features
_REMEDY = "Save or download the map again as npz."


def write(trained: "Map", file: BinaryIO) -> None:
    shape = trained.weights.shape[:2]
    np.savez(
        file,
        allow_pickle=False,
        format_version=FORMAT_VERSION,
        weights=trained.weights,
        feature_names=trained.feature_names,
        hits=trained.hits.reshape(shape),
        clusters=trained.node_clusters().reshape(shape),
        cluster_names=trained.cluster_names(),
        scaled_weights=trained.scaled_weights,
        leaves=trained.leaves.reshape(shape),
        record=trained.record.model_dump_json(),
    )


def read(path: str | os.PathLike[str], max_bytes: int) -> tuple[Record, Floats, Ints, Ints]:
    """A map's record, scaled weights, hits and leaves, once they are known to agree."""
    try:
        file = open(path, "rb")  # noqa: PTH123, SIM115
    except OSError as error:
        raise InputError(f"The map cannot be opened: {error.strerror}. Check the path.") from None
    try:
        with file, ZipFile(file) as archive:
            return _unpack(archive, max_bytes)
    except InputError:
        raise
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))[:80]
        raise _damaged(f"its record is not valid{f' at {place!r}' * bool(place)}") from None
    except Exception:  # zipfile, zlib and NumPy raise a dozen kinds of error on broken bytes.
        raise InputError(
            f"The file is not a whole .npz: it is cut short, damaged or of another kind. {_REMEDY}"
        ) from None


def _unpack(archive: ZipFile, max_bytes: int) -> tuple[Record, Floats, Ints, Ints]:
    size = sum(member.file_size for member in archive.infolist())
    _check_size(size, max_bytes)
    if "format_version.npy" not in archive.namelist():
        raise InputError("The file is not a somscope map. Give an .npz that somscope saved.")
    version = _array(archive, "format_version", "iu", 0)
    if version != FORMAT_VERSION:
        raise InputError(
            f"The map has format version {version}, and this somscope reads version "
            f"{FORMAT_VERSION}. Upgrade somscope to open it."
        )
    record = Record.model_validate_json(_array(archive, "record", "U", 0).item())
    weights = _array(archive, "scaled_weights", "f", 3)
    _check_size(size + _BYTES_PER_NODE * weights.shape[0] * weights.shape[1], max_bytes)
    hits, leaves = (_array(archive, name, "iu", 2).astype(np.int64) for name in ("hits", "leaves"))
    features = len(record.preparation.feature_names)
    if not (weights.size and weights.shape == (*hits.shape, features) == (*leaves.shape, features)):
        raise _damaged("its arrays differ in shape")
    if not (
        np.abs(weights).max() <= np.finfo(np.float32).max
        and 0 <= hits.min() <= hits.max() < 2**40 * hits.any()
        and 0 <= leaves.min() <= leaves.max() < len(record.parents)
    ):
        raise _damaged("its arrays hold impossible values")
    precision = np.float64 if weights.itemsize > 4 else np.float32
    return record, np.ascontiguousarray(weights, precision), hits.ravel(), leaves.ravel()


def _array(archive: ZipFile, name: str, kinds: str, dimensions: int) -> NDArray[Any]:
    if f"{name}.npy" not in archive.namelist():
        raise _damaged(f"it has no {name}")
    with archive.open(f"{name}.npy") as member:
        array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
    if array.dtype.kind not in kinds or array.ndim != dimensions:
        raise _damaged(f"its {name} array is of the wrong kind")
    return array


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(
            f"The map unpacks to {size:,} bytes, and the limit on unpacked size is {max_bytes:,}. "
            "Raise the limit, or train a smaller map."
        )


def _damaged(cause: str) -> InputError:
    return InputError(f"The map is damaged: {cause}. {_REMEDY}")
