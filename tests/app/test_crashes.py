import socket
import sqlite3
from contextlib import closing

import pytest

from benchmarks.serving import TOKEN, Server, wait_for
from benchmarks.soak import check_tidy, is_gone, kill_server, soak
from somscope_app.jobs.scheduler import MAX_ATTEMPTS


def edit_record(folder, record, change):
    with closing(sqlite3.connect(folder / "somscope.db")) as database, database:
        database.execute(f"UPDATE records SET body = {change} WHERE id = ?", [record["id"]])


def busy_worker(server):
    def is_training(worker):
        return any(file.path.endswith("/frames") for file in worker.open_files())

    return next(filter(is_training, server.workers()))


def test_a_few_kills_at_seeded_moments_lose_nothing(tmp_path):
    counts = soak(tmp_path / "data", kills=3, seed=1)
    assert counts["server kills"]
    assert counts["worker kills"]
    assert counts["runs acknowledged"]


def test_a_dead_worker_fails_only_its_run_and_is_replaced(server, dataset, long_run):
    runs = [server.start_run(dataset, **long_run) for _ in range(2)]
    for run in runs:
        server.wait(run, lambda now: now["epoch"])
    busy_worker(server).kill()

    def now():
        return [server.call("GET", f"/runs/{run['id']}") for run in runs]

    (failed,) = wait_for(lambda: [run for run in now() if run["status"] == "failed"])
    assert "killed by signal 9" in failed["detail"]
    (other,) = [run for run in now() if run["status"] == "running"]
    server.call("POST", f"/runs/{other['id']}/stop")
    assert server.wait(other)["has_map"]
    server.wait_until_warm()
    assert len(server.workers()) == 4


def test_what_a_restart_does_with_each_interrupted_run(tmp_path, table, long_run):
    folder = tmp_path / "data"
    with Server(folder, workers=1) as server:
        dataset = server.upload(table)
        stopped = server.wait(server.start_run(dataset, **long_run), lambda now: now["epoch"] > 2)
        queued, doomed = server.start_run(dataset), server.start_run(dataset)
        with pytest.raises(RuntimeError, match="Another somscope server is using"):
            Server(folder).start()
        frozen = server.workers()
        for worker in frozen:  # So that the stop is acknowledged, but the map not yet saved.
            worker.suspend()
        epoch = server.call("POST", f"/runs/{stopped['id']}/stop")["epoch"]
        server.process.suspend()
        for worker in frozen:
            worker.resume()
        kill_server(server)
    edit_record(folder, doomed, f"json_set(body, '$.attempts', {MAX_ATTEMPTS})")
    (folder / "files" / "stray").mkdir()
    (folder / "files" / "stray" / "source").touch()

    with Server(folder, workers=1) as server:
        stopped = server.wait(stopped)
        assert (stopped["status"], stopped["has_map"]) == ("stopped", True)
        assert 2 < stopped["epoch"] <= epoch
        assert server.wait(queued)["status"] == "done"
        assert "not tried again" in server.wait(doomed)["detail"]
        check_tidy(folder)
        running = server.wait(server.start_run(dataset, **long_run), lambda now: now["epoch"])
        workers = server.workers()
        with socket.create_connection(("127.0.0.1", server.port)) as waiting:
            waiting.sendall(
                f"GET /api/runs/{running['id']}?wait=true HTTP/1.1\r\nHost: localhost\r\n"
                f"Authorization: Bearer {TOKEN}\r\n\r\n".encode()
            )
            server.call("GET", "/health")
            busy_worker(server).terminate()  # As systemd does, along with the server.
            server.stop()
            assert waiting.recv(100).startswith(b"HTTP/1.1 503")

    assert server.process.returncode == 0
    assert all(map(is_gone, workers))
    assert "Traceback" not in server.log.read_text()
    with closing(sqlite3.connect(folder / "somscope.db")) as database:
        query = "SELECT body ->> 'status', body ->> 'attempts' FROM records WHERE id = ?"
        assert database.execute(query, [running["id"]]).fetchone() == ("running", 0)
