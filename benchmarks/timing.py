"""Side-by-side timing, and Markdown tables of the results."""

import os
import platform
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any


def side_by_side(*tasks: Callable[[], Any], rounds: int = 3) -> list[float]:
    """Each task's median seconds. They take turns, so that drift falls on all alike."""
    seconds: list[list[float]] = [[] for _ in tasks]
    for _ in range(rounds):
        for task, own in zip(tasks, seconds, strict=True):
            time.sleep(0.2)  # Lets the last task's threads stop spinning.
            start = time.perf_counter()
            task()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in seconds]


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print("\n|", " | ".join(head), "|\n" + "|---" * len(head) + "|", flush=True)
    for row in rows:
        cells = (f"{cell:#.3g}".rstrip(".") if isinstance(cell, float) else cell for cell in row)
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.split(": ")[1] for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.processor()}, {os.cpu_count()} cores"
