"""The answers that a map gives, as the models that Python, the command and REST all return.

Values are in the file's units, and a node is numbered `row * cols + col`. This module imports no
scikit-learn, Numba or polars, so that a server can name these types cheaply.
"""

from base64 import b64decode, b64encode
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from somscope.settings import Topology

Format = Literal["npz", "json", "csv", "cod"]
Structure = Literal["separate", "overlapping", "none"]


class Array(BaseModel):
    """Little-endian values in row-major order, as base64. NaN marks a node with no value."""

    dtype: Literal["f4", "f8", "i4"]
    shape: list[int]
    bdata: str

    @classmethod
    def of(cls, values: NDArray[Any], *, double: bool = False) -> Self:
        dtype: Any = "i4" if values.dtype.kind != "f" else "f8" if double else "f4"
        packed = np.ascontiguousarray(values, dtype=f"<{dtype}")
        return cls(
            dtype=dtype, shape=list(values.shape), bdata=b64encode(packed.tobytes()).decode()
        )

    def numpy(self) -> NDArray[Any]:
        return np.frombuffer(b64decode(self.bdata), f"<{self.dtype}").reshape(self.shape)


class Grid(BaseModel):
    """A lattice, and how well it fits the training rows."""

    rows: int
    cols: int
    topology: Topology
    toroidal: bool
    u_matrix: Array = Field(description="(rows, cols): each node's mean distance to its neighbors.")
    hits: Array = Field(description="(rows, cols): the rows that each node wins.")
    quantization_error: float
    topographic_error: float
    clusters: int = Field(description="The number of groups that the map suggests.")
    label_clusters: int | None = Field(description="The patches that the label's values form.")


class Planes(BaseModel):
    """Component planes: every feature asked for, or as many as fit in a million values."""

    features: list[str]
    weights: Array = Field(description="(rows, cols, features). f8 only where f4 would lose it.")


class Frame(Grid, Planes):
    """The map after one epoch."""

    type: Literal["frame"] = "frame"
    epoch: int = Field(description="Counted from 1.")
    epochs: int
    level: int
    sigma: float | None
    elapsed: float = Field(description="Seconds since training began.")
    sample_size: int = Field(description="The rows behind the hits and the errors.")
    final: bool = Field(description="Whether these are the finished map's figures, not estimates.")
    projection: Array = Field(description="(rows, cols, 2): the first two principal components.")
    points: Array | None = Field(description="(n, 2): sampled rows there, in the first frame only.")


class MapSummary(Grid):
    """A finished map."""

    settings: dict[str, Any] = Field(description="Every training option, as resolved.")
    device: str
    features: list[str]
    feature_order: list[int] = Field(description="Indices that put correlated features together.")
    label: str | None
    explained_variance: float
    notices: list[str]


class Trait(BaseModel):
    """A feature's mean in a set of rows, and in all the others."""

    feature: str
    mean: float
    rest: float
    effect: float = Field(description="The difference, in standard deviations of the feature.")


class LabelCount(BaseModel):
    value: str
    count: int
    share: float = Field(description="Of the set's rows that have a label.")


class LabelMix(BaseModel):
    """The most common values of one label column in a set of rows."""

    column: str
    values: list[LabelCount]


class Profile(BaseModel):
    """What sets the rows of some nodes apart from the rest."""

    name: str
    size: int
    share: float
    traits: list[Trait] = Field(description="The largest difference first.")
    labels: list[LabelMix]


class Cluster(Profile):
    id: int = Field(description="Counted from 0. A cluster that splits hands it to one part.")
    renamed: bool = Field(description="Whether the name is the user's.")
    training_share: float = Field(description="Against `share`, whether new rows favor it.")


class Clustering(BaseModel):
    """The map cut into k clusters. Going to k + 1 splits one of them and keeps the others."""

    k: int
    suggested: int
    most: int = Field(description="The largest k that this map can give. The smallest is 1.")
    structure: Structure = Field(description="`none`: the clusters are only convenient cuts.")
    note: str = Field(description="What `structure` means, in a sentence for the reader.")
    nodes: Array = Field(description="(rows, cols): each node's cluster.")
    clusters: list[Cluster]


class Histogram(BaseModel):
    """A feature's distribution in a set of rows and in the rest. End bins take what lies beyond."""

    feature: str
    edges: list[float]
    selected: list[int]
    rest: list[int]


class Selection(Profile):
    histograms: list[Histogram]


class Overview(BaseModel):
    """Where a table's rows land on a map."""

    samples: int
    unplaced: int = Field(description="Rows with no present feature, and so no node.")
    quantization_error: float | None
    hits: Array = Field(description="(rows, cols)")
    mean_error: Array = Field(description="(rows, cols): the mean distance of each node's rows.")
    outliers: Array = Field(description="(rows, cols): each node's flagged rows.")
    id_column: str | None
    label_columns: list[str]
    notices: list[str]


class LabelPlane(BaseModel):
    """A label column, node by node."""

    column: str
    values: list[str]
    majority: Array = Field(description="(rows, cols): an index into `values`; -1 for no label.")
    purity: Array = Field(description="(rows, cols): the majority's share of the labeled rows.")


class Row(BaseModel):
    """One row of a table, and its place on the map."""

    index: int = Field(description="Counted from 0, in the table's order.")
    id: str = Field(description="The id column's cell, or else the row's number counted from 1.")
    node: int | None
    cluster: int | None
    distance: float | None
    score: float | None = Field(description="How odd the row is. Above 1, it is an outlier.")
    outlier: bool
    cells: list[str | None]


class RowPage(BaseModel):
    total: int
    offset: int
    columns: list[str] = Field(description="The names of each row's `cells`.")
    rows: list[Row]


class Reason(BaseModel):
    """A feature that makes a row odd."""

    feature: str
    value: float
    expected: float = Field(description="The value of the ordinary rows most like this one.")
    share: float = Field(description="Of the row's squared distance from those rows.")


class Outlier(Row):
    reasons: list[Reason]
    explanation: str


class Outliers(BaseModel):
    """The oddest rows, flagged or not, with the oddest first."""

    flagged: int
    share: float
    training_share: float
    columns: list[str]
    rows: list[Outlier]
