"""The routes put together, and their OpenAPI schema."""

from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from somscope import __version__
from somscope.analysis.results import Frame
from somscope_app.api import answers, datasets, downloads, frames, meta, new_data, pages, runs
from somscope_app.api.failures import Problem, handle_failures
from somscope_app.config import Config

_DESCRIPTION = """Upload a table, train a self-organizing map, and ask it questions.

`WS /api/runs/{run_id}/frames` sends a `Frame` for each epoch, then one `StatusMessage`."""
_PROBLEM = {"model": Problem, "description": "The cause and the remedy"}


class Api(FastAPI):
    """Whoever serves it sets `state.workspace`, and wraps it in the guard."""

    def __init__(self, config: Config) -> None:
        super().__init__(
            title="somscope",
            version=__version__,
            description=_DESCRIPTION,
            servers=[{"url": config.prefix}] if config.prefix else None,
            docs_url=None,
            redoc_url=None,
            redirect_slashes=False,
            generate_unique_id_function=lambda route: route.name,
            telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        )
        self.state.viewers = frames.Viewers()
        handle_failures(self, config)
        for routes in (meta, datasets, runs, frames, answers, downloads, new_data):
            self.include_router(
                routes.router, prefix="/api", responses={"4XX": _PROBLEM, "5XX": _PROBLEM}
            )
        self.include_router(pages.router)
        if pages.STATIC.is_dir():
            self.frontend("/", directory=pages.STATIC, fallback=None)

    def openapi(self) -> dict[str, Any]:
        """Add what no route declares: the socket's messages and the guard's token."""
        schema = super().openapi()
        components = schema["components"]
        if "security" not in schema:
            _, messages = models_json_schema(
                [(Frame, "serialization"), (frames.StatusMessage, "serialization")],
                ref_template="#/components/schemas/{model}",
            )
            components["schemas"] = messages["$defs"] | components["schemas"]
            components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            schema["security"] = [{"token": []}]
        return schema
