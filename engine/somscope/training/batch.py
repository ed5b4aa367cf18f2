"""The batch SOM (Mancini et al., section III): nodes move to their neighborhoods' mean rows."""

from collections.abc import Iterator

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu import threads
from somscope.compute.shard import Previous, Totals
from somscope.lattice import Lattice
from somscope.training.epoch import Epoch, Job
from somscope.training.neighborhood import smooth
from somscope.training.schedule import widths

_BLOCK = 2**17  # weights smoothed at a time, so that the temporaries stay in the cache


def train(job: Job, nodes: Floats) -> Iterator[Epoch]:
    lattice, epochs, previous = job.lattice, job.settings.epochs or 1, None
    for number, sigma in enumerate(widths(job.settings, epochs), 1):
        totals, winners = job.shard.totals(nodes, previous, job.checkpoint)
        previous = Previous(winners)
        nodes = update(job, nodes, totals, lattice, sigma)
        yield Epoch(lattice.as_grid(nodes), lattice, 0, sigma, number, epochs)


def update(job: Job, nodes: Floats, totals: Totals, lattice: Lattice, sigma: float) -> Floats:
    """w_k = Σ h(b, k) · sums_b / Σ h(b, k) · counts_b. A node that no row pulls keeps its value."""
    kind = job.settings.neighborhood or "gaussian"
    hat = kind == "mexican_hat"
    updated = np.empty_like(nodes)

    def of_block(features: slice) -> None:
        sums = np.ascontiguousarray(totals.sums[:, features])
        counts = totals.counts if totals.counts.shape[1] == 1 else totals.counts[:, features]
        mass = smooth(counts, "gaussian" if hat else kind, sigma, lattice)
        mean = smooth(sums, "gaussian" if hat else kind, sigma, lattice)
        pulled = mass > 0
        mean /= np.where(pulled, mass, 1)
        if hat:
            # The hat's own Σh can be zero or negative. So it shifts the Gaussian mean instead,
            # by its pull over Σ g·(1 + r²/σ²), which is at least Σ|h|.
            hat_mass = smooth(counts, kind, sigma, lattice)
            shift = smooth(sums, kind, sigma, lattice) - hat_mass * mean
            mean += shift / np.where(pulled, 2 * mass - hat_mass, 1)
        # Besides holding the hat in, this keeps rounding out of a constant column.
        updated[:, features] = mean.clip(job.survey.low[features], job.survey.high[features], mean)
        if not pulled.all():
            np.copyto(updated[:, features], nodes[:, features], where=~pulled)

    threads.spread(of_block, threads.slices(nodes.shape[1], max(_BLOCK // len(nodes), 8)))
    return updated
