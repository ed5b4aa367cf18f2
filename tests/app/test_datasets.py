import numpy as np
import pytest

from benchmarks.serving import wait_for
from somscope.tables import read_table


def roles(dataset):
    return {column["name"]: column["role"] for column in dataset["columns"]}


def test_a_dataset_is_the_engines_reading_of_the_file(server, dataset, table, tmp_path):
    (tmp_path / "t.csv").write_bytes(table)
    expected = read_table(tmp_path / "t.csv").summary().model_dump(mode="json")
    assert {name: dataset[name] for name in expected} == expected
    assert server.call("GET", f"/datasets/{dataset['id']}") == dataset
    assert dataset["id"] in [one["id"] for one in server.call("GET", "/datasets")]


def test_preview_keeps_the_original_cells(server):
    dataset = server.upload(b"id,a,b\n0001,1.50,2\n0002,3,4\n0003,5,7\n")
    preview = server.call("GET", f"/datasets/{dataset['id']}/preview?rows=1&columns=2")
    assert preview == {"columns": ["id", "a"], "rows": [["0001", "1.50"]]}


@pytest.mark.parametrize(
    ("content", "word"), [(b"", "empty"), (np.random.default_rng(0).bytes(5000), "binary")]
)
def test_an_unreadable_file_is_refused_and_not_kept(server, refused, content, word):
    before = server.call("GET", "/datasets")
    refused(server.api.post("/datasets", files={"file": ("x.csv", content)}), 422, word)
    assert server.call("GET", "/datasets") == before


def test_a_table_with_no_feature_can_be_mended_but_not_trained(server, refused):
    dataset = server.upload(b"color,size\n" + b"red,big\nblue,small\nred,small\n" * 5)
    assert dataset["notices"]
    refused(server.api.post("/runs", json={"dataset_id": dataset["id"]}), 422, "feature")
    edit = {"columns": {"color": {"role": "feature"}}}
    server.call("PATCH", f"/datasets/{dataset['id']}", json=edit)
    assert server.train(dataset)["status"] == "done"


def test_edits_merge_and_null_restores_the_guess(server, table):
    path = f"/datasets/{server.upload(table)['id']}"
    server.call("PATCH", path, json={"columns": {"x0": {"role": "ignored"}, "x1": {"weight": 2}}})
    edited = server.call("PATCH", path, json={"name": "new", "columns": {"x1": {"role": "label"}}})
    assert edited["name"] == "new"
    assert (roles(edited)["x0"], roles(edited)["x1"]) == ("ignored", "label")
    assert edited["overrides"]["columns"]["x1"] == {"role": "label", "scaling": None, "weight": 2}
    restored = server.call("PATCH", path, json={"columns": {"x0": {"role": None}}})
    assert roles(restored)["x0"] == "feature"
    assert list(restored["overrides"]["columns"]) == ["x1"]


def test_reading_options_apply_at_upload_and_later(server):
    file = {"file": ("t.csv", b"a,b\n1,5\n7,2\n3,9\n")}
    dataset = server.call("POST", "/datasets", files=file, data={"reading": '{"header_row": 0}'})
    assert dataset["rows"] == 4
    edit = {"reading": {"header_row": None}}
    assert server.call("PATCH", f"/datasets/{dataset['id']}", json=edit)["rows"] == 3


@pytest.mark.parametrize(
    ("edit", "word"),
    [
        ({"columns": {"nope": {"role": "id"}}}, "nope"),
        ({"columns": {"x0": {"role": "boss"}}}, "columns.x0.role cannot be 'boss'"),
        ({"reading": {"encoding": "no-such"}}, "no-such"),
        ({"colums": {}}, "colums is not known"),
    ],
)
def test_a_bad_edit_changes_nothing(server, dataset, refused, edit, word):
    path = f"/datasets/{dataset['id']}"
    refused(server.api.patch(path, json=edit | {"name": "other"}), 422, word)
    assert server.call("GET", path) == dataset


def test_editing_a_dataset_does_not_touch_its_runs(server, table, run, long_run):
    dataset = server.upload(table)
    blockers = [server.start_run(dataset, **long_run) for _ in range(2)]
    queued = server.start_run(dataset)
    edit = {"reading": {"header_row": 0}, "name": "other"}
    server.call("PATCH", f"/datasets/{dataset['id']}", json=edit)
    for blocker in blockers:
        server.wait(blocker, lambda now: now["epoch"])
        server.call("POST", f"/runs/{blocker['id']}/stop")
    assert server.download(server.wait(queued)) == server.download(run)
    assert server.download(queued, "rows") == server.download(run, "rows")


def test_deleting_a_dataset_in_use_must_be_asked_for(server, table, refused, long_run):
    dataset = server.upload(table)
    run = server.wait(server.start_run(dataset, **long_run), lambda now: now["epoch"])
    path = f"/datasets/{dataset['id']}"
    refused(server.api.delete(path), 409, "1 run", "with_runs=true")
    with server.socket(run) as socket:
        server.call("DELETE", path, params={"with_runs": True})
        assert "deleted" in list(socket)[-1]
    refused(server.api.get(path), 404, dataset["id"], "GET /api/datasets")
    refused(server.api.get(f"/runs/{run['id']}"), 404, "GET /api/runs")


def test_no_worker_keeps_a_deleted_table_on_the_disk(server, table):
    def mapped():
        paths = {region.path for worker in server.workers() for region in worker.memory_maps()}
        return {path for path in paths if path.startswith(str(server.folder))}

    before, dataset = mapped(), server.upload(table)
    server.call("POST", f"/runs/{server.train(dataset)['id']}/page", json={})
    (own,) = mapped() - before
    server.call("DELETE", f"/datasets/{dataset['id']}?with_runs=true")
    wait_for(lambda: not any(path.startswith(own) for path in mapped()), 30)


def test_every_example_has_features_and_one_label(server, refused):
    for example in server.call("GET", "/examples"):
        found = list(roles(server.call("POST", f"/examples/{example['id']}")).values())
        assert (found[-1], found.count("label")) == ("label", 1)
        assert found.count("feature") >= 4
    refused(server.api.post("/examples/files"), 404, "iris")
