"""The private data folder, its token, and the lock that keeps it to one server."""

import secrets
import stat
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from somscope.errors import InputError
from somscope.maps.atomic import PARTIAL, write_atomically

DATABASE = "somscope.db"
_LOCK = "server.lock"
_TOKEN = "token"


def prepare(folder: Path) -> None:
    """Make the folder, or check that it is ours to tidy, and keep it to its owner."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & stat.S_ISVTX:
        raise InputError(f"{folder} is shared by all users. Choose a --data-dir inside it.")
    database = folder / DATABASE
    if (folder / "files").exists() and not (database.exists() and database.stat().st_size):
        raise InputError(
            f"{folder} holds a folder named files but no {DATABASE}, so it is not a somscope data "
            "folder. Choose another --data-dir."
        )
    folder.chmod(0o700)


def stored_token(folder: Path) -> str:
    """The folder's token, made on first use."""
    prepare(folder)
    path = folder / _TOKEN
    if not path.exists() or not path.read_text().strip():
        path.touch(mode=0o600)
        with write_atomically(path) as file:
            file.write(secrets.token_hex(24).encode())
    path.chmod(0o600)
    return path.read_text().strip()


def claim(folder: Path) -> BaseFileLock:
    """Lock the folder for this process. The system frees the lock however the process ends."""
    prepare(folder)
    lock = FileLock(folder / _LOCK, mode=0o600, thread_local=False)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise InputError(
            f"Another somscope server is using {folder}. "
            "Open that one, stop it, or choose another --data-dir."
        ) from None
    for leftover in folder.glob(f".*{PARTIAL}"):
        leftover.unlink()
    return lock
