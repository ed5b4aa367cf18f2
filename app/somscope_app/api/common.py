"""What routes have in common: their dependencies, uploads and downloads."""

import json
import re
from collections.abc import AsyncIterator
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

from fastapi import Depends, Form, Query, UploadFile
from fastapi.requests import HTTPConnection
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from somscope.tables.options import ReadOptions
from somscope_app.api.failures import invalid
from somscope_app.store.records import RunRecord
from somscope_app.workspace import Workspace

MAX_NAME = 200
_MEDIA_TYPES = {
    "csv": "text/csv",
    "json": "application/json",
    "cod": "text/plain",
    "parquet": "application/vnd.apache.parquet",
    "npz": "application/octet-stream",
}
A_FILE: dict[int | str, dict[str, Any]] = {
    200: {"description": "A file", "content": {kind: {} for kind in _MEDIA_TYPES.values()}}
}

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _is_unicode(cls, body: Any) -> Any:
        """JSON can spell half of a surrogate pair, which nothing can store or search for."""
        json.dumps(body, ensure_ascii=False, default=str).encode()
        return body


async def _workspace(request: HTTPConnection) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Work = Annotated[Workspace, Depends(_workspace)]


async def _draft(work: Work) -> AsyncIterator[Path]:
    async with work.store.draft() as draft:
        yield draft


async def _run(
    work: Work,
    run_id: str,
    wait: Annotated[bool, Query(description="First wait for the run to end.")] = False,
) -> AsyncIterator[RunRecord]:
    while (run := work.store.get(RunRecord, run_id)).active and wait:
        await work.scheduler.change(run)
    async with work.store.using(run):
        yield run


async def _reading(
    reading: Annotated[
        str, Form(description='Reading options as JSON, such as {"decimal": ","}.')
    ] = "{}",
) -> ReadOptions:
    try:
        return ReadOptions.model_validate_json(reading)
    except ValidationError as error:
        raise invalid(error.errors(), within="reading") from None


# These last until the response has been sent.
Draft = Annotated[Path, Depends(_draft)]
TheRun = Annotated[RunRecord, Depends(_run)]
Reading = Annotated[ReadOptions, Depends(_reading)]


def name_of(upload: UploadFile) -> str:
    """A name to show. It is never used as a path."""
    return PureWindowsPath(upload.filename or "").name[:MAX_NAME] or "table"


def as_json(content: bytes, status: int = 200) -> Response:
    """JSON that a worker has already made from the route's response model."""
    return Response(content, status, media_type="application/json")


def download(path: Path, name: str, what: str, format: str) -> FileResponse:
    stem = re.sub(r"\W+", "-", re.sub(r"\.\w{2,7}(\.gz)?$", "", name)).strip("-")[:80] or "somscope"
    return FileResponse(path, media_type=_MEDIA_TYPES[format], filename=f"{stem}-{what}.{format}")
