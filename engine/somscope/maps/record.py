"""All that a map knows besides its arrays, as it is saved and as it is checked on loading."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from somscope.analysis.clusters.tree import MOST
from somscope.analysis.results import Structure
from somscope.settings import check
from somscope.tables import Preparation, ReadOptions

LONGEST_NAME = 200


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    settings: dict[str, bool | int | float | str | None]
    device: str
    reading: ReadOptions
    preparation: Preparation
    notices: list[str]

    quantization_error: float
    topographic_error: float
    explained_variance: float
    label: str | None
    label_clusters: int | None

    # The cluster tree, with a name for each of its branches. See `analysis.clusters.tree`.
    parents: Annotated[list[int], Field(min_length=1, max_length=MOST)]
    names: list[str]
    user_names: dict[int, Annotated[str, Field(max_length=LONGEST_NAME)]] = {}
    structure: Structure
    suggested: int
    k: int

    outlier_thresholds: Annotated[list[PositiveFloat], Field(min_length=2, max_length=2)]
    outlier_share: Annotated[float, Field(ge=0, le=1)]

    @model_validator(mode="after")
    def _agree(self) -> Self:
        self.settings = vars(check(self.settings))
        most = len(self.parents)
        if not (
            all(0 <= parent < max(split, 1) for split, parent in enumerate(self.parents))
            and len(self.names) == 2 * most - 1
            and all(1 <= k <= most for k in (self.k, self.suggested))
        ):
            raise ValueError("the clusters do not form a tree")
        if len(set(self.preparation.feature_names)) < len(self.preparation.feature_names):
            raise ValueError("two features share a name")
        return self
