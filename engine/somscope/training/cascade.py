"""The two papers joined: subdivide as log2 does, and train each level with a few batch epochs."""

from collections.abc import Iterator
from itertools import count

from somscope.arrays import Floats
from somscope.compute import open_shard
from somscope.compute.shard import Previous, Shard
from somscope.lattice import Lattice
from somscope.training.batch import update
from somscope.training.epoch import Epoch, Job, draw_rows
from somscope.training.schedule import widths

COARSE_NODES = 17 * 17  # up to here a level sets the map's order, so its search is exact
_ROWS_PER_NODE = 40


def train(job: Job, nodes: Floats, levels: list[Lattice]) -> Iterator[Epoch]:
    sigmas = widths(job.settings, job.settings.epochs or 1)
    numbers, total = count(1), len(levels) * len(sigmas)
    whole = sum(lattice.size <= COARSE_NODES for lattice in levels) - 1  # the last coarse level
    searched: Shard | None = None  # whose rows `winners` belong to
    winners = None
    for level, lattice in enumerate(levels):
        children = None
        if level:
            nodes = levels[level - 1].subdivide(nodes, lattice)
            children = levels[level - 1].children(lattice)
        coarse = lattice.size <= COARSE_NODES
        shard = _sample(job, lattice) if coarse and lattice != job.lattice else job.shard
        for epoch, sigma in enumerate(sigmas, 1):
            if level == whole and epoch == len(sigmas):
                shard = job.shard  # Every row needs a winner to climb from.
            climb = None if coarse else lattice.neighbors
            previous = Previous(winners, children, climb) if shard is searched else None
            totals, winners = shard.totals(nodes, previous, job.checkpoint)
            searched, children = shard, None
            nodes = update(job, nodes, totals, lattice, sigma)
            yield Epoch(lattice.as_grid(nodes), lattice, level, sigma, next(numbers), total)


def _sample(job: Job, lattice: Lattice) -> Shard:
    weight = job.sample_weight
    rows = draw_rows(_ROWS_PER_NODE * lattice.size, job.shard.shape[0], weight, job.rng)
    if len(rows) == job.shard.shape[0]:
        return job.shard
    weight = None if weight is None else weight[rows]
    return open_shard(job.shard.take(rows), job.settings.metric, weight)
