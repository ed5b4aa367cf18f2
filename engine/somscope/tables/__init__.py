"""Reading files into tables, and preparing tables for training.

Names load on first use, so that `somscope.tables.options` costs no polars import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from somscope.tables.options import ColumnChoice, ColumnSummary, Limits, ReadOptions, TableSummary

if TYPE_CHECKING:
    from somscope.tables.export import write_csv
    from somscope.tables.preparation import Preparation
    from somscope.tables.reading import Source, read_table
    from somscope.tables.table import Table

__all__ = [
    "ColumnChoice",
    "ColumnSummary",
    "Limits",
    "Preparation",
    "ReadOptions",
    "Source",
    "Table",
    "TableSummary",
    "read_table",
    "write_csv",
]

_HOMES = {
    "Preparation": "preparation",
    "Source": "reading",
    "Table": "table",
    "read_table": "reading",
    "write_csv": "export",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
