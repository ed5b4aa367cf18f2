"""The trained `Map`, its files, and the `Explorer` that joins it with a table.

Names load on first use, so that `somscope.maps.atomic` costs no NumPy or polars import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from somscope.maps.map import Map, load
    from somscope.maps.training import train

__all__ = ["Map", "load", "train"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'training' if name == 'train' else 'map'}"), name)
