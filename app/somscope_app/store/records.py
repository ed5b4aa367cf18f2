"""What the server keeps. Each record is a model that the API shows, plus fields that it hides."""

import secrets
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from somscope.tables.options import ColumnChoice, ReadOptions

Status = Literal["queued", "running", "done", "stopped", "failed"]


def new_id() -> str:
    return secrets.token_hex(8)


class Item(BaseModel):
    model_config = ConfigDict(
        use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )

    id: str = Field(default_factory=new_id)
    name: str
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Overrides(BaseModel):
    """What the user said about a table. Everything else is guessed."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    reading: ReadOptions = ReadOptions()
    columns: dict[str, ColumnChoice] = {}


class DatasetInfo(Item):
    """An uploaded table."""

    rows: int
    overrides: Overrides


class Run(Item):
    """One training of a map, or a saved map that was opened."""

    status: Status = "queued"
    detail: str | None = None
    """Why the run failed, or what else its viewer should know."""
    dataset_id: str | None = None
    """Null for an opened map, which has no rows or frames."""
    dataset_name: str | None = None
    overrides: Overrides = Overrides()
    """The dataset's, as they were when the run was made."""
    settings: dict[str, Any] = {}
    """The training options that were given."""
    label: str | None = None
    clusters: int | None = None
    epoch: int = 0
    """The epochs finished so far."""
    epochs: int | None = None
    has_map: bool = False
    """True once done, and once stopped after at least one epoch."""
    resolved_settings: dict[str, Any] | None = None
    device: str | None = None
    """What trained the map: cpu or cuda."""
    seconds: float | None = None
    quantization_error: float | None = None
    topographic_error: float | None = None

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")


class NewData(Item):
    """A second table, placed on a finished map."""

    run_id: str
    rows: int


class Record(Item):
    kind: ClassVar[str]
    listed_at: ClassVar[str]

    files: dict[str, str] = {}
    """The folder of each file, by the file's name."""


class DatasetRecord(DatasetInfo, Record):
    """Files: `source` as uploaded, `table` as read, and `summary`."""

    kind = "dataset"
    listed_at = "GET /api/datasets"

    features: int
    unusable: str | None
    """Why no map can be trained on it as it is."""


class RunRecord(Run, Record):
    """Files: its dataset's `table`, then `frames`, then `map` and the rows' `placement`."""

    kind = "run"
    listed_at = "GET /api/runs"

    memory: int = 0
    """The bytes that training is estimated to need."""
    attempts: int = 0
    stop_after: int | None = None
    """The epoch that a stop was asked at, so that a restart can still keep that map."""


class NewDataRecord(NewData, Record):
    """Files: `table` and `placement`."""

    kind = "data"
    listed_at = "GET /api/runs/{id}/data"


KINDS: dict[str, type[Record]] = {
    record.kind: record for record in (DatasetRecord, RunRecord, NewDataRecord)
}
