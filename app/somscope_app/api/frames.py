"""The socket of a run: every frame so far, then live ones, then a last status."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from fastapi.websockets import WebSocketState
from pydantic import BaseModel, NonNegativeInt

from somscope_app.api.common import Work
from somscope_app.config import past_limit
from somscope_app.errors import Refusal
from somscope_app.jobs.frame_log import read_frame
from somscope_app.store.records import RunRecord, Status
from somscope_app.workspace import Workspace

router = APIRouter()

# A viewer that takes no frame for this long gives up its place. It can connect again.
_PATIENCE_SECONDS = 120


class StatusMessage(BaseModel):
    """The socket's last message."""

    type: Literal["status"] = "status"
    status: Status
    detail: str | None


class Viewers:
    """The open sockets. They take turns, so that no other request waits for all of them."""

    def __init__(self) -> None:
        self.count = 0
        self._turn = asyncio.Lock()

    async def turn(self) -> None:
        async with self._turn:
            await asyncio.sleep(0)


@router.websocket("/runs/{run_id}/frames")
async def follow_run(socket: WebSocket, work: Work, run_id: str, after: NonNegativeInt = 0) -> None:
    """`after` is the number of frames that a viewer who reconnects already has."""
    viewers: Viewers = socket.app.state.viewers
    work.store.get(RunRecord, run_id)
    if viewers.count >= work.config.max_sockets:
        cause = f"{viewers.count} sockets are open, which is the limit"
        raise Refusal(429, past_limit("max_sockets", cause, "Close some tabs"))

    async def send_all() -> None:
        with suppress(WebSocketDisconnect, TimeoutError):
            async for message in _messages(work, viewers, run_id, after):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await socket.send_text(message)
            await socket.close()

    async def until_closed() -> None:
        while socket.client_state is WebSocketState.CONNECTED:
            await socket.receive()

    viewers.count += 1
    tasks = []
    try:
        await socket.accept()
        tasks = [asyncio.create_task(send_all()), asyncio.create_task(until_closed())]
        await next(asyncio.as_completed(tasks))
    finally:
        viewers.count -= 1
        for task in tasks:
            task.cancel()


async def _messages(
    work: Workspace, viewers: Viewers, run_id: str, skip: int
) -> AsyncIterator[str]:
    offset = 0
    while True:
        await viewers.turn()
        try:
            run = work.store.get(RunRecord, run_id)
        except Refusal:
            yield StatusMessage(status="failed", detail="The run was deleted.").model_dump_json()
            return
        if "frames" in run.files:
            with suppress(EOFError):
                frame, offset = read_frame(work.store.path(run, "frames"), offset)
                if (skip := skip - 1) < 0:
                    yield frame
                continue
        if not run.active:
            yield StatusMessage(status=run.status, detail=run.detail).model_dump_json()
            return
        await work.scheduler.change(run)
