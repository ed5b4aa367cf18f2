"""The whole way from a table to a map."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from numbers import Integral
from typing import Any

from pydantic import ValidationError

from somscope.analysis.clusters.tree import MOST
from somscope.analysis.frames import Framer
from somscope.analysis.labels import agreement
from somscope.analysis.results import Frame
from somscope.arrays import Floats
from somscope.errors import InputError
from somscope.maps import large
from somscope.maps.build import MOST_LABELS, build_map
from somscope.maps.map import Map
from somscope.maps.pieces import Each, Pieces
from somscope.maps.units import in_units
from somscope.settings import Metric, check
from somscope.som import SOM
from somscope.tables import ColumnChoice, Preparation, ReadOptions, Source, Table, read_table
from somscope.training.epoch import Epoch

_FEW, _MOST_TRIED = 20, 6


def train(
    source: Source | Table,
    *,
    label: str | None = None,
    clusters: int | None = None,
    reading: ReadOptions | Mapping[str, Any] | None = None,
    columns: Mapping[str, ColumnChoice | Mapping[str, Any]] | None = None,
    on_epoch: Callable[[Epoch], object] | None = None,
    on_frame: Callable[[Frame], object] | None = None,
    stop: Callable[[], bool] | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Map:
    """Read a table, prepare it, train a map on it, and find its clusters and outliers.

    Parameters
    ----------
    source : a path, a pandas or polars frame, or a `Table`; Parquet may be a folder of any size
    label : a column to keep out of the map and show over it; by default the best-fitting category
    clusters : the number of clusters, in place of the suggested one
    reading : reading options that overrule the guesses
    columns : a role, scaling or weight by column name, in place of the proposed ones
    on_epoch, on_frame : called after each epoch. Frames are built only for `on_frame`.
    stop : asked between chunks of rows. Once it returns True, the last whole epoch is the map.
    scheduler : the address of a Dask scheduler, whose workers then read a Parquet `source`
    settings : the options of `somscope.SOM`
    """
    check(settings)
    if clusters is not None and not (isinstance(clusters, Integral) and 1 <= clusters <= MOST):
        raise InputError(f"clusters cannot be {clusters!r}. Use 1 to {MOST}.")
    with ExitStack() as stack:
        pieces = Pieces.of(source, always=scheduler is not None)
        each: Each = map
        if scheduler is not None:
            if pieces is None:
                raise InputError("A scheduler's workers read Parquet. Give a file or folder of it.")
            each = stack.enter_context(large.connect(scheduler))
        table = open_table(pieces.sample(each) if pieces else source, label, reading, columns)
        preparation = Preparation.fit(table)
        rows = samples = preparation.apply(table)
        if pieces and scheduler is not None:
            rows = large.on_workers(pieces, preparation)
        elif pieces and pieces.large:
            rows = stack.enter_context(large.on_disk(pieces, preparation))
        label = label or _best_label(table, samples)
        som = SOM(**settings)

        framer = _framer(table, preparation, samples, label, som.metric) if on_frame else None
        for epoch in som.fit_iter(rows, stop=stop, labels=False):
            if on_epoch is not None:
                on_epoch(epoch)
            if on_frame and framer and epoch.number < epoch.total:
                on_frame(framer.estimate(epoch))

        trained = build_map(som, table, preparation, samples, label)
        if pieces and pieces.large:
            trained = large.over_all_rows(trained, som, rows)
    if on_frame and framer:  # After a stop, this repeats an epoch with the finished figures.
        on_frame(framer.frame(epoch, trained.grid, final=True))
    if clusters is not None:
        stopped = epoch.number < epoch.total  # Its map may be too coarse, and must be kept.
        trained.choose_clusters(min(clusters, trained.tree.most) if stopped else clusters)
    return trained


def open_table(
    source: Source | Table,
    label: str | None,
    reading: ReadOptions | Mapping[str, Any] | None,
    columns: Mapping[str, ColumnChoice | Mapping[str, Any]] | None,
) -> Table:
    """The table with the user's choices applied."""
    try:
        options = ReadOptions.model_validate(reading or {})
        choices = {name: ColumnChoice.model_validate(one) for name, one in (columns or {}).items()}
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"])) or "A choice"
        raise InputError(f"{name} cannot be {fault['input']!r}. {fault['msg']}.") from None
    table = source if isinstance(source, Table) else read_table(source, options)
    if label is not None:
        choices[label] = ColumnChoice(role="label")
    return table.with_choices(choices)


def _framer(
    table: Table, preparation: Preparation, samples: Floats, label: str | None, metric: Metric
) -> Framer:
    codes, values = (None, []) if label is None else table.labels(label)
    codes, invert = None if len(values) > MOST_LABELS else codes, partial(in_units, preparation)
    return Framer(samples, codes, metric, preparation.feature_names, invert)


def _best_label(table: Table, samples: Floats) -> str | None:
    """Of the first label columns with few values, the one that the features tell most about."""
    columns = [name for name in table.names("label") if (table.column(name).distinct or 0) <= _FEW]
    if len(columns) < 2:
        return next(iter(columns), None)
    return max(columns[:_MOST_TRIED], key=lambda name: agreement(samples, table.labels(name)[0]))
