"""The fitted way from a table's columns to the matrix that a map is trained on, and back."""

from collections import Counter
from functools import cached_property
from itertools import chain, groupby
from typing import Annotated, Self

import numpy as np
import polars as pl
from pydantic import BaseModel, ConfigDict, Field, model_validator

from somscope.arrays import Floats
from somscope.errors import InputError
from somscope.tables.blocks import over_blocks
from somscope.tables.context import Known
from somscope.tables.names import is_made_up, match_key
from somscope.tables.options import Limits, ReadOptions
from somscope.tables.reading import Source, read_table
from somscope.tables.scaling import Scales, fit_log
from somscope.tables.table import Table
from somscope.tables.wording import listed, named, quoted

_LARGEST = 1e15  # Squares of prepared values must add up within float32.


class Feature(BaseModel):
    """A column of numbers, or one value of a category as 0 or 1. See `scaling` for the figures."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    column: str
    value: str | None = None
    origin: float = 0
    width: Annotated[float, Field(ge=0)] = 0
    center: float = 0
    spread: Annotated[float, Field(gt=0)] = 1
    low: float = 0
    high: float = 1
    markers: list[float] = []


class Preparation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    features: Annotated[list[Feature], Field(min_length=1)]
    transpose: bool = False

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        keys = {(feature.column, feature.value) for feature in self.features}
        if len(keys) < len(self.features) or any(
            v is not None and (c, None) in keys for c, v in keys
        ):
            raise ValueError("a feature is listed twice")
        return self

    @classmethod
    def fit(cls, table: Table) -> Self:
        columns = table.features()
        bent = [c.name for c in columns if c.kind == "number" and c.scaling == "log"]

        def fit_block(block: slice) -> Floats:
            return fit_log(np.array([table.numbers(name) for name in bent[block]]))

        parts = over_blocks(fit_block, len(bent), table.rows) if bent else []
        logs = dict(zip(bent, chain(*parts), strict=True))
        features = []
        for column in columns:
            name = column.name
            if column.kind != "number":  # Scaling 0 and 1 would let rare values rule the map.
                values = table.labels(name)[1]
                features += [
                    Feature(column=name, value=v, spread=1 / column.weight) for v in values
                ]
                continue
            low, high = column.min or 0, column.max or 0
            origin, width, center, spread = {
                "standard": (0, 0, column.mean or 0, column.std or 0),
                "range": (0, 0, low, high - low),
                "none": (0, 0, 0, 1),
                "log": logs.get(name, ()),
            }[column.scaling]
            feature = Feature(
                column=name,
                origin=origin,
                width=width,
                center=center,
                spread=(spread or 1) / column.weight,
                low=low,
                high=high,
                markers=table.markers.get(name, []),
            )
            features.append(feature)
        fitted = cls(features=features, transpose=bool(table.options.transpose))
        name, count = Counter(fitted.feature_names).most_common(1)[0]
        if count > 1:
            raise InputError(
                f"{quoted(name)} names both a column and a category's value. Rename the column, "
                "or give one of the two another role."
            )
        return fitted

    @cached_property
    def feature_names(self) -> list[str]:
        return [f.column if f.value is None else f"{f.column}={f.value}" for f in self.features]

    @cached_property
    def columns(self) -> list[str]:
        """The table's columns that the features come from."""
        return list(dict.fromkeys(feature.column for feature in self.features))

    def read(
        self, source: Source, options: ReadOptions | None = None, *, limits: Limits | None = None
    ) -> Table:
        """Read new rows on the file's own terms, helped by what training saw."""
        known = {
            match_key(f.column): Known(f.low, f.high, f.markers) if f.value is None else None
            for f in self.features
        }
        options = options or ReadOptions()
        if self.transpose and options.transpose is None:
            turned = options.model_copy(update={"transpose": True})
            try:
                table = read_table(source, turned, limits=limits, known=known)
                self._find_columns(table)
                return table
            except InputError:
                pass  # The new file has its features in columns.
        return read_table(source, options, limits=limits, known=known)

    def values(self, table: Table) -> list[Floats]:
        """Each feature of the table in the file's units, with NaN where it is missing."""
        names = self._find_columns(table)
        values = []
        for name, features in groupby(self.features, lambda feature: feature.column):
            first, *others = features
            if first.value is None:
                column = table.numbers(names[name])
                if unmasked := set(first.markers) - set(table.markers.get(names[name], [])):
                    column = np.where(np.isin(column, list(unmasked)), np.nan, column)
                values.append(column)
            else:
                wanted = [feature.value or "" for feature in (first, *others)]
                codes, seen = table.labels(names[name])
                # Spreadsheets turn true into TRUE. A value that training never saw is 0 throughout.
                place = {match_key(v): at for at, v in enumerate(wanted)}
                place |= {v: at for at, v in enumerate(wanted)}
                places = [place.get(v, place.get(match_key(v), -1)) for v in seen]
                found = np.array([*places, -1])[codes]
                values += [np.where(codes < 0, np.nan, found == at) for at in range(len(wanted))]
        return values

    def apply(self, table: Table | pl.DataFrame) -> Floats:
        """The float32 matrix (rows, features). Columns are found by name."""
        table = table if isinstance(table, Table) else self.read(table)
        values = self.values(table)
        matrix = np.empty((table.rows, len(values)), np.float32)

        def fill(rows: slice) -> None:
            matrix[rows] = self.scale(np.array([column[rows] for column in values]).T)

        # A block of fewer rows than this would cost more in Python than in arithmetic.
        over_blocks(fill, table.rows, min(len(values), 1000))
        return matrix

    def scale(self, values: Floats) -> Floats:
        """From the file's units to the map's, as float64. The last axis is the features."""
        scaled = self._scales.apply(values)
        return scaled.clip(-_LARGEST, _LARGEST, out=scaled)

    def invert(self, weights: Floats) -> Floats:
        """From the map's units to the file's, as float64. The last axis is the features."""
        return self._scales.invert(weights)

    @cached_property
    def _scales(self) -> Scales:
        figures = [(f.origin, f.width, f.center, f.spread) for f in self.features]
        return Scales(*np.array(figures, float).T.copy())

    def _find_columns(self, table: Table) -> dict[str, str]:
        """The table's name for each column: the same, or else one that differs only in case."""
        exact = set(table.names())
        spare = {match_key(name): name for name in exact.difference(self.columns)}
        names = {c: c if c in exact else spare.get(match_key(c), "") for c in self.columns}
        if lacking := [column for column, name in names.items() if not name]:
            headless = all(map(is_made_up, exact))
            remedy = (
                "Add a header row"
                if headless
                else f"It has {listed(table.names(), 8)}. Add or rename columns"
            )
            raise InputError(
                f"The table lacks the map's {named('feature', lacking)}. {remedy} to match."
            )
        return names
