"""What holds for every algorithm, on ordinary and awkward input."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from somscope import SOM
from tests.engine.support import ALGORITHMS, METRICS, NEIGHBORHOODS, assert_sound, table

each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def read_only(array):
    array.flags.writeable = False
    return array


AWKWARD = {
    "one row": table(1),
    "one column": table(features=1),
    "identical rows": np.full((30, 3), 0.1),
    "all zero": np.zeros((30, 3), np.float32),
    "constant column": np.column_stack([table(), np.full(200, 0.7)]),
    "empty column": np.column_stack([table(), np.full(200, np.nan)]),
    "empty row": np.vstack([table(), np.full(5, np.nan)]),
    "30,000 columns": table(20, 30_000),
    "near 3e6": table() + 3e6,
    "near 3e6 in float32": (table() + 3e6).astype(np.float32),
    "near 1e-12": table() * 1e-12,
    "near 1e-12 in float32": table(dtype=np.float32) * np.float32(1e-12),
    "integers": (table() * 10).astype(np.int64),
    "booleans": table() > 0,
    "half floats": table(dtype=np.float16),
    "Fortran order": np.asfortranarray(table()),
    "strided": table(400, 10)[::2, ::-2],
    "read-only": read_only(table()),
}


@each_algorithm
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.filterwarnings("error")
def test_awkward_input_trains_to_a_finite_map_with_true_winners(name, algorithm):
    samples = AWKWARD[name]
    before = samples.copy()
    assert_sound(SOM(algorithm, epochs=2).fit(samples), samples)
    np.testing.assert_array_equal(samples, before)


@given(
    algorithm=st.sampled_from(["cascade", "batch", "online"]),
    shape=st.sampled_from([(1, 1), (1, 12), (12, 1), (4, 9), (10, 3), (20, 21)]),
    topology=st.sampled_from(["hexagonal", "rectangular"]),
    toroidal=st.booleans(),
    neighborhood=st.sampled_from(NEIGHBORHOODS),
    metric=st.sampled_from(METRICS),
    init=st.sampled_from(["pca", "sample", "random"]),
    missing=st.sampled_from([0, 0.1]),
)
def test_any_settings_give_true_winners_within_the_table_s_range(shape, missing, **settings):
    settings["toroidal"] &= settings["topology"] == "rectangular" or shape[0] % 2 == 0
    samples = table(60, 8, missing)
    som = SOM(rows=shape[0], cols=shape[1], epochs=3, **settings).fit(samples)
    assert som.weights_.shape == (*shape, 8)
    assert_sound(som, samples)
    assert (som.weights_ >= np.nanmin(samples, 0) - 1e-9).all()
    assert (som.weights_ <= np.nanmax(samples, 0) + 1e-9).all()


@each_algorithm
@pytest.mark.parametrize("shape", [(40_000, 4), (3000, 150)])
def test_one_thread_equals_many(algorithm, shape, monkeypatch):
    samples, maps = table(*shape), []
    for threads in "1", "3":
        monkeypatch.setenv("SOMSCOPE_THREADS", threads)
        maps.append(SOM(algorithm, 17 if algorithm != "cascade" else 24, 17, epochs=2).fit(samples))
    np.testing.assert_array_equal(maps[0].weights_, maps[1].weights_)
    np.testing.assert_array_equal(maps[0].labels_, maps[1].labels_)


@each_algorithm
@pytest.mark.parametrize("init", ["sample", "random"])
def test_the_seed_decides_the_map(algorithm, init):
    def weights(seed):
        return SOM(algorithm, init=init, epochs=2, random_state=seed).fit(table(900)).weights_

    np.testing.assert_array_equal(weights(1), weights(1))
    assert not np.array_equal(weights(1), weights(2))


def test_a_run_with_no_seed_records_the_one_it_drew():
    som = SOM(init="random", random_state=None).fit(table())
    again = SOM(init="random", random_state=som.settings_.random_state).fit(table())
    np.testing.assert_array_equal(som.weights_, again.weights_)


@each_algorithm
@pytest.mark.parametrize(("scale", "shift"), [(1, 1e3), (1, 1e6), (1e-12, 0), (1e9, -5e9)])
def test_shifting_or_scaling_the_rows_does_so_to_the_map(algorithm, scale, shift):
    samples = table(500)
    moved = SOM(algorithm, epochs=2).fit(samples * scale + shift).weights_
    expected = SOM(algorithm, epochs=2).fit(samples).weights_
    np.testing.assert_allclose((moved - shift) / scale, expected, atol=1e-5)


@pytest.mark.parametrize("algorithm", ["cascade", "batch", "online"])
@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
def test_a_map_unfolds_over_a_sheet_with_its_long_side_along_the_long_axis(algorithm, topology):
    samples = np.random.default_rng(0).random((3000, 3)) * [0.01, 1, 2]
    som = SOM(algorithm, topology=topology).fit(samples)
    place = som.transform(samples)
    assert som.weights_.shape[1] > 1.5 * som.weights_.shape[0]
    assert abs(np.corrcoef(place[:, 1], samples[:, 2])[0, 1]) > 0.98
    assert abs(np.corrcoef(place[:, 0], samples[:, 1])[0, 1]) > 0.98
    assert som.topographic_error(samples) < 0.05


def test_a_sample_weight_counts_as_that_many_rows():
    samples, weight, start = table(), np.arange(200) % 4, table(30, seed=1).reshape(5, 6, 5)
    weighted = SOM("batch", init=start).fit(samples, sample_weight=weight)
    repeated = SOM("batch", init=start).fit(np.repeat(samples, weight, axis=0))
    np.testing.assert_allclose(weighted.weights_, repeated.weights_)


@each_algorithm
def test_rows_of_no_weight_do_not_pull_the_map(algorithm):
    samples = np.vstack([table(300), table(300) + 100])
    som = SOM(algorithm, init="sample").fit(samples, sample_weight=np.arange(600) < 300)
    assert som.weights_.max() < 50


def test_no_array_of_rows_by_nodes_or_nodes_by_nodes_is_made():
    samples = table(20_000, 3, dtype=np.float32)
    SOM().fit(samples).topographic_error(samples)
    tracemalloc.start()
    som = SOM("batch", 100, 100, epochs=1).fit(samples)
    som.topographic_error(samples), som.u_matrix()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000**2  # not even a byte for each pair of nodes


def test_fits_in_several_threads_agree_and_give_blas_its_threads_back():
    samples = table(5000)
    expected, before = SOM().fit(samples).weights_, threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        for som in pool.map(lambda _: SOM().fit(samples), range(8)):
            np.testing.assert_array_equal(som.weights_, expected)
    assert threadpool_info() == before
