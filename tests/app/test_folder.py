"""The data folder's format. `python -m tests.app.test_folder` makes a sample of the current one."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from benchmarks.serving import Server, blobs_csv
from somscope.errors import InputError
from somscope_app.store.database import FORMAT
from somscope_app.store.folder import claim
from somscope_app.store.store import Store

SAMPLES = Path(__file__).parent / "samples"


def make_sample():
    with tempfile.TemporaryDirectory() as folder:
        with Server(Path(folder) / "data") as server:
            dataset = server.upload(blobs_csv(40, 3), "blobs.csv")
            edit = {"columns": {"x2": {"weight": 2}}}
            server.call("PATCH", f"/datasets/{dataset['id']}", json=edit)
            run = server.train(dataset, algorithm="batch", rows=3, cols=4, epochs=2)
            server.call("PUT", f"/runs/{run['id']}/clusters", json={"k": 2, "names": {1: "mine"}})
            server.upload(blobs_csv(5, 3), "later.csv", f"/runs/{run['id']}/data")
            server.upload(server.download(run), "opened.npz", "/maps")
        unwanted = shutil.ignore_patterns("server.lock")
        shutil.copytree(server.folder, SAMPLES / f"format-{FORMAT}", ignore=unwanted)


def test_the_committed_sample_opens_whole(tmp_path):
    folder = shutil.copytree(SAMPLES / "format-1", tmp_path / "data")
    with Server(folder, workers=1) as server:
        (dataset,) = server.call("GET", "/datasets")
        opened, run = server.call("GET", "/runs")
        path = f"/runs/{run['id']}"
        (data,) = server.call("GET", f"{path}/data")
        columns = server.call("GET", f"/datasets/{dataset['id']}")["columns"]
        assert [column["weight"] for column in columns[1:4]] == [1, 1, 2]
        assert [message.get("epoch") for message in server.messages(run)] == [1, 2, None]
        assert server.call("GET", f"{path}/clusters")["clusters"][1]["name"] == "mine"
        assert server.call("GET", f"{path}/overview", params={"data": data["id"]})["samples"] == 5
        source = next(folder.glob("files/*/source")).read_bytes()
        assigned = server.api.post(f"/runs/{opened['id']}/assign", files={"file": source}).content
        stored, again = (pl.read_csv(one) for one in (server.download(run, "rows"), assigned))
        assert stored.height == 40
        assert stored.drop("som_distance").equals(again.drop("som_distance"))
        edit = {"reading": {"header_row": 0}}
        assert server.call("PATCH", f"/datasets/{dataset['id']}", json=edit)["rows"] == 41


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    folder = shutil.copytree(SAMPLES / "format-1", tmp_path / "data")
    with closing(sqlite3.connect(folder / "somscope.db")) as database:
        database.executescript(f"DELETE FROM records; PRAGMA user_version = {FORMAT + 1}")
    files = list(folder.glob("files/*/*"))
    with pytest.raises(InputError, match=f"data format {FORMAT + 1}.*Upgrade somscope"):
        Store(folder)
    assert list(folder.glob("files/*/*")) == files != []


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "somscope.db").write_text("not a database, " * 20)
    with pytest.raises(InputError, match=r"somscope\.db cannot be read"):
        Store(tmp_path)


def test_someone_elses_files_are_never_swept(tmp_path):
    (tmp_path / "files" / "photos").mkdir(parents=True)
    with pytest.raises(InputError, match="not a somscope data folder"):
        claim(tmp_path)


def test_a_folder_like_tmp_is_not_made_private(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(InputError, match="shared by all users"):
        claim(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o777


if __name__ == "__main__":
    make_sample()
