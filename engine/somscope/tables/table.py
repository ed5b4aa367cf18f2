"""A table that has been read: its columns, its numbers and its original cells."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import PathLike
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from somscope.arrays import Floats, Ints
from somscope.errors import InputError
from somscope.tables.cells import (
    Cells,
    Rows,
    TextCells,
    as_labels,
    pack,
    text_of,
    unpack,
)
from somscope.tables.kinds import MOST_CATEGORIES
from somscope.tables.options import ColumnChoice, ColumnSummary, Role, TableSummary
from somscope.tables.statistics import histograms
from somscope.tables.wording import listed, named, quoted

NO_FEATURE = (
    "No column can shape a map, as none holds numbers that vary and are not ids or classes. "
    "Check the separator, header row and decimal mark, or give a column the role of feature."
)


class Description(TableSummary):
    positions: list[int]  # of each column among the cells and values
    markers: dict[str, list[float]]  # the numbers that were read as missing, by column
    is_new: bool = False  # whether it was read for a trained map, which has its features already


class Table:
    """Made by `read_table`, and never changed afterward."""

    def __init__(
        self,
        description: Description,
        values: Floats,
        cells: Callable[[], Cells],
        words: Cells | None = None,
    ) -> None:
        """`words` holds the text columns at least, where `cells` is slow to give them."""
        self._words = words
        self._description, self._values, self._cells = description, values, cells
        self._values.flags.writeable = False
        self.rows = description.rows
        self.columns = description.columns
        self.options = description.options
        self.sheets = description.sheets
        self.markers = description.markers
        self.notices = description.notices + ([] if description.is_new else _on_roles(self.columns))
        self._index = {column.name: at for at, column in enumerate(self.columns)}

    def names(self, role: Role | None = None) -> list[str]:
        return [column.name for column in self.columns if role in (None, column.role)]

    def column(self, name: str) -> ColumnSummary:
        if name not in self._index:
            known = listed(self.names(), 12)
            raise InputError(f"The table has no column {quoted(name)}. Its columns are {known}.")
        return self.columns[self._index[name]]

    def features(self) -> list[ColumnSummary]:
        """The columns that shape the map. A table with none is refused."""
        if features := [column for column in self.columns if column.role == "feature"]:
            return features
        raise InputError(NO_FEATURE)

    def with_choices(self, choices: Mapping[str, ColumnChoice]) -> Self:
        """The same table, with the user's roles, scalings and weights over the proposed ones."""
        columns = list(self.columns)
        for name, choice in choices.items():
            column = self.column(name).model_copy(update=choice.model_dump(exclude_none=True))
            if choice.role == "feature":
                _check_feature(column)
            columns[self._index[name]] = column
        description = self._description.model_copy(update={"columns": columns})
        return type(self)(description, self._values, self._cells, self._words)

    def summary(self) -> TableSummary:
        counts = histograms(self._values).tolist()
        columns = [
            column.model_copy(update={"histogram": counts[at]})
            if column.kind == "number"
            else column
            for column, at in zip(self.columns, self._description.positions, strict=True)
        ]
        return TableSummary(
            rows=self.rows,
            notices=self.notices,
            columns=columns,
            options=self.options,
            sheets=self.sheets,
        )

    def numbers(self, name: str) -> Floats:
        """A column as read-only float64, with NaN for each missing cell."""
        column = self.column(name)
        if column.kind not in ("number", "empty"):
            raise InputError(
                f"Column {quoted(name)} holds text, such as {quoted(self.labels(name)[1][0])}, "
                "where numbers are needed. Correct its cells, or list them as missing markers."
            )
        values: Floats = self._values[self._position(name)]
        return values

    def labels(self, name: str) -> tuple[Ints, list[str]]:
        """A code for each row, -1 where it is missing, and the sorted values they stand for."""
        at = self._position(name)
        rows = np.flatnonzero(~np.isnan(self._values[at]))
        codes = np.full(self.rows, -1, np.int32)
        if self.column(name).kind == "number":
            _, first, codes[rows] = np.unique(self._values[at, rows], True, True)
            return codes, as_labels(text_of(self._cells(), rows[first], [at])).to_list()
        text = as_labels(text_of(self._words or self._cells(), slice(None), [at]).gather(rows))
        values = text.unique().sort()
        codes[rows] = text.cast(pl.Enum(values)).to_physical().to_numpy()
        return codes, values.to_list()

    def cells(self, rows: Rows | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """The original cells: text as the file had it, or a frame's own types. Empty is null."""
        names = self.names() if columns is None else columns
        rows = slice(None) if rows is None else rows
        rows = rows if isinstance(rows, slice) else np.asarray(rows, np.intp)
        frame = self._cells().pick(rows, [self._position(name) for name in names])
        frame.columns = list(names)
        if isinstance(self._cells(), TextCells):  # Empty text would be written back as "".
            gaps = [name for name in names if self.column(name).missing]
            return frame.with_columns(pl.selectors.by_name(gaps).replace("", None))
        return frame

    def preview(self, rows: int = 10, columns: int = 50) -> list[list[str]]:
        first = self.cells(slice(0, rows), self.names()[:columns]).cast(pl.String).fill_null("")
        return [list(row) for row in first.iter_rows()]

    def _position(self, name: str) -> int:
        return self._description.positions[self._index[self.column(name).name]]

    def save(self, target: str | PathLike[str] | IO[bytes]) -> None:
        """Write the description, the values and the cells end to end, as NumPy arrays."""
        if isinstance(target, str | PathLike):
            with Path(target).open("wb") as file:
                return self.save(file)
        description = self._description.model_dump_json().encode()
        # JSON allows the spaces that keep the values aligned.
        np.save(target, np.frombuffer(description + b" " * (-len(description) % 64), np.uint8))
        with ThreadPoolExecutor(1) as beside:
            packed = beside.submit(lambda: pack(self._cells()))
            np.save(target, self._values)
        np.save(target, np.frombuffer(packed.result(), np.uint8))
        return None

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """Map a saved table into memory. Its cells load only when they are asked for."""
        with Path(path).open("rb") as file:
            text, values, packed = (_map_array(file) for _ in range(3))
        description = Description.model_validate_json(text.tobytes())
        return cls(description, values, cache(lambda: unpack(packed.tobytes(), len(values))))


def _on_roles(columns: list[ColumnSummary]) -> list[str]:
    """Say why numbers are left out. Nobody expects text to shape the map."""
    left_out: dict[str, list[str]] = {}
    for column in columns:
        if column.kind in ("number", "empty") and column.role != "feature" and column.reason:
            left_out.setdefault(column.reason, []).append(column.name)
    notices = [
        f"Left {named('column', names)} out of the map: {why}." for why, names in left_out.items()
    ]
    return notices + [NO_FEATURE] * all(column.role != "feature" for column in columns)


def _map_array(file: IO[bytes]) -> NDArray[Any]:
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    start = file.tell()
    array = np.asarray(np.memmap(file, dtype, "r", start, shape))
    file.seek(start + array.nbytes)
    return array


def _check_feature(column: ColumnSummary) -> None:
    if column.kind in ("date", "empty") or (column.distinct or 0) > MOST_CATEGORIES:
        what = {"date": "holds dates", "empty": "is empty"}.get(column.kind)
        raise InputError(
            f"Column {quoted(column.name)} cannot be a feature, as it "
            f"{what or f'has over {MOST_CATEGORIES:,} different values'}. Give it another role."
        )
