"""The fast code equals the papers' equations."""

from itertools import pairwise

import numpy as np
import pytest

from somscope import SOM
from somscope.lattice import Lattice
from somscope.training.log2 import quartering_search
from tests.engine import plain
from tests.engine.support import METRICS, NEIGHBORHOODS, table

LATTICES = [(5, 7, False, False), (5, 7, True, False), (7, 8, False, True), (8, 7, True, True)]


def fit(algorithm, samples, lattice, sample_weight=None, **settings):
    rows, cols, hexagonal, toroidal = lattice
    start = table(rows * cols, samples.shape[1], seed=1)
    topology = "hexagonal" if hexagonal else "rectangular"
    som = SOM(algorithm, rows, cols, topology, toroidal, 3, init=start, **settings)
    som.set_params(sigma_start=3, sigma_end=1).fit(samples, sample_weight=sample_weight)
    return som.weights_.reshape(start.shape), start, plain.lattice_distances(*lattice)


@pytest.mark.parametrize("lattice", LATTICES)
@pytest.mark.parametrize("kind", NEIGHBORHOODS)
def test_batch_neighborhoods(kind, lattice):
    samples = table(missing=0.1)
    found, start, straight = fit("batch", samples, lattice, neighborhood=kind)
    expected = plain.batch(samples, start, plain.schedule(3, 1, 3), straight, kind)
    np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("metric", METRICS)
def test_batch_metrics_and_sample_weights(metric, missing):
    samples, weight = table(features=8, missing=missing), np.arange(200) % 3 * 0.7
    found, start, straight = fit("batch", samples, LATTICES[0], weight, metric=metric)
    sigmas = plain.schedule(3, 1, 3)
    expected = plain.batch(samples, start, sigmas, straight, metric=metric, weight=weight)
    np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize("missing", [0, 0.1])
def test_batch_on_a_wide_table_whose_sums_are_kept_between_epochs(missing):
    samples, start = table(1500, 90, missing), table(81, 90, seed=1)
    som = SOM("batch", 9, 9, "rectangular", epochs=8, sigma_start=2, init=start).fit(samples)
    expected = plain.batch(samples, start, plain.schedule(2, 1, 8), plain.lattice_distances(9, 9))
    np.testing.assert_allclose(som.weights_.reshape(81, 90), expected, atol=1e-8)


@pytest.mark.parametrize("decay", ["exponential", "linear", "inverse"])
def test_decays(decay):
    som = SOM("batch", epochs=5, sigma_start=4, sigma_end=0.5, decay=decay)
    sigmas = [epoch.sigma for epoch in som.fit_iter(table())]
    np.testing.assert_allclose(sigmas, plain.schedule(4, 0.5, 5, decay))


def test_a_node_that_no_row_pulls_keeps_its_value():
    start = np.arange(10.0).reshape(1, 10, 1)
    som = SOM("batch", epochs=1, sigma_end=1, neighborhood="bubble", init=start).fit([[0.2]])
    np.testing.assert_array_equal(som.weights_.ravel(), [0.2, 0.2, *range(2, 10)])


@pytest.mark.parametrize(
    ("kind", "metric", "lattice"),
    [(kind, "euclidean", LATTICES[i % 4]) for i, kind in enumerate(NEIGHBORHOODS)]
    + [("gaussian", metric, LATTICES[i]) for i, metric in enumerate(METRICS)]
    + [("reciprocal", "euclidean", lattice) for lattice in LATTICES],
)
@pytest.mark.parametrize("features", [8, 50])
def test_online(kind, metric, lattice, features):
    samples = table(60, features, missing=0.1)
    options = {"learning_rate": 0.1, "learning_rate_end": 0.02, "shuffle": False}
    found, start, straight = fit(
        "online", samples, lattice, neighborhood=kind, metric=metric, **options
    )
    sigmas, rates = plain.schedule(3, 1, 3), plain.schedule(0.1, 0.02, 3)
    expected = plain.online(samples, start, sigmas, rates, straight, kind, metric)
    np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize("metric", METRICS)
def test_log2(metric):
    samples = table(50, 8, missing=0.1)
    som = SOM("log2", 9, epochs=1, learning_rate=0.1, shuffle=False, metric=metric)
    grids = [epoch.weights for epoch in som.fit_iter(samples)]
    assert [len(grid) for grid in grids] == [2, 3, 5, 9]
    expected = grids[0]
    for grid in grids[1:]:
        expected = plain.log2_level(samples, plain.subdivide(expected), [0.1], metric)
        np.testing.assert_allclose(grid, expected, atol=1e-10)
    by_quarters = [plain.quartering(row, som.weights_, metric) for row in samples]
    found = som.predict(samples, search="quartering")
    np.testing.assert_array_equal(np.column_stack(np.divmod(found, 9)), by_quarters)


def test_log2_shares_its_steps_and_lets_its_rate_fall_as_one_over_t():
    start, row = np.zeros((3, 3, 1)), np.ones((1, 1))
    som = SOM("log2", steps=10, learning_rate=0.5, learning_rate_end=0.05, init=start).fit(row)
    assert 1 - som.weights_.max() == pytest.approx(np.prod(1 - 0.5 / np.arange(1, 11)))


def test_a_subdivision_keeps_the_old_nodes():
    grid = table(25, 3).reshape(5, 5, 3)
    finer = Lattice(5, 5).subdivide(grid.reshape(25, 3), Lattice(9, 9)).reshape(9, 9, 3)
    np.testing.assert_array_equal(finer[::2, ::2], grid)
    np.testing.assert_allclose(finer, plain.subdivide(grid))


def test_distances_per_step_grow_with_the_logarithm_of_the_side():
    rng = np.random.default_rng(0)
    for power in range(3, 11):
        side = 2**power + 1
        nodes = rng.random((side * side, 2))
        assert quartering_search(rng.random(2), nodes, side, 0)[1] == 4 + 3 * power


def test_cascade_searches_coarse_levels_and_climbs_on_fine_ones():
    samples = table(150)  # So few rows that every level takes them all.
    som = SOM("cascade", 33, 33, "rectangular", epochs=2, sigma_start=2)
    epochs = list(som.fit_iter(samples))
    assert [epoch.lattice.rows for epoch in epochs[::2]] == [2, 3, 5, 9, 17, 33]
    winner = None
    for before, epoch in pairwise(epochs):
        side, grew = epoch.lattice.rows, epoch.level > before.level
        nodes = (plain.subdivide(before.weights) if grew else before.weights).reshape(side**2, -1)
        straight = plain.lattice_distances(side, side)
        if side <= 17:
            winner = plain.winners(samples, nodes)
        else:
            start = winner // 17 * 66 + winner % 17 * 2 if grew else winner
            winner = plain.climb(plain.distances(samples, nodes), start, straight < 1.5)
        expected = plain.batch_update(samples, nodes, winner, epoch.sigma, straight)
        np.testing.assert_allclose(epoch.weights.reshape(nodes.shape), expected, atol=1e-8)
