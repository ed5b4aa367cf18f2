"""A run's frames, one JSON line each. The worker appends and sockets follow, so neither waits."""

from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from somscope.analysis.results import Frame


class FrameWriter:
    """Keeps at most `limit` evenly spaced frames, and also each level's first and the last."""

    def __init__(self, file: BinaryIO, limit: int) -> None:
        self._file, self._limit = file, limit
        self._level: int | None = None
        self.skipped = 0

    def add(self, frame: Frame) -> None:
        step, previous = ((frame.epoch - back) * self._limit // frame.epochs for back in (0, 1))
        if step == previous and frame.level == self._level and not frame.final:
            self.skipped += 1
            return
        self._level = frame.level
        self._file.write(frame.model_dump_json().encode() + b"\n")
        self._file.flush()


# Viewers of one run are mostly at the same few frames, and then share one copy of each.
@lru_cache(maxsize=8)
def read_frame(log: Path, offset: int) -> tuple[str, int]:
    """The frame at an offset, and the next one's offset. EOFError until it is written whole."""
    try:
        with log.open("rb", buffering=2**18) as file:
            file.seek(offset)
            line = file.readline()
    except FileNotFoundError:
        raise EOFError from None
    if not line.endswith(b"\n"):
        raise EOFError
    return line[:-1].decode(), offset + len(line)
