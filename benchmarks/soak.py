"""Kill the server or a worker at seeded random moments, and check that nothing is lost.

python -m benchmarks.soak [KILLS] [SEED]. It makes 100 kills by default, which takes minutes.
"""

import random
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil

from benchmarks.serving import Json, Server, blobs_csv, wait_for
from benchmarks.timing import print_table

_TABLE = blobs_csv(3000, 6)
_SETTINGS = {"algorithm": "batch", "rows": 12, "cols": 12, "epochs": 30}


class User:
    """Uploads, trains, renames and deletes, and remembers all that the server acknowledged."""

    def __init__(self, server: Server, seed: int) -> None:
        self.server, self.random = server, random.Random(seed)
        self.names: dict[str, set[str]] = {}  # By path: the names that it may have.
        self.deleted: set[str] = set()
        self.maps: dict[str, bytes] = {}
        self.counts: Counter[str] = Counter()
        self.reference = server.download(server.train(server.upload(_TABLE), **_SETTINGS))

    def work(self, resting: threading.Event) -> None:
        try:
            while not resting.is_set():
                self._visit()
        except httpx.TransportError:  # The server was killed.
            pass
        except httpx.HTTPStatusError as error:  # A killed worker fails the request that it had.
            self.counts["wrong answers"] += error.response.status_code != 503

    def _visit(self) -> None:
        server = self.server
        dataset = self._remember("datasets", server.upload(_TABLE))
        run = self._remember("runs", server.start_run(dataset, **_SETTINGS))
        path, name = f"/runs/{run['id']}", str(self.random.random())
        self.names[path].add(name)
        server.call("PATCH", path, json={"name": name})
        self.names[path] = {name}
        if server.wait(run)["has_map"]:
            self.maps[path] = server.download(run)
        if self.random.random() < 0.5:
            both = {path, f"/datasets/{dataset['id']}"}
            self.names = {one: names for one, names in self.names.items() if one not in both}
            server.call("DELETE", f"/datasets/{dataset['id']}?with_runs=true")
            self.deleted |= both

    def _remember(self, kind: str, item: Json) -> Json:
        self.names[f"/{kind}/{item['id']}"] = {item["name"]}
        self.counts[f"{kind} acknowledged"] += 1
        return item

    def check(self, worker_kills: int) -> None:
        """Once the interrupted runs have ended by themselves, all must be as acknowledged."""
        server = self.server
        runs = [server.wait(run) for run in server.call("GET", "/runs")]
        for path, names in self.names.items():
            assert server.call("GET", path)["name"] in names, path
        for path in self.deleted:
            assert server.api.get(path).status_code == 404, path
        for run in runs:
            if run["status"] == "done":
                saved = server.download(run)
                assert saved == self.maps.get(f"/runs/{run['id']}", saved) == self.reference, run
                assert len(server.messages(run)) == _SETTINGS["epochs"] + 1, run
            else:
                assert "worker process was killed" in run["detail"], run
        failed = self.counts["runs failed by a worker's death"] = sum(
            not r["has_map"] for r in runs
        )
        assert failed <= worker_kills
        assert not self.counts["wrong answers"]
        check_tidy(server.folder)


def check_tidy(folder: Path) -> None:
    with suppress(TimeoutError):  # A request's files go just after its response.
        wait_for(lambda: not _strays(folder), 10)
    assert not _strays(folder), _strays(folder)


def _strays(folder: Path) -> set[Path]:
    """Files that no record names, and named files that are missing."""
    with closing(sqlite3.connect(f"file:{folder}/somscope.db?mode=ro", uri=True)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        files = database.execute("SELECT value, key FROM records, json_each(body, '$.files')")
        named = {folder / "files" / place / role for place, role in files}
    named |= {path.parent for path in named} | {folder / "files"}
    found = {path for path in folder.rglob("*") if not path.name.startswith("somscope.db")}
    return (found - {folder / "server.lock", folder / "token"}) ^ named


def is_gone(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def kill_server(server: Server) -> None:
    """Kill only the server, and see its other processes end by themselves."""
    children = server.process.children(recursive=True)
    server.process.kill()
    server.process.wait()
    wait_for(lambda: all(map(is_gone, children)), 10)


def soak(folder: Path, kills: int, seed: int) -> Counter[str]:
    chance = random.Random(seed)
    with Server(folder, workers=1) as server:
        user = User(server, seed)
        for _ in range(kills):
            if chance.random() < 0.8:  # The other kills come during start-up and recovery.
                server.wait_until_ready()
            resting = threading.Event()
            working = threading.Thread(target=user.work, args=(resting,))
            working.start()
            time.sleep(chance.uniform(0, 1.5))
            victim = "worker" if chance.random() < 0.4 else "server"
            if victim == "worker":
                chance.choice(wait_for(server.workers)).kill()
            else:
                kill_server(server)
            resting.set()
            working.join()
            user.counts[f"{victim} kills"] += 1
            if victim == "server":
                server.stop()
                server.start()
        user.check(user.counts["worker kills"])
    assert "Traceback" not in server.log.read_text(), server.log.read_text()
    return user.counts


def main(kills: int = 100, seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder:
        counts = soak(Path(folder) / "data", kills, seed)
    print("Nothing acknowledged was lost, and no process or file was left over.")
    print_table(["", "count"], sorted(counts.items()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
