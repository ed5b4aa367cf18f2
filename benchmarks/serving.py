"""A real `somscope serve` on loopback, and a client for it. Benchmarks and tests share them."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import numpy as np
import polars as pl
import psutil
from websockets.sync.client import ClientConnection, connect

T = TypeVar("T")
Json = dict[str, Any]
TOKEN = "a-token-for-loopback-only"


def wait_for(found: Callable[[], T | None], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := found()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing came of {found} in {seconds} s")
        time.sleep(0.02)
    return result


def blobs_csv(rows: int, features: int, seed: int = 0) -> bytes:
    """Three round groups, with an id and a label column."""
    random = np.random.default_rng(seed)
    group = random.integers(3, size=rows)
    values = random.normal(size=(rows, features)) + 6 * random.normal(size=(3, features))[group]
    frame = pl.DataFrame(values, [f"x{i}" for i in range(features)], orient="row").select(
        pl.format("r{}", pl.int_range(pl.len())).alias("id"),
        pl.all(),
        pl.Series("group", np.array(["ant", "bee", "cat"])[group]),
    )
    return frame.write_csv(float_precision=5).encode()


class Server:
    """`settings` become SOMSCOPE_ variables. The output goes to `log`, beside the data folder."""

    def __init__(self, folder: Path, *arguments: str, **settings: Any) -> None:
        self.folder, self.log = folder, folder.with_suffix(".log")
        self._command = [sys.executable, "-m", "somscope_app", "serve", *arguments]
        self._settings = {"data_dir": folder, "token": TOKEN, "port": 0} | settings

    def start(self) -> Self:
        variables = {f"SOMSCOPE_{name.upper()}": str(one) for name, one in self._settings.items()}
        environment = {"BROWSER": "true"} | os.environ | variables
        with self.log.open("ab") as log:
            earlier = log.tell()
            self.process = psutil.Popen(
                self._command, stdout=log, stderr=subprocess.STDOUT, env=environment
            )

        def link() -> re.Match[str] | None:
            ended, output = self.process.poll(), self.log.read_bytes()[earlier:].decode()
            if ended is not None:
                raise RuntimeError(f"The server ended with code {ended}: {output}")
            return re.search(r"is at (\S+)\n", output)

        self.link = wait_for(link)[1]
        self.port = next(one.laddr.port for one in self.process.net_connections() if not one.raddr)
        self.url = f"http://127.0.0.1:{self.port}"
        self.headers = {"authorization": f"Bearer {TOKEN}"}
        self.api = httpx.Client(base_url=f"{self.url}/api", headers=self.headers, timeout=120)
        return self

    def stop(self) -> None:
        self.api.close()
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)

    __enter__ = start

    def __exit__(self, *_: object) -> None:
        self.stop()

    def workers(self) -> list[psutil.Process]:
        found = []
        for child in self.process.children():
            with suppress(psutil.Error):
                if "--multiprocessing-fork" in child.cmdline():
                    found.append(child)
        return found

    def wait_until_ready(self) -> None:
        wait_for(lambda: self.call("GET", "/health")["ready"])

    def wait_until_warm(self) -> None:
        """Until no worker is still starting in the background."""
        wait_for(lambda: not self.call("GET", "/health")["cold_workers"])

    def call(self, method: str, path: str, **request: Any) -> Any:
        response = self.api.request(method, path, **request)
        if response.is_error:
            raise httpx.HTTPStatusError(response.text, request=response.request, response=response)
        return response.json() if response.content else None

    def upload(self, content: Any, name: str = "table.csv", path: str = "/datasets") -> Json:
        return self.call("POST", path, files={"file": (name, content)})

    def start_run(self, dataset: Json, **settings: Any) -> Json:
        return self.call("POST", "/runs", json={"dataset_id": dataset["id"], "settings": settings})

    def wait(self, run: Json, until: Callable[[Json], Any] | None = None) -> Json:
        """The run once it has ended, or once `until` holds for it."""
        if until is None:
            return self.call("GET", f"/runs/{run['id']}?wait=true")

        def reached() -> Json | None:
            now = self.call("GET", f"/runs/{run['id']}")
            return now if now["status"] not in ("queued", "running") or until(now) else None

        return wait_for(reached)

    def train(self, dataset: Json, **settings: Any) -> Json:
        return self.wait(self.start_run(dataset, **settings))

    def download(self, run: Json, what: str = "map", **query: Any) -> bytes:
        return self.api.get(f"/runs/{run['id']}/{what}", params=query).raise_for_status().content

    def frames_url(self, run: Json) -> str:
        return f"ws://127.0.0.1:{self.port}/api/runs/{run['id']}/frames"

    def socket(self, run: Json, query: str = "") -> ClientConnection:
        url = self.frames_url(run) + query
        return connect(url, additional_headers=self.headers, max_size=None, proxy=None)

    def messages(self, run: Json, query: str = "") -> list[Json]:
        with self.socket(run, query) as socket:
            return [json.loads(message) for message in socket]
