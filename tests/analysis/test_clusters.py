from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import somscope


def train(values, **settings):
    return somscope.train(pl.DataFrame(values), **settings)


def agreement(trained, labels):
    return adjusted_rand_score(labels, trained.explore().assigned()["som_cluster"].fill_null(-1))


def blobs(change):
    values, labels = datasets.make_blobs(600, 6, centers=4, random_state=3)
    return change(values), labels


def with_gaps(values):
    return np.where(np.random.default_rng(3).random(values.shape) < 0.08, np.nan, values)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        pytest.param(*datasets.make_moons(500, noise=0.07, random_state=3), id="moons"),
        pytest.param(
            *datasets.make_circles(800, noise=0.05, factor=0.5, random_state=3), id="rings"
        ),
        pytest.param(*blobs(lambda values: np.exp(values / 2)), id="log-normal"),
        pytest.param(*blobs(with_gaps), id="missing"),
        pytest.param(*datasets.make_blobs([1500, 150, 25], 5, random_state=3), id="unequal"),
        pytest.param(
            *datasets.make_blobs(300, 2, centers=[[0, 0], [9, 9]], random_state=3), id="2"
        ),
        pytest.param(*datasets.make_blobs(1000, 10, centers=20, random_state=3), id="20"),
    ],
)
def test_suggested_clusters_follow_the_gaps(values, labels):
    trained = train(values)
    assert trained.k == len(set(labels))
    assert trained.clusters().structure != "none"
    assert agreement(trained, labels) > 0.95


def test_groups_that_touch_are_found_and_said_to_overlap():
    values, labels = datasets.load_wine(return_X_y=True)
    trained = train(values)
    assert (trained.k, trained.clusters().structure) == (3, "overlapping")
    assert agreement(trained, labels) > 0.75


def test_a_deep_valley_wins_over_a_better_silhouette_with_none():
    values, labels = datasets.make_blobs(1600, centers=[[0, 0], [3.8, 0]], random_state=3)
    trained = train(values)
    assert (trained.k, trained.clusters().structure) == (2, "overlapping")
    assert agreement(trained, labels) > 0.8


def test_a_burst_and_spikes_do_not_hide_the_groups_that_touch():
    centers = [*np.eye(4, 5) * 3.2, [0, 0, 0, 0, 12]]
    values, labels = datasets.make_blobs([500] * 4 + [25], centers=centers, random_state=3)
    values[:3, 0] = 30, -25, 40
    trained = train(values)
    assert trained.k == 5
    assert agreement(trained, labels) > 0.75


def test_under_cosine_groups_are_directions():
    rng = np.random.default_rng(3)
    labels = np.arange(300) % 3
    values = (np.eye(3)[labels] + rng.normal(0, 0.05, (300, 3))) * rng.lognormal(0, 2, (300, 1))
    plain = {f"column_{j}": {"scaling": "none"} for j in range(3)}
    assert agreement(train(values, metric="cosine", columns=plain), labels) == 1


def test_nodes_that_the_sample_misses_follow_their_neighbors():
    values, labels = datasets.make_moons(12_000, noise=0.06, random_state=3)
    assert agreement(train(values, rows=70, cols=70), labels) > 0.99


@pytest.mark.parametrize("shape", [(150, 2), (1000, 5), (60, 100)])
@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda rng, shape: rng.random(shape), id="uniform"),
        pytest.param(lambda rng, shape: rng.normal(size=shape).cumsum(axis=1), id="correlated"),
        pytest.param(lambda rng, shape: rng.integers(5, size=shape), id="rounded"),
        pytest.param(lambda rng, shape: rng.integers(2, size=shape), id="coins"),
    ],
)
def test_noise_gets_only_convenient_cuts(make, shape):
    clustering = train(make(np.random.default_rng(3), shape)).clusters()
    assert clustering.structure == "none"
    assert "only convenient cuts" in clustering.note
    assert 2 <= clustering.k <= 6


def test_each_further_k_splits_one_cluster_and_keeps_names_distinct():
    trained = train(blobs(np.asarray)[0])
    cuts = [trained.node_clusters(k) for k in range(1, trained.tree.most + 1)]
    assert len(cuts) > 40
    for k, (coarse, fine) in enumerate(pairwise(cuts), 2):
        assert set(fine[fine != coarse]) == {k - 1}
        assert len(set(coarse[fine != coarse])) == 1
        assert len(set(fine[trained.hits > 0])) == len(set(trained.cluster_names(k))) == k


def test_fewer_clusters_join_across_a_gap_last():
    """Two touching blobs are farther apart, by Ward's cost, than a small island is from one."""
    centers = [[0, 0], [3.8, 0], [0, 9]]
    values, labels = datasets.make_blobs([800, 800, 25], centers=centers, random_state=3)
    trained = train(values, columns={f"column_{j}": {"scaling": "none"} for j in range(2)})
    assert trained.k == 3
    trained.choose_clusters(2)
    assert agreement(trained, labels == 2) > 0.9


def test_more_groups_than_the_tree_holds():
    values, _ = datasets.make_blobs(2400, 8, centers=120, cluster_std=0.01, random_state=3)
    clustering = train(values, rows=45, cols=45).clusters()
    assert clustering.suggested == clustering.most == 100
