"""Time frames, clusters, profiles, outliers and exports, on shapes that could hide a slow corner.

Run as `python -m benchmarks.answers`. Times are in milliseconds. Each answer is timed on its first
call, with whatever it builds and keeps, except "selection, again".
"""

from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl

from benchmarks.timing import print_table
from benchmarks.workloads import blobs
from somscope.analysis.frames import Framer
from somscope.compute import warm_up
from somscope.maps.build import build_map
from somscope.maps.exports import write_rows
from somscope.maps.units import in_units
from somscope.som import SOM
from somscope.tables import Preparation, read_table

# Rows, features, and the map's side.
SHAPES = [(10_000, 20, 33), (1_000_000, 20, 65), (300_000, 12, 257), (500, 10_000, 11)]


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = perf_counter()
    result = call()
    return 1000 * (perf_counter() - start), result


def measure(rows: int, features: int, side: int) -> Iterator[tuple[str, float]]:
    values = blobs(rows, features)
    kinds = (values[:, :3] > 0).sum(axis=1)
    frame = pl.DataFrame(values).with_columns(
        id=pl.format("row-{}", pl.int_range(rows)), kind=pl.Series(list("abcd")).gather(kinds)
    )
    table = read_table(frame)
    preparation = Preparation.fit(table)
    samples = preparation.apply(table)
    som = SOM(rows=side, cols=side)
    fitting, epochs = timed(lambda: list(som.fit_iter(samples, labels=False)))
    yield "training, for comparison", fitting

    invert = partial(in_units, preparation)
    framer = Framer(samples, kinds, som.metric, preparation.feature_names, invert)
    frames = [timed(lambda e=e: framer.estimate(e).model_dump_json())[0] for e in epochs[-5:]]
    yield "a frame as JSON, last level", float(np.median(frames[1:]))

    building, trained = timed(lambda: build_map(som, table, preparation, samples, "kind"))
    yield "errors, cluster tree and outlier scores", building
    explorer, nodes = trained.explore(), list(range(side * side // 5))
    answers = {
        "summary": trained.summary,
        "overview": explorer.overview,
        "suggested clusters with profiles": explorer.clusters,
        "40 clusters with profiles": lambda: explorer.clusters(min(40, trained.tree.most)),
        "selection with histograms": lambda: explorer.selection(nodes),
        "selection, again": lambda: explorer.selection(nodes[1:]),
        "label plane": lambda: explorer.label_plane("kind"),
        "sorted page of rows": lambda: explorer.rows(sort=trained.feature_names[0]),
        "search by id": lambda: explorer.rows(search="row-77"),
        "oddest rows with reasons": explorer.outliers,
        **{kind: partial(trained.export, kind) for kind in ("npz", "json", "csv", "cod")},
        "assigned rows as CSV": lambda: write_rows(explorer.assigned(), BytesIO(), "csv"),
        "placing the rows anew": lambda: trained.explore(table),
    }
    for name, answer in answers.items():
        yield name, timed(answer)[0]


def main() -> None:
    warm_up()
    list(measure(300, 5, 5))
    columns = [dict(measure(*shape)) for shape in SHAPES]
    head = ["ms", *(f"{rows:,}×{features:,}, {side}×{side}" for rows, features, side in SHAPES)]
    print_table(head, ([name, *(f"{one[name]:,.0f}" for one in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
