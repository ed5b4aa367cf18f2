"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# Only a killed process leaves a file with this suffix behind, and it is safe to delete.
PARTIAL = ".partial"


@contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path`, durably, once the block ends without error."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # Renaming would replace a device or a pipe.
        with target.open("wb") as stream:
            yield stream
        return
    partial = target.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    try:
        with partial.open("xb") as file:
            with suppress(FileNotFoundError):  # A private file stays private when it is replaced.
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
