"""From a fitted SOM and its rows to a Map: the figures, the clusters and the outlier threshold."""

from dataclasses import replace

import numpy as np

from somscope.analysis import quality
from somscope.analysis.clusters.sample import Sample
from somscope.analysis.clusters.suggest import Suggestion, suggest
from somscope.analysis.clusters.tree import Tree, grow
from somscope.analysis.labels import LabelCounts
from somscope.analysis.outliers import Surroundings, scores
from somscope.analysis.space import comparable, draw, fill_gaps
from somscope.analysis.tally import Tally
from somscope.arrays import Floats, Ints
from somscope.compute import nearest
from somscope.compute.cpu.threads import serial_blas
from somscope.errors import InputError
from somscope.lattice import Lattice
from somscope.maps.map import Map
from somscope.maps.placed import PlacedTable, Placement, make_profiler
from somscope.maps.record import Record
from somscope.settings import Metric
from somscope.som import SOM
from somscope.tables import Preparation, Table

_CLUSTERED = 4000
MOST_LABELS = 100  # `label_clusters` is counted value by value.


def build_map(
    som: SOM, table: Table, preparation: Preparation, samples: Floats, label: str | None = None
) -> Map:
    """`samples` are the table's prepared rows. The SOM may have been trained on more."""
    lattice, settings = som.lattice_, som.settings_
    nodes = som.weights_.reshape(lattice.size, -1)
    winner, distance, _ = found = som.nearest(samples)
    hits = quality.hits(winner, lattice)
    if not hits.any():
        raise InputError(
            f"No row has a direction, which the {settings.metric} metric needs. "
            "Use more features, or the euclidean metric."
        )

    surroundings = Surroundings(nodes, hits, settings.metric)
    oddness = surroundings.distances(samples, winner)
    thresholds = surroundings.fences(oddness)
    placement = Placement.of(winner, distance, scores(oddness, thresholds))
    tally = Tally.of_rows(samples, preparation.values(table), winner)
    training = PlacedTable(table, preparation, lattice, placement, tally)

    rows = draw(np.flatnonzero(winner >= 0), _CLUSTERED)
    suggestion, tree = _cluster(nodes, samples[rows], winner[rows], tally, settings.metric)
    suggested = min(suggestion.count, tree.most)
    record = Record(
        settings=vars(settings if isinstance(settings.init, str) else replace(settings, init=None)),
        device=som.device_,
        reading=table.options,
        preparation=preparation,
        notices=list(table.notices),
        quantization_error=quality.quantization_error(found),
        topographic_error=quality.topographic_error(found, lattice),
        explained_variance=tally.explained_variance(nodes),
        label=label,
        label_clusters=None if label is None else _label_clusters(training.label(label), lattice),
        parents=tree.parents,
        names=make_profiler(tally, hits, preparation).branch_names(tree),
        structure=suggestion.structure,
        suggested=suggested,
        k=suggested,
        outlier_thresholds=thresholds,
        outlier_share=placement.outlier.sum() / hits.sum(),
    )
    trained = Map(record, som.weights_, hits, tree.leaves, training=training)
    trained.surroundings = surroundings
    return trained


def _label_clusters(counts: LabelCounts, lattice: Lattice) -> int | None:
    node, code, _ = counts.pairs
    return (
        quality.label_clusters(node, code, lattice) if len(counts.values) <= MOST_LABELS else None
    )


def _cluster(
    nodes: Floats, samples: Floats, winner: Ints, tally: Tally, metric: Metric
) -> tuple[Suggestion, Tree]:
    """Cluster the nodes that a sample falls on. Each other node follows the nearest of those."""
    sampled, place = np.unique(winner, return_inverse=True)
    sample = Sample(comparable(fill_gaps(samples, winner, nodes), metric))
    means = fill_gaps(tally.means(sampled).astype(samples.dtype), sampled, nodes)
    with serial_blas():
        suggestion = suggest(sample, place, sample.embed(comparable(means, metric)))
        tree = grow(suggestion)
    follows = nearest(nodes, nodes[sampled], metric).winner
    follows[sampled] = np.arange(len(sampled))
    return suggestion, Tree(tree.parents, tree.leaves[follows])
