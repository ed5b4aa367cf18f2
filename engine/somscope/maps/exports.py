"""A map, or the rows assigned to it, as files for other programs."""

import re
from collections.abc import Callable
from io import BytesIO
from typing import TYPE_CHECKING, BinaryIO, Literal

import numpy as np
import polars as pl
from pydantic_core import to_json

from somscope.analysis.results import Format
from somscope.arrays import Ints
from somscope.errors import InputError
from somscope.maps import npz
from somscope.maps.placed import Placement
from somscope.tables import write_csv

if TYPE_CHECKING:
    from somscope.maps.map import Map


def export(trained: "Map", format: Format) -> bytes:
    if format not in _WRITERS:
        raise InputError(f"A map cannot be exported as {format}. Use {', '.join(_WRITERS)}.")
    file = BytesIO()
    _WRITERS[format](trained, file)
    return file.getvalue()


def assigned(
    trained: "Map", cells: pl.DataFrame, placement: Placement, k: int | None = None
) -> pl.DataFrame:
    """Rows with their places. A row with no node has empty cells there."""
    places = _places(trained, k)
    if not set(trained.tree.branches(k or trained.k)) & set(trained.record.user_names):
        places = places.drop("som_cluster_name")
    winner = pl.Series(placement.winner)
    added = places[winner.set(winner < 0, None)].with_columns(
        som_distance=pl.Series(placement.distance, nan_to_null=True),
        som_outlier=pl.Series(placement.score, nan_to_null=True) > 1,
    )
    return _aside(cells, added).hstack(added)


def write_rows(rows: pl.DataFrame, file: BinaryIO, format: Literal["csv", "parquet"]) -> None:
    if format == "parquet":
        rows.write_parquet(file)
    else:
        write_csv(rows, file)


def _places(trained: "Map", k: int | None = None) -> pl.DataFrame:
    """One line per node."""
    row, col = np.divmod(np.arange(trained.lattice.size), trained.lattice.cols)
    clusters: Ints = trained.node_clusters(k)
    names = pl.Series(trained.cluster_names(k)).gather(clusters)
    return pl.DataFrame(
        {"som_row": row, "som_col": col, "som_cluster": clusters, "som_cluster_name": names}
    )


def _aside(own: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """The user's columns, with any that an earlier assignment added renamed and so kept."""
    taken, names = {*own.columns, *added.columns}, {}
    for name in set(own.columns) & set(added.columns):
        names[name] = name
        while names[name] in taken:
            names[name] += "_before"
    return own.rename(names) if names else own


def _weights(trained: "Map") -> pl.DataFrame:
    nodes = trained.weights.reshape(trained.nodes.shape)
    return pl.from_numpy(nodes, trained.feature_names, orient="row")


def _write_csv(trained: "Map", file: BinaryIO) -> None:
    u_matrix = trained.grid.u_matrix.numpy().ravel()
    added = _places(trained).with_columns(som_hits=trained.hits, som_u_matrix=u_matrix)
    write_csv(added.hstack(_aside(_weights(trained), added)), file)


def _write_json(trained: "Map", file: BinaryIO) -> None:
    grid = trained.grid
    content = {
        **grid.model_dump(include={"rows", "cols", "topology", "toroidal"}),
        "settings": trained.record.settings,
        "quantization_error": grid.quantization_error,
        "topographic_error": grid.topographic_error,
        "feature_names": trained.feature_names,
        "cluster_names": trained.cluster_names(),
        "clusters": trained.node_clusters().reshape(grid.rows, grid.cols).tolist(),
        "hits": grid.hits.numpy().tolist(),
        "u_matrix": grid.u_matrix.numpy().tolist(),
    }
    # One map row at a time, since as Python floats the weights take eight times their size.
    file.write(to_json(content)[:-1] + b',"weights":[')
    for row, weights in enumerate(trained.weights):
        file.write(b"," * bool(row) + to_json(weights.tolist()))
    file.write(b"]}\n")


def _write_cod(trained: "Map", file: BinaryIO) -> None:
    """SOM_PAK: a header, then a line per node, x first. Its odd rows shift right, as ours do."""
    rows, cols, features = trained.weights.shape
    topology = "hexa" if trained.lattice.hexagonal else "rect"
    neighborhood = "bubble" if trained.record.settings["neighborhood"] == "bubble" else "gaussian"
    names = " ".join(map(_word, trained.feature_names))
    file.write(f"{features} {topology} {cols} {rows} {neighborhood}\n#n {names}\n".encode())
    labels = [_word(f"c{cluster} {name}") for cluster, name in enumerate(trained.cluster_names())]
    added = pl.Series("som_cluster", labels).gather(trained.node_clusters()).to_frame()
    _aside(_weights(trained), added).hstack(added).write_csv(
        file, include_header=False, separator=" ", quote_style="never"
    )


def _word(text: str) -> str:
    """Text as one word that no spreadsheet splits, or runs as a formula."""
    return re.sub(r'^(?=[=+\-@]|$)|[\s\x00-\x1f,;"]+', "_", text)


_WRITERS: dict[Format, Callable[["Map", BinaryIO], None]] = {
    "npz": npz.write,
    "json": _write_json,
    "csv": _write_csv,
    "cod": _write_cod,
}
