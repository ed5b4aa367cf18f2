"""Refuse a job that is past a limit, or cannot fit in memory, before it starts."""

from contextlib import suppress
from pathlib import Path

import psutil

from somscope.settings import Settings
from somscope.tables.options import Limits
from somscope_app.config import MB, Config, past_limit
from somscope_app.errors import Refusal
from somscope_app.store.records import DatasetRecord

# Peak memory as a multiple of a file's size; in bytes for each row, each cell of the prepared
# table, each node and each weight.
_READING = 4
_ROW, _CELL, _NODE, _WEIGHT = 100, 8, 600, 64


def memory(config: Config) -> int:
    """The bytes that jobs may use: the limit given, or else what the machine or container has."""
    if config.max_memory_mb:
        return config.max_memory_mb * MB
    total: int = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def for_reading(config: Config, file: Path) -> Limits:
    """The limits to read an upload under, if it is small enough to try."""
    _check_memory(config, _READING * file.stat().st_size, "Reading this file", "Use fewer rows")
    unpacked = min(config.max_unpacked_mb * MB, memory(config) // _READING)
    return Limits(unpacked_bytes=unpacked, columns=config.max_columns)


def check_run(config: Config, dataset: DatasetRecord, settings: Settings) -> int:
    """Return the bytes that the run is estimated to need."""
    if dataset.unusable:
        raise Refusal(422, dataset.unusable)
    side = settings.rows or settings.cols or 0  # A map sized to the table is small beside it.
    nodes = side * (settings.cols or side)
    if nodes > config.max_nodes:
        cause = f"A map of {nodes:,} nodes is past the limit of {config.max_nodes:,}"
        raise Refusal(422, past_limit("max_nodes", cause, "Use fewer rows and cols"))
    epochs = settings.epochs or (settings.steps or 0) // dataset.rows
    if epochs > config.max_epochs:
        cause = f"{epochs:,} epochs are past the limit of {config.max_epochs:,}"
        raise Refusal(422, past_limit("max_epochs", cause, "Use fewer epochs or steps"))
    need = dataset.rows * (_ROW + _CELL * dataset.features)
    need += nodes * (_NODE + _WEIGHT * dataset.features)
    _check_memory(config, need, "This run", "Use a smaller map or fewer columns")
    return need


def _check_memory(config: Config, need: int, job: str, remedy: str) -> None:
    if need > (limit := memory(config)):
        cause = f"{job} needs about {need // MB:,} MB of memory, and there are {limit // MB:,} MB"
        raise Refusal(507, past_limit("max_memory_mb", cause, remedy))
