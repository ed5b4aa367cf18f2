"""The order of rows for the algorithms that take one row at a time."""

from collections.abc import Iterator

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu import threads
from somscope.compute.cpu.jit import as_input
from somscope.settings import DEFAULTS
from somscope.training.epoch import Job

_WORK_PER_RUN = 2**24  # weights touched between two checkpoints


def steps_per_epoch(job: Job, levels: int) -> list[int]:
    """Each epoch's steps, for equally many epochs a level. `steps` is shared out evenly."""
    settings = job.settings
    if settings.steps is None:
        return [job.shard.shape[0]] * (settings.epochs or 1) * levels
    epochs = levels * min(DEFAULTS[settings.algorithm]["epochs"], -(-settings.steps // levels))
    ends = [settings.steps * epoch // epochs for epoch in range(epochs + 1)]
    return np.diff(ends).tolist()


class RowStream:
    """Pass after pass over the rows. With sample weights, a row recurs in proportion to its own."""

    def __init__(self, job: Job, dtype: np.dtype[np.floating]) -> None:
        self._job, self._dtype = job, dtype
        self._waiting: Ints = np.empty(0, np.intp)

    def runs(self, steps: int, work_per_step: int) -> Iterator[Floats]:
        """The next `steps` rows, in runs that are short enough to stop between."""
        for run in threads.slices(steps, max(_WORK_PER_RUN // work_per_step, 1)):
            self._job.checkpoint()
            length = run.stop - run.start
            if (lacking := length - len(self._waiting)) > 0:
                passes = -(-lacking // self._job.shard.shape[0])
                self._waiting = np.concatenate([self._waiting, self._passes(passes)])
            rows, self._waiting = self._waiting[:length], self._waiting[length:]
            yield as_input(self._job.shard.take(rows), self._dtype)

    def _passes(self, passes: int) -> Ints:
        job, count = self._job, self._job.shard.shape[0]
        order = np.tile(np.arange(count), (passes, 1))
        if job.sample_weight is not None:
            ends = np.cumsum(job.sample_weight)
            marks = (order + job.rng.random((passes, 1))) / count
            order = np.searchsorted(ends / ends[-1], marks, side="right").clip(max=count - 1)
        return (job.rng.permuted(order, axis=1) if job.settings.shuffle else order).ravel()
