"""In a worker: read an upload once, into the files that later jobs open quickly."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import somscope
from somscope import tables
from somscope.errors import InputError
from somscope_app.jobs.training import describe, just_read
from somscope_app.store.records import Overrides


def read_dataset(
    source: Path, overrides: Overrides, limits: tables.Limits, draft: Path
) -> dict[str, Any]:
    """Write `table` and `summary`, and return the fields of the dataset's record."""
    just_read.clear()
    table = tables.read_table(source, overrides.reading, limits=limits)
    names = set(table.names())  # Other options can give other columns.
    columns = {name: choice for name, choice in overrides.columns.items() if name in names}
    with ThreadPoolExecutor() as threads:
        saving = threads.submit(table.save, draft / "table")
        fields = _summarize(table, overrides.model_copy(update={"columns": columns}), draft)
    saving.result()
    just_read[draft / "table"] = table
    return fields


def choose_columns(table: Path, overrides: Overrides, draft: Path) -> dict[str, Any]:
    """Write `summary`, and return the fields of the dataset's record."""
    return _summarize(tables.Table.open(table), overrides, draft)


def _summarize(table: "tables.Table", overrides: Overrides, draft: Path) -> dict[str, Any]:
    table = table.with_choices(overrides.columns)
    (draft / "summary").write_bytes(table.summary().model_dump_json().encode())
    try:
        # A category that is opted in becomes a feature for each of its values.
        features, unusable = sum(column.distinct or 1 for column in table.features()), None
    except InputError as error:
        features, unusable = 0, str(error)
    return {"rows": table.rows, "overrides": overrides, "features": features, "unusable": unusable}


def preview(path: Path, rows: int, columns: int) -> dict[str, Any]:
    table = tables.Table.open(path)
    return {"columns": table.names()[:columns], "rows": table.preview(rows, columns)}


def read_map(path: Path, limits: tables.Limits) -> dict[str, Any]:
    """Check a saved map, and return the fields of its run's record."""
    return describe(somscope.load(path, max_bytes=limits.unpacked_bytes))
