"""In a worker: train a run's map, and log its frames as they come."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import somscope
from somscope import tables
from somscope.analysis.results import Frame
from somscope.errors import Stopped
from somscope_app.config import variable
from somscope_app.jobs.frame_log import FrameWriter
from somscope_app.jobs.worker import report
from somscope_app.store.records import RunRecord

if TYPE_CHECKING:
    from somscope.training.epoch import Epoch

STOP_FLAG = "stop"

# A script trains right after its upload, mostly on the same worker, which then need not open the
# stored table. It is dropped as soon as the worker rests.
just_read: dict[Path, "tables.Table"] = {}


def warm_up() -> None:
    """Import the engine, and compile or load every kernel of a default run."""
    import numpy as np
    import polars as pl

    from somscope import compute

    compute.warm_up()
    rows = pl.DataFrame(np.random.default_rng(0).normal(size=(200, 4)))
    somscope.train(rows, on_frame=lambda _: None, device="cpu").explore().clusters()


def train(run: RunRecord, table: Path, draft: Path, max_frames: int) -> dict[str, Any]:
    """Write `frames`, `map` and `placement`, and return the fields of the ended run's record."""
    started = time.perf_counter()
    rows = just_read.get(table) or tables.Table.open(table)
    just_read.clear()
    progress = {"epoch": 0, "epochs": 1}

    def on_epoch(epoch: "Epoch") -> None:
        progress.update(epoch=epoch.number, epochs=epoch.total)
        report(progress)

    def on_frame(frame: Frame) -> None:
        frames.add(frame)
        report(progress)

    def stop() -> bool:
        if run.stop_after is not None:
            return progress["epoch"] >= run.stop_after
        return (draft / STOP_FLAG).exists()

    with (draft / "frames").open("wb") as log:
        frames = FrameWriter(log, max_frames)
        try:
            trained = somscope.train(
                rows.with_choices(run.overrides.columns),
                label=run.label,
                clusters=run.clusters,
                on_epoch=on_epoch,
                on_frame=on_frame,
                stop=stop,
                **run.settings,
            )
        except Stopped:
            return stopped_early()
    trained.save(draft / "map")
    trained.explore().save(draft / "placement")
    thinned = (
        f"{frames.skipped:,} epochs have no frame, because a run stores about {max_frames:,} "
        f"({variable('max_frames')}). The map is not affected."
    )
    return {
        **describe(trained),
        **progress,
        "status": "done" if progress["epoch"] == progress["epochs"] else "stopped",
        "detail": thinned if frames.skipped else None,
        "seconds": time.perf_counter() - started,
    }


def stopped_early() -> dict[str, Any]:
    detail = "The run was stopped before its first epoch ended, so it has no map. Train again."
    return {"status": "stopped", "detail": detail}


def describe(trained: "somscope.Map") -> dict[str, Any]:
    """What a run's record says about its map."""
    summary = trained.summary()
    shown = {"device", "label", "quantization_error", "topographic_error"}
    return {
        **summary.model_dump(include=shown),
        "has_map": True,
        "resolved_settings": summary.settings,
    }
