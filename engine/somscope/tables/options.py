"""What a user can say about a table, and what is reported back. Imports no NumPy or polars."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["number", "category", "text", "date", "empty"]
Role = Literal["feature", "label", "id", "ignored"]
Scaling = Literal["standard", "log", "range", "none"]
Decimal = Literal[".", ","]


class _Choice(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class ReadOptions(_Choice):
    """How to read a file. An option left as None is guessed."""

    encoding: Annotated[str, Field(max_length=40)] | None = None
    """The text's encoding, such as utf-8 or windows-1252."""
    separator: Annotated[str, Field(pattern=r"^[\t\x1f !#-~]$")] | None = None
    """The character between cells. A space stands for any run of spaces and tabs."""
    header_row: Annotated[int, Field(ge=0, le=10**9)] | None = None
    """The line that holds the column names, counted from 1; 0 if there is none."""
    decimal: Decimal | None = None
    """The decimal mark. The other mark then separates thousands."""
    missing: Annotated[list[str], Field(max_length=100)] | None = None
    """Every marker of a missing cell, such as NA or -999, in place of the guessed ones."""
    transpose: bool | None = None
    """Swap rows and columns, for a file that has its features in rows."""
    sheet: str | None = None
    """The workbook's sheet; by default the first that holds a table."""
    keep_rows: bool | None = None
    """Keep rows that look like units, totals or footnotes as data."""


class ColumnChoice(_Choice):
    """What to do with one column. A field left as None takes the proposal."""

    role: Role | None = None
    """Only features shape the map. Labels are shown over it, and ids name rows."""
    scaling: Scaling | None = None
    """standard: z-scores. log: z-scores after evening out skew. range: 0 to 1. none: as it is."""
    weight: Annotated[float, Field(ge=1e-3, le=1e3)] | None = None
    """What the scaled feature is multiplied by."""


class Limits(_Choice):
    """Sizes past which a file is refused."""

    unpacked_bytes: Annotated[int, Field(gt=0)] = 8 * 2**30
    """The size of a table once gzip, a workbook or Parquet is unpacked."""
    columns: Annotated[int, Field(gt=0)] = 200_000
    """The number of columns."""


class ColumnSummary(BaseModel):
    """A column as read. Figures are in the file's units, without missing cells."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    name: str
    kind: Kind
    role: Role
    reason: str = Field(default="", description="Why the proposed role is not `feature`.")
    scaling: Scaling = "none"
    weight: float = 1.0
    missing: int
    mean: float | None = None
    std: float | None = None
    min: float | None = None
    max: float | None = None
    distinct: int | None = Field(
        default=None, description="Different values; not counted for numbers."
    )
    top: list[str] = Field(default_factory=list, description="A category's most common values.")
    histogram: list[int] = Field(
        default_factory=list,
        description="Rows in equal bins from `min` to `max`, or with each value of `top`.",
    )


class TableSummary(BaseModel):
    """A table as read, with a notice for each guess that changed it."""

    rows: int
    notices: list[str]
    columns: list[ColumnSummary]
    options: ReadOptions = Field(description="The reading options, as given or guessed.")
    sheets: list[str] = Field(description="A workbook's sheets; empty for other formats.")
