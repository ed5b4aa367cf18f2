import numpy as np
import polars as pl
import pytest

import somscope
from somscope.analysis.histograms import histogram
from somscope.analysis.ordering import order_features


def test_a_name_skips_a_feature_that_only_echoes_its_first():
    rng = np.random.default_rng(0)
    group = np.arange(600) % 3
    size = np.array([10, 0, 0])[group] + rng.normal(size=600)
    age = np.array([0, 4, 16])[group] + rng.normal(size=600)
    trained = somscope.train(pl.DataFrame({"size": size, "inches": size / 2.54 + 1, "age": age}))
    name = trained.cluster_names()[trained.explore().assigned()["som_cluster"][0]]
    assert name in ("high size, low age", "high inches, low age")


def test_a_category_is_named_by_its_value():
    site = np.repeat(["north", "south", "west"], 60)
    source = pl.DataFrame({"site": site, "depth": np.random.default_rng(0).normal(size=180)})
    trained = somscope.train(source, columns={"site": {"role": "feature", "weight": 10}})
    assert {name.split(", ")[0] for name in trained.cluster_names(3)} == {
        f"site={value}" for value in site
    }


@pytest.mark.parametrize("features", [12, 3000])
def test_correlated_planes_lie_side_by_side(features):
    rng = np.random.default_rng(0)
    family = rng.permutation(features) % 4
    nodes = rng.normal(size=(50, 4))[:, family] * rng.choice([-1, 3], features)
    order = order_features(nodes + rng.normal(0, 0.1, nodes.shape), np.ones(50, int))
    assert sorted(order) == list(range(features))
    assert np.count_nonzero(np.diff(family[order])) == 3


@pytest.mark.parametrize(
    ("values", "edges", "counts"),
    [
        ([1, 2, 2, 3, np.nan], [0.5, 1.5, 2.5, 3.5], [1, 2, 1]),
        ([2.5, 2.5], [2, 3], [2]),
        ([np.nan], [-0.5, 0.5], [0]),
    ],
)
def test_whole_and_constant_values_get_a_bin_each(values, edges, counts):
    everything = np.ones(len(values), bool)
    found = histogram("x", np.array(values), everything, ~everything)
    assert (found.edges, found.selected) == (edges, counts)
