import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import somscope
from benchmarks.serving import blobs_csv

NODES = list(range(30))


@pytest.fixture(scope="module")
def trained(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("answers") / "t.csv"
    path.write_bytes(table)
    return somscope.train(path)


@pytest.mark.parametrize(
    ("route", "body", "question"),
    [
        ("summary", None, lambda on: on.map.summary()),
        ("planes", {"features": ["x2"]}, lambda on: on.map.planes(["x2"])),
        ("clusters", None, lambda on: on.clusters()),
        ("clusters?k=7", None, lambda on: on.clusters(7)),
        ("overview", None, lambda on: on.overview()),
        ("label?column=group", None, lambda on: on.label_plane("group")),
        ("selection", {"nodes": NODES}, lambda on: on.selection(NODES)),
        ("page", {"search": "r12"}, lambda on: on.rows(search="r12")),
        (
            "page",
            {"nodes": NODES, "sort": "x1", "descending": True, "offset": 3, "limit": 4, "k": 5},
            lambda on: on.rows(NODES, sort="x1", descending=True, offset=3, limit=4, k=5),
        ),
        ("outliers", {"limit": 3}, lambda on: on.outliers(limit=3)),
    ],
)
def test_an_answer_is_the_engines(server, run, trained, route, body, question):
    answer = server.call("GET" if body is None else "POST", f"/runs/{run['id']}/{route}", json=body)
    assert answer == json.loads(question(trained.explore()).model_dump_json())


def test_answers_use_the_roles_that_the_run_was_trained_with(server, table):
    rated = pl.read_csv(table).with_columns(stars=(pl.col("x0") % 5).round())
    dataset = server.upload(rated.write_csv().encode())
    edit = {"columns": {"group": {"role": "ignored"}, "stars": {"role": "feature"}}}
    server.call("PATCH", f"/datasets/{dataset['id']}", json=edit)
    run = server.call("POST", "/runs", json={"dataset_id": dataset["id"], "label": "stars"})
    overview = server.call("GET", f"/runs/{run['id']}/overview?wait=true")
    assert overview["label_columns"] == ["stars"]


def test_the_map_alone_gives_a_profile(server, run, trained):
    profile = server.call("POST", f"/runs/{run['id']}/profile", json={"nodes": NODES})
    assert profile["size"] == trained.hits[NODES].sum()


@pytest.mark.parametrize(
    ("route", "body", "word"),
    [
        ("clusters?k=0", None, "0 clusters"),
        ("label?column=nope", None, "nope"),
        ("planes", {"features": ["nope"]}, "nope"),
        ("planes", {"features": []}, "features"),
        ("selection", {"nodes": [10**6]}, "nodes"),
        ("page", {"limit": 10**6}, "limit"),
    ],
)
def test_a_bad_question_is_refused(server, run, refused, route, body, word):
    method = "GET" if body is None else "POST"
    refused(server.api.request(method, f"/runs/{run['id']}/{route}", json=body), 422, word)


def test_a_selection_downloads_its_own_rows(server, run):
    path, body = f"/runs/{run['id']}", {"nodes": NODES}
    rows = pl.read_csv(server.api.post(f"{path}/rows", json=body).content)
    page = server.call("POST", f"{path}/page", json=body | {"limit": 300})
    assert 0 < rows.height < 300
    assert rows["id"].to_list() == [row["id"] for row in page["rows"]]


def test_cluster_edits_made_at_once_are_all_saved_with_the_map(server, dataset, tmp_path):
    run = server.train(dataset)
    path = f"/runs/{run['id']}/clusters"
    server.call("PUT", path, json={"k": 4})
    with ThreadPoolExecutor() as threads:
        list(
            threads.map(lambda i: server.call("PUT", path, json={"names": {i: f"n{i}"}}), range(4))
        )
    names = ["n0", "n1", "n2", "n3"]
    assert [cluster["name"] for cluster in server.call("GET", path)["clusters"]] == names
    (tmp_path / "map.npz").write_bytes(server.download(run))
    assert somscope.load(tmp_path / "map.npz").cluster_names() == names
    assert set(pl.read_csv(server.download(run, "rows"))["som_cluster_name"]) == set(names)


def test_no_csv_export_holds_a_formula(server, table):
    content = table.replace(b"x0", b"=x0()").replace(b"ant", b"@ant").replace(b"group", b"+group")
    run = server.train(server.upload(content))
    server.call("PUT", f"/runs/{run['id']}/clusters", json={"names": {0: "=1+1"}})
    assigned = server.api.post(f"/runs/{run['id']}/assign", files={"file": content}).content
    for export in (server.download(run, format="csv"), server.download(run, "rows"), assigned):
        cells = {
            cell for row in csv.reader(io.StringIO(export.decode("utf-8-sig"))) for cell in row
        }
        assert {"'=x0()", "'=1+1"} <= cells
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]


def test_new_data_is_explored_like_the_training_rows(server, dataset, run, refused):
    own = server.train(dataset)
    path = f"/runs/{own['id']}"
    data = server.upload(blobs_csv(40, 4, seed=1), "later.csv", f"{path}/data")
    query = {"data": data["id"]}
    assert server.call("GET", f"{path}/data") == [data]
    assert server.call("GET", f"{path}/overview", params=query)["samples"] == 40
    clusters = server.call("GET", f"{path}/clusters", params=query)["clusters"]
    assert sum(cluster["size"] for cluster in clusters) == 40
    assert server.call("POST", f"{path}/outliers", params=query, json={})["flagged"] > 30
    assert pl.read_csv(server.download(own, "rows", **query)).height == 40
    refused(server.api.get(f"/runs/{run['id']}/overview", params=query), 404, "another map")
    server.call("DELETE", f"{path}/data/{data['id']}")
    refused(server.api.get(f"{path}/overview", params=query), 404, data["id"])
