"""Every way of finding winners equals the plain search."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from somscope.compute import nearest, open_shard
from somscope.compute.cpu.planner import Planner
from somscope.compute.shard import carry_on
from tests.engine import plain
from tests.engine.support import METRICS, assert_true_nearest, table


def check(samples, nodes, metric="euclidean"):
    shard = open_shard(samples, metric)
    found = shard.nearest(nodes, second=True)
    assert_true_nearest(samples, nodes, found, metric)
    np.testing.assert_array_equal(shard.nearest(nodes).winner, found.winner)
    # Training skips the true distance where one candidate is left, and must agree all the same.
    counts = shard.totals(nodes, None, carry_on)[0].counts
    expected = np.zeros((len(nodes), samples.shape[1]))
    np.add.at(expected, found.winner, ~np.isnan(samples) * (found.winner >= 0)[:, None])
    np.testing.assert_array_equal(np.broadcast_to(counts, expected.shape), expected)


@given(
    rows=st.sampled_from([1, 15, 17, 33, 100, 1100]),
    features=st.sampled_from([1, 2, 3, 12, 64, 65, 130]),
    size=st.integers(1, 150),
    metric=st.sampled_from(METRICS),
    missing=st.sampled_from([0, 0, 0.3]),
    dtype=st.sampled_from([np.float32, np.float64]),
    seed=st.integers(0, 99),
)
def test_any_shape(rows, features, size, metric, missing, dtype, seed):
    nodes = table(size, features, seed=seed + 1, dtype=dtype)
    check(table(rows, features, missing, seed, dtype), nodes, metric)


@pytest.mark.parametrize(
    ("kind", "features", "turned", "lossy", "boxes"),
    [
        ("structured", 12, True, False, True),
        ("structured", 200, True, True, True),
        ("noise", 150, True, False, False),
        ("noise", 48, True, False, False),
        ("noise", 600, False, False, False),
    ],
)
def test_each_plan_is_chosen_where_it_suits_and_is_exact(kind, features, turned, lossy, boxes):
    both = table(4600, features, dtype=np.float32)
    if kind == "noise":
        both = np.random.default_rng(0).standard_normal(both.shape, dtype=np.float32)
    samples, nodes = both[:4200], both[4200:] * np.float32(0.9)
    survey = open_shard(samples, "euclidean").survey()
    sketcher, tree = Planner(samples, survey, "euclidean").plan(nodes)
    assert (sketcher.axes is not None, sketcher.lossy, len(tree.span) > 2) == (turned, lossy, boxes)
    check(samples, nodes)


@pytest.mark.parametrize("features", [4, 100])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_tight_groups_far_apart_and_one_wild_cell(dtype, features):
    samples = table(1500, features)
    samples[::2] += 1e4
    samples[7, 1] = 1e12
    samples = samples.astype(dtype)
    check(samples, samples[100:300] + dtype(0.25))


def test_ties_go_to_the_lowest_node_whatever_the_other_rows():
    rng = np.random.default_rng(0)
    samples, nodes = rng.integers(4, size=(2000, 3)) * 1.0, rng.integers(4, size=(90, 3)) * 1.0
    expected = plain.winners(samples, nodes)
    np.testing.assert_array_equal(nearest(samples, nodes).winner, expected)
    np.testing.assert_array_equal(nearest(samples[:5], nodes).winner, expected[:5])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("rows", [30, 1100])
def test_rows_and_nodes_with_no_direction(metric, rows):
    samples, nodes = table(rows), table(40, seed=1)
    samples[0], samples[1], nodes[3], nodes[4] = 0, 0.1, 0, 0.1
    check(samples, nodes, metric)
    check(samples, -np.abs(nodes[2:6]), metric)
    samples[2] = np.nan
    check(samples, nodes, metric)


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
@pytest.mark.parametrize("flatness", [1e-2, 1e-4, 1e-6, 0])
def test_angles_where_a_gap_hides_most_of_every_node(metric, flatness):
    samples, nodes = table(300, 6), table(41, 6, seed=1) * flatness + (metric == "correlation")
    samples[:, 0], nodes[:, 0] = np.nan, 50
    check(samples, nodes, metric)


@pytest.mark.parametrize("size", [1e-30, 1e25])
def test_float32_numbers_whose_squares_leave_its_range(size):
    check((table() * size).astype(np.float32), (table(30, seed=1) * size).astype(np.float32))
