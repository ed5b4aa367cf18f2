"""Parquet that is read in pieces, here or on a cluster. The sizes that set this off are shrunk."""

import socket

import numpy as np
import polars as pl
import pytest
from distributed import LocalCluster
from polars.testing import assert_frame_equal
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import somscope
from somscope import InputError
from somscope.maps import large, pieces
from somscope.maps.assigning import assign_to_file

ROWS = 12_000


@pytest.fixture(autouse=True)
def shrunk(monkeypatch):
    monkeypatch.setattr(pieces, "WHOLE_CELLS", 30_000)
    monkeypatch.setattr(pieces, "_PIECE_CELLS", 15_000)
    monkeypatch.setattr(pieces, "_SAMPLE_CELLS", 20_000)
    monkeypatch.setattr(large, "_BLOCK_CELLS", 20_000)


@pytest.fixture(scope="module")
def rows():
    """Sorted by group, so that a sample of the first rows would miss two groups."""
    values, group = make_blobs(ROWS, 4, centers=3, shuffle=False, random_state=1)
    values[5::50, 1] = np.nan
    return pl.DataFrame(values, list("abcd")).with_columns(
        n=np.arange(ROWS), site=np.array(["east", "north", "west"])[group]
    )


@pytest.fixture(scope="module")
def folder(rows, tmp_path_factory):
    root = tmp_path_factory.mktemp("rows")
    for (site,), part in rows.group_by("site"):
        (root / f"site={site}").mkdir()
        part.drop("site").write_parquet(root / f"site={site}" / "part-0.parquet")
    (root / "_SUCCESS").touch()
    return root


def test_a_large_folder_is_trained_and_measured_on_every_row(rows, folder, tmp_path):
    somscope.train(folder).save(tmp_path / "map.npz")
    trained = somscope.load(tmp_path / "map.npz")
    placed = trained.assign(rows)
    assert trained.feature_names == list("abcd")
    assert adjusted_rand_score(rows["site"], placed["som_cluster"]) > 0.99
    nodes = placed["som_row"] * trained.lattice.cols + placed["som_col"]
    np.testing.assert_array_equal(trained.hits, np.bincount(nodes, minlength=len(trained.hits)))
    som, samples = (
        somscope.SOM.from_weights(trained.scaled_weights),
        trained.preparation.apply(rows),
    )
    assert trained.record.quantization_error == pytest.approx(som.quantization_error(samples))
    assert trained.record.topographic_error == pytest.approx(som.topographic_error(samples))
    assert "all 12,000 rows" in trained.record.notices[-1]


def test_a_small_folder_gives_the_map_of_its_rows(rows, folder, monkeypatch):
    monkeypatch.setattr(pieces, "WHOLE_CELLS", 10**6)
    np.testing.assert_array_equal(somscope.train(folder).weights, somscope.train(rows).weights)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_assigning_in_pieces_equals_assigning_whole(rows, folder, tmp_path, suffix):
    trained, output = somscope.train(rows), tmp_path / f"out.{suffix}"
    expected, counts = trained.assign(rows), assign_to_file(trained, folder, output)
    written = pl.read_csv(output) if suffix == "csv" else pl.read_parquet(output)
    assert_frame_equal(written, expected, check_dtypes=False)
    assert counts[1:] == (ROWS, expected["som_outlier"].sum())


def test_a_stray_file_or_an_empty_folder_is_refused_by_name(rows, tmp_path):
    with pytest.raises(InputError, match="holds no rows"):
        somscope.train(tmp_path)
    rows.write_parquet(tmp_path / "a.parquet")
    (tmp_path / "b.parquet").write_bytes(b"PAR1 cut short")
    with pytest.raises(InputError, match=r"b\.parquet is not a whole Parquet file"):
        somscope.train(tmp_path)


def test_workers_give_the_one_machine_map(folder):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        shared = somscope.train(folder, scheduler=cluster.scheduler_address, epochs=2)
    alone = somscope.train(folder, epochs=2)
    np.testing.assert_allclose(shared.weights, alone.weights, atol=1e-4)
    np.testing.assert_array_equal(shared.hits, alone.hits)
    assert shared.record.quantization_error == pytest.approx(alone.record.quantization_error)


def test_a_scheduler_that_is_not_there_and_a_table_that_is_not_parquet(rows, folder, monkeypatch):
    monkeypatch.setattr(large, "_CONNECT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            somscope.train(folder, scheduler=address)
    with pytest.raises(InputError, match="workers read Parquet"):
        somscope.train(rows, scheduler=address)
