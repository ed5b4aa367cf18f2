"""Every failure leaves as JSON, with one `detail` that names the cause and the remedy."""

import asyncio
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from somscope.errors import InputError
from somscope_app.config import MB, Config, past_limit
from somscope_app.errors import Refusal, cannot_be, explain, unexpected

_MAX_JSON_MB = 16


class Problem(BaseModel):
    """The cause and the remedy."""

    detail: str


def handle_failures(app: FastAPI, config: Config) -> None:
    app.add_middleware(BodyLimit, upload_mb=config.max_upload_mb)
    app.add_middleware(QuietShutdown)
    # Only what falls through to Exception is also logged with its traceback.
    for kind in (Refusal, InputError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _respond)
    for kind in (OSError, sqlite3.Error):
        app.add_exception_handler(kind, _respond_if_known)


def invalid(faults: Sequence[Mapping[str, Any]], within: str = "") -> Refusal:
    """The first of pydantic's faults, as a sentence."""
    fault = faults[0]
    place = [within, *fault["loc"]] if within else fault["loc"][1:] or ["The body"]
    name = ".".join(map(str, place))
    if fault["type"] == "missing":
        detail = f"{name} is missing. /docs shows what this route takes."
    elif fault["type"] == "json_invalid" or isinstance(fault["input"], bytes):
        detail = f"{within or 'The body'} is not valid JSON. Send JSON, as application/json."
    elif fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        detail = f"{name} is not known. /docs shows what this route takes."
    else:
        detail = cannot_be(name, fault)
    return Refusal(422, detail)


async def _respond(request: Request, error: Exception) -> JSONResponse:
    headers = None
    if isinstance(error, RequestValidationError):
        error = invalid(error.errors())
    elif isinstance(error, HTTPException):
        headers = error.headers
        detail = f"{error.detail.rstrip('.')}. /docs lists the routes and what each takes."
        # FastAPI calls any failure to receive a body, such as a full disk, a parse error.
        error = explain(error.__cause__ or error) or Refusal(error.status_code, detail)
    refusal = explain(error) or unexpected(error)
    return JSONResponse({"detail": refusal.detail}, refusal.status, headers)


async def _respond_if_known(request: Request, error: Exception) -> JSONResponse:
    if explain(error) is None:
        raise error
    return await _respond(request, error)


class QuietShutdown:
    """Answers a request that a shutdown cuts short, which uvicorn would log as a crash."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except asyncio.CancelledError:
            detail = "The server is shutting down. Try again once it is back."
            if scope["type"] == "http":
                with suppress(RuntimeError):  # Another response had begun.
                    await JSONResponse({"detail": detail}, 503)(scope, receive, send)


class BodyLimit:
    """Refuses a body by its declared length, or else as soon as it is too long."""

    def __init__(self, app: ASGIApp, upload_mb: int) -> None:
        self._app, self._upload_mb = app, upload_mb

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = _MAX_JSON_MB
        detail = f"The body is past the limit of {limit} MB. Send a file as the form field `file`."
        if headers.get("content-type", "").lower().startswith("multipart/"):
            limit = self._upload_mb
            cause = f"The upload is past the limit of {limit:,} MB"
            detail = past_limit("max_upload_mb", cause, "Compress it with gzip, use fewer rows")
        declared, received = int(headers.get("content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if max(declared, received) <= limit * MB:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit * MB:
                    return message
            raise Refusal(413, detail)

        await self._app(scope, receive_within_limit, send)
