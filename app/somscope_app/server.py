"""Start a server: claim the data folder, listen, show the link, and end cleanly."""

import asyncio
import errno
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from urllib.parse import quote

import uvicorn

from somscope.errors import InputError
from somscope.tables.options import ReadOptions
from somscope_app.api.app import Api
from somscope_app.config import Config
from somscope_app.guard import Guard
from somscope_app.store.folder import claim, stored_token
from somscope_app.workspace import Workspace, copy_in

DEFAULT_PORTS = range(8000, 8020)


def serve(config: Config, file: Path | None, open_browser: bool) -> None:
    os.umask(0o077)
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    # uvicorn raises a signal again once it has handled it. This leaves time to end the workers.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    with claim(config.data_dir), _listen(config) as listener:
        tempfile.tempdir = str(config.data_dir.resolve())  # Uploads are spooled, unnamed, here.
        asyncio.run(_serve(config, listener, file, open_browser))


async def _serve(
    config: Config, listener: socket.socket, file: Path | None, open_browser: bool
) -> None:
    api = Api(config)
    work = api.state.workspace = Workspace(config)
    token = config.token or stored_token(config.data_dir)
    guard = Guard(api, config, token)
    options = uvicorn.Config(
        guard,
        lifespan="off",
        # No access log, at any level: the first request of a browser holds the token.
        log_config=None,
        access_log=False,
        server_header=False,
        ws_per_message_deflate=False,  # It costs 157 ms for each large frame and socket.
        ws_max_size=1024,  # Viewers have nothing to say.
        ws_ping_timeout=None,  # A slow viewer's pong waits behind its frames.
        timeout_graceful_shutdown=2,
    )
    async with work.running():
        view = await _add(work, file) if file else ""
        address = _address(config, listener)
        # A token that was given is known already, and output that is no terminal is a log.
        query = f"?token={quote(token)}" if sys.stdout.isatty() or not config.token else ""
        print(f"somscope is at {address}{query}{view}\nData folder: {config.data_dir}", flush=True)
        if open_browser:
            link = f"{address}?token={guard.new_ticket()}{view}"
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        await uvicorn.Server(options).serve([listener])


async def _add(work: Workspace, file: Path) -> str:
    """Add a table or saved map, and return the page's address for it."""
    is_map = file.suffix.lower() == ".npz"
    name = os.fsencode(file.name).decode(errors="replace")
    async with work.store.draft() as draft:
        with file.open("rb") as content:
            await copy_in(content, draft / ("map" if is_map else "source"))
        if is_map:
            return f"#/run/{(await work.add_map(name, draft)).id}"
        return f"#/dataset/{(await work.add_dataset(name, draft, ReadOptions())).id}"


def _listen(config: Config) -> socket.socket:
    """Listen on the port given, or else on the first free one of the default ports."""
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    for port in DEFAULT_PORTS if config.port is None else [config.port]:
        try:
            listener = socket.create_server((config.host, port), family=family, backlog=2048)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            return listener
        except OSError as error:
            cause = error
            if error.errno != errno.EADDRINUSE:
                break
    raise InputError(
        f"The server cannot listen on {config.host}, port {port}: {cause.strerror}. "
        "Choose another --port or --host."
    )


def _address(config: Config, listener: socket.socket) -> str:
    if config.public_url:
        return f"{str(config.public_url).rstrip('/')}/"
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.host, config.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
