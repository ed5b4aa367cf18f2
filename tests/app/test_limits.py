"""Each limit, set low, on a server whose processes also have a cap on their memory."""

import gzip
import io
import socket
import sys
import zipfile
from contextlib import contextmanager

import polars as pl
import psutil
import pytest
from websockets.exceptions import InvalidStatus

from benchmarks.serving import TOKEN, Server, blobs_csv
from benchmarks.soak import check_tidy

MB = 2**20
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets other processes' limits")


@contextmanager
def capped(server, resource, cap):
    """Lower a resource limit of the server and of its workers, which have all started."""
    server.wait_until_warm()
    for process in [server.process, *server.workers()]:
        process.rlimit(resource, (cap(process), psutil.RLIM_INFINITY))
    try:
        yield
    finally:
        for process in [server.process, *server.workers()]:
            process.rlimit(resource, (psutil.RLIM_INFINITY,) * 2)


def spare_memory(server, megabytes):
    return capped(server, psutil.RLIMIT_DATA, lambda one: one.memory_info().data + megabytes * MB)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = {"upload_mb": 2, "unpacked_mb": 4, "columns": 50, "nodes": 250_000, "epochs": 10_000}
    limits |= {"queued_runs": 2, "sockets": 2, "frames": 5, "memory_mb": 600}
    settings = {f"max_{name}": limit for name, limit in limits.items()}
    with Server(tmp_path_factory.mktemp("limits") / "data", workers=1, **settings) as server:
        server.wait_until_warm()
        yield server
        check_tidy(server.folder)
    assert "Traceback" not in server.log.read_text(), server.log.read_text()


@pytest.fixture(scope="module")
def dataset(server, table):
    return server.upload(table)


def test_a_declared_upload_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        head = (
            f"POST /api/datasets HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
            f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {10**12}\r\n\r\n"
        )
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_undeclared_upload_is_cut_off_at_the_limit(server, refused):
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="t"\r\n\r\n'
    headers = {"content-type": "multipart/form-data; boundary=x"}
    response = server.api.post("/datasets", content=iter([head, b"1\n" * 2 * MB]), headers=headers)
    refused(response, 413, "2 MB", "SOMSCOPE_MAX_UPLOAD_MB")
    refused(server.api.post("/runs", json={"name": "x" * 17 * MB}), 413, "16 MB")


def zipped(*names):
    """An archive whose last member unpacks to 400 MB."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in names[:-1]:
            archive.writestr(name, "")
        with archive.open(names[-1], "w") as member:
            for _ in range(400):
                member.write(bytes(MB))
    return file.getvalue()


def parquet():
    file = io.BytesIO()
    pl.select(a=pl.repeat(1.0, 50_000_000)).write_parquet(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("path", "make"),
    [
        ("/datasets", lambda: gzip.compress(b"1,2\n" * MB) * 400),
        ("/datasets", lambda: zipped("xl/workbook.xml", "xl/worksheets/sheet1.xml")),
        ("/datasets", parquet),
        ("/maps", lambda: zipped("weights.npy")),
    ],
    ids=["gzip", "workbook", "parquet", "npz"],
)
def test_a_small_file_that_unpacks_large_is_refused(server, dataset, refused, path, make):
    content = make()
    with spare_memory(server, 300):
        refused(server.api.post(path, files={"file": content}), 422, "limit", "4,194,304")


def test_too_many_columns(server, refused):
    refused(server.api.post("/datasets", files={"file": blobs_csv(5, 60)}), 422, "columns", "50")


@pytest.mark.parametrize(
    ("settings", "status", "limit"),
    [
        ({"rows": 10_000, "cols": 10_000}, 422, "MAX_NODES"),
        ({"algorithm": "log2", "cols": 1025}, 422, "MAX_NODES"),
        ({"epochs": 10_001}, 422, "MAX_EPOCHS"),
        ({"algorithm": "online", "steps": 10**12}, 422, "MAX_EPOCHS"),
        ({"rows": 500, "cols": 500}, 507, "MAX_MEMORY_MB"),
    ],
)
def test_a_run_past_a_limit_never_starts(server, refused, settings, status, limit):
    body = {"dataset_id": server.upload(blobs_csv(100, 40))["id"], "settings": settings}
    before = server.call("GET", "/runs")
    refused(server.api.post("/runs", json=body), status, f"SOMSCOPE_{limit}")
    assert server.call("GET", "/runs") == before


def test_queued_runs_and_sockets(server, dataset, long_run, refused):
    running, queued = [server.start_run(dataset, **long_run) for _ in range(2)]
    refused(server.api.post("/runs", json={"dataset_id": dataset["id"]}), 429, "MAX_QUEUED_RUNS")
    with server.socket(queued), server.socket(queued), pytest.raises(InvalidStatus) as refusal:
        server.messages(queued)
    assert b"SOMSCOPE_MAX_SOCKETS" in refusal.value.response.body
    server.call("POST", f"/runs/{queued['id']}/stop")
    assert server.messages(queued)[-1]["status"] == "stopped"
    server.wait(running, lambda now: now["epoch"])
    server.call("POST", f"/runs/{running['id']}/stop")
    server.wait(running)


def test_frames_past_the_limit_are_thinned_evenly(server, dataset):
    *frames, status = server.messages(server.start_run(dataset, algorithm="batch", epochs=50))
    assert [frame["epoch"] for frame in frames] == [1, 10, 20, 30, 40, 50]
    assert (status["status"], "SOMSCOPE_MAX_FRAMES" in status["detail"]) == ("done", True)


def test_a_run_that_runs_out_of_memory_fails_alone(server, dataset):
    with spare_memory(server, 20):
        failed = server.train(dataset, algorithm="batch", rows=500, cols=500)
    assert (failed["status"], "memory" in failed["detail"].lower()) == ("failed", True)
    assert server.train(dataset)["status"] == "done"


def test_a_full_disk_is_named_and_harms_nothing(server, dataset, refused):
    run = server.train(dataset)
    saved, datasets = server.download(run), server.call("GET", "/datasets")
    with capped(server, psutil.RLIMIT_FSIZE, lambda _: 200_000):
        for rows in (2000, 5000, 30_000):  # It fails in the worker, the copy, or the spool.
            response = server.api.post("/datasets", files={"file": blobs_csv(rows, 6)})
            refused(response, 507, "disk is full")
        assert "disk is full" in server.train(dataset, rows=80, cols=80)["detail"]
    with capped(server, psutil.RLIMIT_FSIZE, lambda _: 0):
        refused(server.api.patch(f"/runs/{run['id']}", json={"name": "x"}), 507, "disk is full")
    assert server.call("GET", f"/runs/{run['id']}") == run
    assert (server.download(run), server.call("GET", "/datasets")) == (saved, datasets)
    assert server.download(server.train(dataset)) == saved
