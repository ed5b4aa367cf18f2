"""The server itself: whether it is ready, and what a run can be given."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from somscope import __version__, settings
from somscope_app.api.common import Work

router = APIRouter(tags=["server"])


class Health(BaseModel):
    version: str
    ready: bool = Field(description="False until the first worker has compiled or loaded kernels.")
    cold_workers: int = Field(description="Workers that are still starting, or being replaced.")


@router.get("/health", openapi_extra={"security": []})
async def get_health(work: Work) -> Health:
    """Needs no token."""
    return Health(version=__version__, ready=work.pool.ready.is_set(), cold_workers=work.pool.cold)


@router.get("/settings")
async def get_settings() -> dict[str, Any]:
    """The JSON schema of each training option, with `basic`, `algorithms` and `defaults`."""
    return settings.schema()
