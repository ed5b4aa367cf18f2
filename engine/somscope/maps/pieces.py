"""A Parquet file or folder as pieces that each fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np
import polars as pl

from somscope.arrays import Ints
from somscope.compute.cpu.threads import slices
from somscope.errors import InputError
from somscope.tables.files import format_of

WHOLE_CELLS = 2**26  # a table up to this size is read whole
_SMALL_BYTES = 2**24  # a smaller file is left to the table reader and its limits
_PIECE_CELLS = 2**22
_SAMPLE_CELLS = 2**23
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_RUN = 64  # A sample takes runs of rows, in which a row counter still counts.

Each = Callable[..., Iterable[Any]]  # `map`, or one that runs on a cluster


@dataclass(frozen=True)
class Piece:
    root: Path
    path: Path
    rows: slice
    columns: pl.DataFrame  # with no rows: every file's columns, in types that hold them all

    def __len__(self) -> int:
        return int(self.rows.stop - self.rows.start)

    def read(self) -> pl.DataFrame:
        with _reading(self.path):
            own = _scan(self.root, self.path).slice(self.rows.start, len(self))
            return pl.concat([self.columns, own.collect()], how="diagonal_relaxed")

    def take(self, rows: Ints) -> pl.DataFrame:
        # Through Arrow's format, since gathered text keeps its source alive.
        return pl.read_ipc(self.read()[rows].write_ipc(None).getvalue())


@dataclass(frozen=True)
class Pieces:
    all: list[Piece]

    @classmethod
    def of(cls, source: Any, always: bool = False) -> Self | None:
        """The pieces of a folder or a large Parquet file, or of any Parquet file if `always`."""
        if not isinstance(source, str | PathLike):
            return None
        root = Path(source).resolve()
        if not root.is_dir() and not _is_parquet(root, 0 if always else _SMALL_BYTES):
            return None
        counts, columns = {}, pl.DataFrame()
        for path in _files(root) if root.is_dir() else [root]:
            with _reading(path):
                scan = _scan(root, path)
                counts[path] = scan.select(pl.len()).collect().item()
                columns = pl.concat([columns, scan.clear().collect()], how="diagonal_relaxed")
        step = max(_PIECE_CELLS // max(columns.width, 1), 1)
        pieces = cls(
            [Piece(root, p, rows, columns) for p in counts for rows in slices(counts[p], step)]
        )
        if not pieces.all:
            raise InputError(f"{source} holds no rows in Parquet. Give a file or folder that does.")
        return pieces if always or root.is_dir() or pieces.large else None

    @property
    def rows(self) -> int:
        return sum(map(len, self.all))

    @property
    def large(self) -> bool:
        return self.rows * self.all[0].columns.width > WHOLE_CELLS

    def sample(self, each: Each = map) -> pl.DataFrame:
        """Every row, or for a large table rows from all over it, which `each` fetches."""
        if not self.large:
            return pl.concat(piece.read() for piece in self.all)
        runs = -(-self.rows // _RUN)
        wanted = min(max(_SAMPLE_CELLS // self.all[0].columns.width // _RUN, 16), runs)
        chosen = np.sort(np.random.default_rng(0).choice(runs, wanted, replace=False))
        rows = (chosen[:, None] * _RUN + np.arange(_RUN)).ravel()
        starts = np.cumsum([0, *map(len, self.all)])
        parts = np.split(rows, np.searchsorted(rows, starts[1:]))
        used = [(self.all[at], own - starts[at]) for at, own in enumerate(parts[:-1]) if len(own)]
        taken: list[pl.DataFrame] = list(each(Piece.take, *zip(*used, strict=True)))
        return pl.concat(taken)


def _scan(root: Path, path: Path) -> pl.LazyFrame:
    """A file's rows, with a column for each folder on its way that is named like `site=north`."""
    pairs = (part.split("=", 1) for part in path.relative_to(root).parent.parts if "=" in part)
    values = {unquote(name): unquote(value).replace(_NO_PARTITION, "") for name, value in pairs}
    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    own = scan.collect_schema()
    return scan.with_columns(pl.lit(v).alias(name) for name, v in values.items() if name not in own)


def _files(folder: Path) -> list[Path]:
    """Every file but those that writers keep beside the data, such as _SUCCESS and .crc."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part[0] in "._" for part in path.relative_to(folder).parts)
    ]


def _is_parquet(path: Path, least_bytes: int) -> bool:
    try:
        # Reading the start of a pipe would take it from the reader.
        if not path.is_file() or path.stat().st_size < least_bytes:
            return False
        with path.open("rb") as file:
            return format_of(file.read(4096)) == "parquet"
    except OSError:  # The reader names the cause.
        return False


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{path} is not a whole Parquet file, or its columns do not fit the others'. "
            "Write it again, or take it out of the folder."
        ) from error
