"""What a user is told when something fails, in the command, over REST and in a failed run."""

import errno
import os
import reprlib
import sqlite3
from collections.abc import Mapping
from typing import Any

from somscope.errors import InputError

# polars and NumPy give no errno for a failed write. NumPy says "9 requested and 4 written".
_NO_SPACE = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), " requested and ")


class Refusal(Exception):
    """An HTTP status, and a detail that names the cause and the remedy."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail


def explain(error: BaseException) -> Refusal | None:
    """The refusal for a failure that the user can mend. None means a fault in somscope."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InputError):
        return Refusal(422, str(error))
    if isinstance(error, MemoryError):
        return Refusal(507, "Memory ran out. Use a smaller map, or fewer rows or columns.")
    if _disk_is_full(error):
        return Refusal(
            507, "The disk is full. Nothing stored was harmed: free some space and try again."
        )
    return None


def unexpected(error: BaseException) -> Refusal:
    return Refusal(
        500,
        f"somscope failed unexpectedly ({type(error).__name__}). "
        "Please report it, with the traceback from the server's log.",
    )


def cannot_be(name: str, fault: Mapping[str, Any]) -> str:
    """One of pydantic's faults, as a cause and a remedy."""
    remedy = fault["msg"].replace("Input should", "It should")
    return f"{name} cannot be {reprlib.repr(fault['input'])}. {remedy}."


def _disk_is_full(error: BaseException) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
    return any(sign in str(error) for sign in _NO_SPACE)
