"""A trained map, and the answers that it gives with no table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import cast, get_args

import numpy as np
import polars as pl

from somscope.analysis import frames
from somscope.analysis.clusters.tree import Tree
from somscope.analysis.ordering import order_features
from somscope.analysis.outliers import Surroundings, scores
from somscope.analysis.profiles import Profiler
from somscope.analysis.results import (
    Cluster,
    Clustering,
    Format,
    Grid,
    MapSummary,
    Outliers,
    Planes,
    Profile,
)
from somscope.analysis.tally import Tally
from somscope.arrays import Bools, Floats, Ints
from somscope.compute import nearest
from somscope.errors import InputError
from somscope.lattice import Lattice
from somscope.maps import exports, npz
from somscope.maps.atomic import write_atomically
from somscope.maps.explorer import Explorer
from somscope.maps.placed import PlacedTable, Placement, make_profiler
from somscope.maps.record import LONGEST_NAME, Record
from somscope.maps.units import in_units
from somscope.settings import Metric
from somscope.tables import Preparation, Source, Table
from somscope.tables.wording import quoted

_NOTES = {
    "separate": "Clear gaps part the suggested groups.",
    "overlapping": "The suggested groups are real, but some run into each other at their borders.",
    "none": "No real groups were found: the rows thin out nowhere between the clusters, "
    "or are too few to show it, so these are only convenient cuts.",
}


@dataclass(eq=False, repr=False)
class Map:
    """What `somscope.train` and `somscope.load` return.

    Wherever a method takes `k`, None stands for the chosen number of clusters, `Map.k`.
    """

    record: Record
    scaled_weights: Floats  # (rows, cols, features), as trained
    hits: Ints  # (nodes,): the training rows that each wins
    leaves: Ints  # (nodes,): each one's cluster at the largest k
    training: PlacedTable | None = field(default=None, kw_only=True)  # A file holds no rows.

    def __repr__(self) -> str:
        rows, cols, features = self.scaled_weights.shape
        return f"<Map of {rows}×{cols} nodes, {features} features and {self.k} clusters>"

    @property
    def preparation(self) -> Preparation:
        return self.record.preparation

    @property
    def metric(self) -> Metric:
        return cast(Metric, self.record.settings["metric"])

    @property
    def nodes(self) -> Floats:
        """(nodes, features): the scaled weights."""
        return self.scaled_weights.reshape(len(self.hits), -1)

    @property
    def k(self) -> int:
        return self.record.k

    @property
    def tree(self) -> Tree:
        return Tree(self.record.parents, self.leaves)

    @property
    def feature_names(self) -> list[str]:
        return self.preparation.feature_names

    @cached_property
    def weights(self) -> Floats:
        """(rows, cols, features), in the file's units."""
        return in_units(self.preparation, self.scaled_weights)

    @cached_property
    def lattice(self) -> Lattice:
        settings, (rows, cols, _) = self.record.settings, self.scaled_weights.shape
        return Lattice(rows, cols, settings["topology"] == "hexagonal", bool(settings["toroidal"]))

    @cached_property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.nodes, self.hits, self.metric)

    @cached_property
    def grid(self) -> Grid:
        figures = self.record.model_dump(include=set(Grid.model_fields))
        clusters = self.record.suggested
        return frames.grid(
            self.nodes, self.lattice, self.metric, self.hits, clusters=clusters, **figures
        )

    def summary(self) -> MapSummary:
        facts = self.record.model_dump(include=set(MapSummary.model_fields))
        order = order_features(self.nodes, self.hits).tolist()
        return MapSummary(
            **dict(self.grid) | facts, features=self.feature_names, feature_order=order
        )

    def planes(self, features: Sequence[str] | None = None) -> Planes:
        """The weights of these features, or of the first ones, as far as they fit in a message."""
        chosen = None if features is None else self.find_features(features)
        return frames.planes(self.weights, self.feature_names, chosen)

    def clusters(self, k: int | None = None, profiler: Profiler | None = None) -> Clustering:
        """The clusters with their profiles. A loaded map estimates these from weights and hits."""
        names, groups = self.cluster_names(k), self.node_clusters(k)
        k = len(names)
        shares = np.bincount(groups, self.hits, k) / self.hits.sum()
        profiles = (profiler or self._profiler).profiles(groups, k)
        return Clustering(
            k=k,
            suggested=self.record.suggested,
            most=self.tree.most,
            structure=self.record.structure,
            note=_NOTES[self.record.structure],
            nodes=frames.on_lattice(groups, self.lattice),
            clusters=[
                Cluster(
                    **dict(profiles[cluster].model_copy(update={"name": names[cluster]})),
                    id=cluster,
                    renamed=branch in self.record.user_names,
                    training_share=shares[cluster],
                )
                for cluster, branch in enumerate(self.tree.branches(k))
            ],
        )

    def node_clusters(self, k: int | None = None) -> Ints:
        """(nodes,): each node's cluster."""
        return self.tree.cut(self._checked(k))

    def cluster_names(self, k: int | None = None) -> list[str]:
        branches, record = self.tree.branches(self._checked(k)), self.record
        return [record.user_names.get(branch, record.names[branch]) for branch in branches]

    def choose_clusters(self, k: int) -> None:
        """Set the number of clusters that `assign`, `save` and the exports use."""
        self.record.k = self._checked(k)

    def rename_cluster(self, cluster: int, name: str, k: int | None = None) -> None:
        """Name a cluster, at every k where it has the same nodes. "" restores its first name."""
        branches = self.tree.branches(self._checked(k))
        if cluster not in range(len(branches)):
            raise InputError(f"There is no cluster {cluster}. Use 0 to {len(branches) - 1}.")
        name = " ".join(name.encode(errors="replace").decode().split())
        if len(name) > LONGEST_NAME:
            raise InputError(f"The name is too long. Use at most {LONGEST_NAME} characters.")
        names = self.record.user_names | {branches[cluster]: name}
        self.record.user_names = {branch: text for branch, text in sorted(names.items()) if text}

    def profile(self, nodes: Sequence[int], profiler: Profiler | None = None) -> Profile:
        """What sets these nodes' rows apart from the rest."""
        return (profiler or self._profiler).profiles(self.select(nodes).astype(int), 2)[1]

    def outliers(self, source: Source | Table | None = None, limit: int = 20) -> Outliers:
        """The oddest rows of a table, by default the training one, each with its reasons."""
        return self.explore(source).outliers(limit=limit)

    def assign(self, source: Source | Table) -> pl.DataFrame:
        """A table's rows as they are, with the `som_*` columns that place them on the map."""
        return self.explore(source).assigned()

    def explore(self, source: Source | Table | None = None) -> Explorer:
        """The map joined with a table, by default the one that it was just trained on."""
        if source is None:
            if self.training is None:
                raise InputError("A saved map holds no rows. Give the table to look at.")
            return Explorer(self, self.training)
        table = source if isinstance(source, Table) else self.preparation.read(source)
        return Explorer.of(self, table, self.place(self.preparation.apply(table)))

    def place(self, samples: Floats) -> Placement:
        """Where prepared rows land, and how odd they are."""
        winner, distance, _ = nearest(samples, self.nodes, self.metric)
        oddness = self.surroundings.distances(samples, winner)
        return Placement.of(winner, distance, scores(oddness, self.record.outlier_thresholds))

    def export(self, format: Format = "npz") -> bytes:
        """The map as a file's content. Only npz can be loaded again."""
        return exports.export(self, format)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the map whole or not at all: as .json, .csv or .cod by that suffix, else as npz."""
        suffix = Path(path).suffix[1:].lower()
        content = self.export(cast(Format, suffix) if suffix in get_args(Format) else "npz")
        with write_atomically(path) as file:
            file.write(content)

    def select(self, nodes: Sequence[int]) -> Bools:
        """(nodes,): whether each node is among these."""
        size, chosen = self.lattice.size, np.asarray(nodes)
        if len(chosen) and (
            chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= size
        ):
            raise InputError(f"Some nodes are not on this map. Use numbers from 0 to {size - 1}.")
        return np.bincount(chosen.astype(int), minlength=size) > 0

    def find_features(self, features: Sequence[str]) -> list[int]:
        places = {name: place for place, name in enumerate(self.feature_names)}
        for name in features:
            if name not in places:
                raise InputError(f"{quoted(name)} is not a feature. Use one that the map lists.")
        return [places[name] for name in features]

    def _checked(self, k: int | None) -> int:
        if k is not None and not (isinstance(k, Integral) and 1 <= k <= self.tree.most):
            raise InputError(
                f"This map cannot be cut into {k} clusters. Use 1 to {self.tree.most}."
            )
        return int(k or self.k)

    @cached_property
    def _profiler(self) -> Profiler:
        if self.training is not None:
            return self.training.profiler
        tally = Tally.of_nodes(self.nodes, self.weights.reshape(self.nodes.shape), self.hits)
        return make_profiler(tally, self.hits, self.preparation)


def load(path: str | os.PathLike[str], *, max_bytes: int = npz.MAX_BYTES) -> Map:
    """Open a saved `.npz` map. One that unpacks to more than `max_bytes` is refused."""
    return Map(*npz.read(path, max_bytes))
