"""What the command prints for a person. Users' text is never markup or a terminal code."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Column, Table

from somscope.tables.options import TableSummary

if TYPE_CHECKING:
    from somscope import Map
    from somscope.analysis.results import Cluster
    from somscope.training.epoch import Epoch

_SHOWN_COLUMNS = 200
_SHOWN = 3  # A cluster's traits, label columns and values of each.
_SHOWN_OUTLIERS = 5

_out = Console(markup=False, emoji=False, highlight=False)
_err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def plain(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


@contextmanager
def progress() -> Iterator[Callable[["Epoch"], None]]:
    """A bar on standard error, and the callback that moves it."""
    parts = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*parts, console=_err, disable=not _err.is_terminal, transient=True) as bar:
        task = bar.add_task("Reading", total=None)

        def on_epoch(epoch: "Epoch") -> None:
            doing = f"Training {epoch.lattice.rows}×{epoch.lattice.cols}"
            doing = "Clustering" if epoch.number == epoch.total else doing
            bar.update(task, description=doing, completed=epoch.number, total=epoch.total)

        yield on_epoch


def table(summary: TableSummary) -> None:
    _say(f"{summary.rows:,} rows, {len(summary.columns):,} columns")
    _notices(summary.notices)
    _grid(
        ("column", "kind", "role", "missing", "mean", "note"),
        (
            (
                column.name,
                column.kind,
                column.role,
                f"{column.missing:,}",
                "" if column.mean is None else f"{column.mean:,.6g}",
                f"{column.scaling} scaling" if column.role == "feature" else column.reason,
            )
            for column in summary.columns[:_SHOWN_COLUMNS]
        ),
    )
    if (hidden := len(summary.columns) - _SHOWN_COLUMNS) > 0:
        _say(f"... and {hidden:,} more columns, which --json lists.")


def trained(trained: "Map", output: Path) -> None:
    summary, explorer = trained.summary(), trained.explore()
    clustering, outliers = explorer.clusters(), explorer.outliers(limit=_SHOWN_OUTLIERS)
    _notices(summary.notices)
    _say(
        f"Trained a {summary.rows}×{summary.cols} {summary.topology} map with "
        f"{summary.settings['algorithm']} on the {summary.device}: "
        f"{summary.hits.numpy().sum():,} rows, {len(summary.features):,} features.",
        f"Quantization error {summary.quantization_error:.4g}, "
        f"topographic error {summary.topographic_error:.3f}.",
        "",
        f"{clustering.k} clusters (the map suggests {clustering.suggested}). {clustering.note}",
    )
    for cluster in clustering.clusters:
        _cluster(cluster)
    _say("", f"{outliers.flagged:,} outliers ({outliers.share:.1%} of the rows).")
    _say(*(f"  {row.id}: {row.explanation}" for row in outliers.rows if row.outlier))
    _say("", f"Saved {output}")


def assigned(notices: list[str], rows: int, outliers: int, output: Path) -> None:
    """On standard error, since the output may be /dev/stdout."""
    _notices(notices, _err)
    _say(f"Assigned {rows:,} rows, of which {outliers:,} are outliers. Saved {output}", to=_err)


def _cluster(cluster: "Cluster") -> None:
    _say("", f"Cluster {cluster.id}, {cluster.size:,} rows ({cluster.share:.0%}): {cluster.name}")
    for trait in cluster.traits[:_SHOWN]:
        _say(f"  {trait.feature}: {trait.mean:,.5g}, against {trait.rest:,.5g} in the rest")
    for mix in cluster.labels[:_SHOWN]:
        shares = ", ".join(f"{one.share:.0%} {one.value}" for one in mix.values[:_SHOWN])
        _say(f"  {mix.column}: {shares or 'none'}")


def _notices(notices: list[str], to: Console = _out) -> None:
    _say(*(f"Notice: {notice}" for notice in notices), to=to)


def _say(*lines: str, to: Console = _out) -> None:
    for line in lines:
        to.print(plain(line), soft_wrap=True)


def _grid(names: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    grid = Table(*(Column(name, overflow="fold") for name in names), box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*map(plain, row))
    _out.print(grid)
