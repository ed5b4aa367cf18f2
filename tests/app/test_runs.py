import io
import json

import numpy as np
import polars as pl
import pytest
from websockets.exceptions import InvalidStatus

import somscope
from somscope.analysis.results import Frame


def last_weights(messages):
    return Frame(**messages[-2]).weights.numpy()


def saved_weights(server, run):
    return np.load(io.BytesIO(server.download(run)), allow_pickle=False)["weights"]


def test_a_run_gives_the_map_that_python_gives(server, run, table, tmp_path):
    (tmp_path / "t.csv").write_bytes(table)
    assert (run["status"], run["device"], run["has_map"]) == ("done", "cpu", True)
    assert run["resolved_settings"]["algorithm"] == "cascade"
    assert server.download(run) == somscope.train(tmp_path / "t.csv").export()


def test_frames_come_in_order_and_end_with_the_map(server, dataset):
    run = server.start_run(dataset, algorithm="log2", rows=17, cols=17, epochs=2)
    live = server.messages(run)
    *frames, status = live
    assert status == {"type": "status", "status": "done", "detail": None}
    assert [frame["epoch"] for frame in frames] == list(range(1, 11))
    assert [frame["rows"] for frame in frames[::2]] == [2, 3, 5, 9, 17]
    np.testing.assert_array_equal(last_weights(live), saved_weights(server, run))
    assert server.messages(run) == live
    assert server.messages(run, "?after=7") == live[7:]


def test_a_socket_to_an_unknown_run_is_refused(server):
    with pytest.raises(InvalidStatus) as refusal:
        server.messages({"id": "nope"})
    assert refusal.value.response.status_code == 404
    assert b"nope" in refusal.value.response.body


def test_stop_keeps_the_map_so_far(server, dataset, long_run):
    run = server.wait(server.start_run(dataset, **long_run), lambda now: now["epoch"] > 1)
    server.call("POST", f"/runs/{run['id']}/stop")
    messages, run = server.messages(run), server.wait(run)
    assert (messages[-1]["status"], run["status"], run["has_map"]) == ("stopped", "stopped", True)
    assert messages[-2]["epoch"] == run["epoch"] < run["epochs"]
    np.testing.assert_array_equal(last_weights(messages), saved_weights(server, run))


def test_a_queued_run_can_be_stopped_and_long_runs_block_no_answer(
    server, dataset, table, run, long_run, refused
):
    *running, queued = [server.start_run(dataset, **long_run) for _ in range(3)]
    for one in running:
        server.wait(one, lambda now: now["epoch"])
    assert (
        server.upload(table)["rows"] == server.call("GET", f"/runs/{run['id']}/overview")["samples"]
    )
    refused(server.api.get(f"/runs/{queued['id']}/map"), 409, "queued")
    stopped = server.call("POST", f"/runs/{queued['id']}/stop")
    assert (stopped["status"], stopped["has_map"]) == ("stopped", False)
    assert [message["type"] for message in server.messages(queued)] == ["status"]
    for one in running:
        server.call("POST", f"/runs/{one['id']}/stop")
        server.wait(one)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"rows": 0}, "settings.rows cannot be 0. It should be greater than or equal to 1."),
        ({"sigma": 1}, "settings.sigma is not known"),
        ({"algorithm": "log2", "rows": 10}, "Use 3, 5, 9, 17"),
        ({"learning_rate": 0.1}, "learning_rate does not apply to cascade"),
    ],
)
def test_bad_settings_are_refused_by_name(server, dataset, refused, settings, words):
    body = {"dataset_id": dataset["id"], "settings": settings}
    refused(server.api.post("/runs", json=body), 422, words)


def test_a_failed_run_says_why_and_harms_no_other(server, dataset, refused):
    failing = server.call("POST", "/runs", json={"dataset_id": dataset["id"], "label": "nope"})
    other = server.start_run(dataset)
    (status,) = server.messages(failing)
    assert (status["status"], "nope" in status["detail"]) == ("failed", True)
    refused(server.api.get(f"/runs/{failing['id']}/map"), 409, "failed", "nope")
    assert server.wait(other)["status"] == "done"


def test_downloads_agree_with_each_other(server, run):
    weights = saved_weights(server, run)
    as_json = json.loads(server.download(run, format="json"))
    np.testing.assert_allclose(as_json["weights"], weights, rtol=1e-6)
    as_csv = pl.read_csv(server.download(run, format="csv")).select(as_json["feature_names"])
    np.testing.assert_allclose(as_csv, weights.reshape(-1, 4), rtol=1e-6)
    as_cod = np.loadtxt(
        io.BytesIO(server.download(run, format="cod")), skiprows=2, usecols=range(4)
    )
    np.testing.assert_allclose(as_cod, as_csv, rtol=1e-6)
    rows = pl.read_csv(server.download(run, "rows"))
    parquet = pl.read_parquet(server.download(run, "rows", format="parquet"))
    assert rows.height == 300
    assert rows["som_cluster"].to_list() == parquet["som_cluster"].to_list()


def test_a_saved_map_opens_and_assigns_as_before(server, run, table, refused):
    opened = server.upload(server.download(run), "map.npz", "/maps")
    path = f"/runs/{opened['id']}"
    assert (opened["status"], opened["dataset_id"]) == ("done", None)
    assert server.download(opened) == server.download(run)
    assigned = server.api.post(f"{path}/assign", files={"file": table})
    assert assigned.content == server.download(run, "rows")
    assert server.call("GET", f"{path}/clusters")["k"] == 3
    assert server.messages(opened) == [{"type": "status", "status": "done", "detail": None}]
    refused(server.api.get(f"{path}/rows"), 409, "holds no rows")
    refused(server.api.post(f"{path}/assign", files={"file": b"x0,x1\n1,2\n"}), 422, "x2", "x3")


def test_a_truncated_or_foreign_map_is_refused(server, run, refused):
    foreign = io.BytesIO()
    np.savez(foreign, weights=np.zeros((2, 2, 2)))
    for content in (server.download(run)[:-200], foreign.getvalue(), b""):
        refused(server.api.post("/maps", files={"file": content}), 422, "map")


def test_a_name_never_becomes_a_path_or_raw_header(server, table):
    dataset = server.upload(table, "../../..\\up.csv")
    assert dataset["name"] == "up.csv"
    assert not list(server.folder.parent.rglob("up.csv"))
    run = server.train(dataset)
    name = '../a"\r\nSet-Cookie: b=ü.csv'
    assert server.call("PATCH", f"/runs/{run['id']}", json={"name": name})["name"] == name
    headers = server.api.get(f"/runs/{run['id']}/map").headers
    assert "set-cookie" not in headers
    assert headers["content-disposition"].endswith("''a-Set-Cookie-b-%C3%BC-map.npz")
