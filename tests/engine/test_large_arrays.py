"""Rows on disk, and rows on a real Dask cluster of processes."""

import tracemalloc

import dask.array
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

from somscope import SOM, InputError
from somscope.compute.cpu import shard
from tests.engine.support import table


def test_a_memory_mapped_table_gives_the_same_map_with_no_copy(tmp_path, monkeypatch):
    samples = table(300_000, 30, dtype=np.float32)
    expected = SOM(rows=20, cols=20, epochs=2).fit(samples)
    np.save(tmp_path / "rows.npy", samples)
    monkeypatch.setattr(shard, "_SPARE_BYTES", 2**20)
    monkeypatch.setenv("SOMSCOPE_THREADS", "1")
    tracemalloc.start()
    som = SOM(rows=20, cols=20, epochs=2).fit(np.load(tmp_path / "rows.npy", mmap_mode="r"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_array_equal(som.weights_, expected.weights_)
    assert peak < samples.nbytes / 2


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def spread_table():
    """Gaps in one block only, and blocks that split the columns or hold no row."""
    samples = table(6000)
    samples[:500:3, 2] = np.nan
    return samples, dask.array.from_array(samples, chunks=((1000, 0, 2000, 1500, 1500), (2, 3)))


@pytest.mark.parametrize("algorithm", ["cascade", "batch"])
def test_a_cluster_gives_the_one_machine_map(client, algorithm):
    (samples, blocks), weight = spread_table(), np.arange(6000) % 3
    som, alone = (
        SOM(algorithm, 20, 20, epochs=3).fit(rows, sample_weight=weight)
        for rows in (blocks, samples)
    )
    np.testing.assert_allclose(som.weights_, alone.weights_, atol=1e-9)
    assert isinstance(som.labels_, dask.array.Array)
    np.testing.assert_array_equal(som.labels_.compute(), alone.labels_)
    np.testing.assert_array_equal(som.predict(blocks).compute(), alone.labels_)
    assert som.quantization_error(blocks) == pytest.approx(alone.quantization_error(samples))
    assert som.topographic_error(blocks) == pytest.approx(alone.topographic_error(samples))


def test_a_worker_killed_mid_run_changes_nothing(client):
    samples, blocks = spread_table()
    som, killed = SOM(rows=20, cols=20), []
    for epoch in som.fit_iter(blocks):
        if epoch.number == epoch.total - 2:
            held = client.has_what()
            busiest = max(held, key=lambda address: len(held[address]))
            killed += client.run(lambda: psutil.Process().pid, workers=[busiest]).values()
            psutil.Process(killed[0]).kill()
    assert len(killed) == 1
    np.testing.assert_allclose(som.weights_, SOM(rows=20, cols=20).fit(samples).weights_, atol=1e-9)


def test_one_row_at_a_time_is_refused():
    with pytest.raises(InputError, match="one row at a time"):
        SOM("online").fit(spread_table()[1])
