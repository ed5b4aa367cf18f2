"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import DTypeLike

from somscope.arrays import Floats

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels are serial and release the GIL; `threads.spread` maps them over chunks. Numba's own
# `parallel=True` aborts the process when two threads call it without OpenMP or TBB. The fastmath
# flags are listed because the full set deletes NaN checks, and NaN marks a missing cell.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "cache": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
    # Kernels allocate nothing. Without Numba's runtime, each view of an array is then free of an
    # atomic reference count that all threads would contend for.
    "_nrt": False,
}


def kernel(function: Function) -> Function:
    """Compile a function on first use, and cache it on disk."""
    return cast(Function, njit(**_OPTIONS)(function))


def inline(function: Function) -> Function:
    """A kernel that is folded into its callers, so that constant flags cost nothing."""
    return cast(Function, njit(**_OPTIONS, forceinline=True)(function))


def as_input(rows: Floats, dtype: DTypeLike) -> Floats:
    """Rows in the one form that kernels are compiled for: C-ordered and read-only."""
    view: Floats = np.ascontiguousarray(rows, dtype).view()
    view.flags.writeable = False
    return view


def aligned(rows: int, least: int, dtype: DTypeLike) -> Floats:
    """Empty rows of `least` values or more, each at a cache line, so no vector straddles two."""
    line = 64 // np.dtype(dtype).itemsize
    width = least + -least % line
    block = np.empty(rows * width + line, dtype)
    start = -block.ctypes.data // block.itemsize % line
    return block[start : start - line].reshape(rows, width)
