from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from somscope import SOM
from somscope.analysis import quality
from somscope.lattice import Lattice
from tests.engine import plain
from tests.engine.support import METRICS, table


@st.composite
def lattices(draw, most=7):
    rows, cols = draw(st.integers(1, most)), draw(st.integers(1, most))
    hexagonal, toroidal = draw(st.booleans()), draw(st.booleans())
    return Lattice(rows + (hexagonal and toroidal and rows % 2), cols, hexagonal, toroidal)


def straight(lattice):
    return plain.lattice_distances(lattice.rows, lattice.cols, lattice.hexagonal, lattice.toroidal)


@given(lattices())
def test_neighbors_are_the_nearby_nodes_once_each(lattice):
    for gaps, listed in zip(straight(lattice), lattice.neighbors, strict=True):
        assert sorted(listed[listed >= 0]) == list(np.flatnonzero((gaps > 0) & (gaps < 1.5)))


@given(lattices(most=40))
def test_levels_grow_from_two_a_side_and_interpolate_within_their_parents(lattice):
    levels = lattice.levels()
    assert levels[-1] == lattice
    assert max(levels[0].rows, levels[0].cols) <= 2
    for coarse, fine in pairwise(levels):
        assert not (fine.hexagonal and fine.toroidal and coarse.rows % 2)
        np.testing.assert_allclose(coarse.subdivide(np.ones((coarse.size, 1)), fine), 1)
        # A node's child is made mostly of that node.
        shares = coarse.subdivide(np.eye(coarse.size), fine)
        assert shares[coarse.children(fine), np.arange(coarse.size)].min() > 0.2


@given(lattices(), st.integers(1, 5), st.integers(0, 99))
def test_label_clusters(lattice, reach, seed):
    rng = np.random.default_rng(seed)
    winner, labels = rng.integers(lattice.size, size=14), rng.integers(3, size=14)
    expected = plain.label_clusters(winner, labels, straight(lattice), reach)
    assert quality.label_clusters(winner, labels, lattice, reach) == expected


def test_another_label_in_the_way_splits_a_group():
    line = Lattice(1, 9)
    assert quality.label_clusters(np.array([0, 4, 8]), np.array([0, 0, 1]), line) == 2
    assert quality.label_clusters(np.array([0, 4, 2]), np.array([0, 0, 1]), line) == 3
    assert quality.label_clusters(np.array([0, 4, 2]), np.array([0, 0, -1]), line) == 1


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
@pytest.mark.parametrize("metric", METRICS)
def test_errors_and_u_matrix(metric, topology):
    samples = table(features=8, missing=0.05)
    som = SOM(rows=4, cols=7, topology=topology, metric=metric, sigma_end=0.4).fit(samples)
    nodes, gaps = som.weights_.reshape(28, 8), straight(som.lattice_)
    truth, adjacent = plain.distances(samples, nodes, metric), (gaps > 0) & (gaps < 1.5)
    first, second = truth.argsort(1).T[:2]
    assert som.quantization_error(samples) == pytest.approx(truth.min(1).mean())
    assert som.score(samples) == pytest.approx(-truth.min(1).mean())
    assert som.topographic_error(samples) == pytest.approx(1 - adjacent[first, second].mean())
    expected = plain.distances(nodes, nodes, metric).mean(1, where=adjacent)
    np.testing.assert_allclose(som.u_matrix(), expected.reshape(4, 7))
