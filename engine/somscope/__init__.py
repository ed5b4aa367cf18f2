"""Self-organizing maps: `SOM` for arrays; `train` and `load` for tables.

Names load on first use, so that importing the package costs no NumPy or scikit-learn import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from somscope.errors import InputError
    from somscope.maps import Map, load, train
    from somscope.som import SOM

__version__ = "0.1.0"
__all__ = ["SOM", "InputError", "Map", "load", "train"]

_HOMES = {"SOM": "som", "InputError": "errors", "Map": "maps", "load": "maps", "train": "maps"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'somscope' has no attribute {name!r}")
    return getattr(import_module(f"somscope.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
