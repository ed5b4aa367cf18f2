import tracemalloc

import numpy as np
import polars as pl
import pytest
from sklearn.decomposition import PCA

import somscope
from somscope.analysis import frames
from somscope.errors import InputError, Stopped

RNG = np.random.default_rng(0)


def train_with_frames(source, **settings):
    seen = []
    return somscope.train(source, on_frame=seen.append, **settings), seen


@pytest.mark.parametrize("algorithm", ["cascade", "batch", "log2", "online"])
def test_the_last_frame_is_the_saved_map(table_path, tmp_path, algorithm):
    trained, seen = train_with_frames(table_path, algorithm=algorithm, epochs=2)
    trained.save(tmp_path / "map.npz")
    last = seen[-1]
    with np.load(tmp_path / "map.npz", allow_pickle=False) as file:
        np.testing.assert_array_equal(file["weights"], last.weights.numpy(), strict=True)
        assert list(file["feature_names"]) == last.features
    assert [frame.epoch for frame in seen] == list(range(1, last.epochs + 1))
    assert [frame.final for frame in seen] == [False] * (len(seen) - 1) + [True]
    assert last.clusters == trained.clusters().suggested
    assert last.hits.numpy().sum() == last.sample_size == 299


def test_frames_follow_the_levels_and_carry_the_points_once(table_path):
    _, seen = train_with_frames(table_path, algorithm="log2", rows=9, epochs=1)
    assert [(frame.level, frame.rows) for frame in seen] == [(0, 2), (1, 3), (2, 5), (3, 9)]
    assert [frame.points is not None for frame in seen] == [True, False, False, False]
    assert seen[-2].clusters == 3


def test_the_net_and_the_points_share_the_principal_plane(frame):
    whole = frame.drop_nulls()
    trained, seen = train_with_frames(whole)
    samples = trained.preparation.apply(whole)
    plane = PCA(2).fit(samples)
    drawn = np.vstack([seen[0].points.numpy(), seen[-1].projection.numpy().reshape(-1, 2)])
    expected = plane.transform(np.vstack([samples, trained.nodes]))
    np.testing.assert_allclose(drawn * np.sign(drawn[-1] * expected[-1]), expected, atol=1e-3)


def test_figures_equal_plain_arithmetic(frame):
    whole = frame.drop_nulls()
    trained = somscope.train(whole)
    samples = trained.preparation.apply(whole).astype(float)
    distances = np.linalg.norm(samples[:, None] - trained.nodes, axis=2).min(axis=1)
    summary = trained.summary()
    assert summary.quantization_error == pytest.approx(distances.mean(), rel=1e-5)
    left = np.mean(distances**2) / samples.var(axis=0).sum()
    assert summary.explained_variance == pytest.approx(1 - left, rel=1e-5)


def test_a_wide_frame_holds_the_features_that_fit(table_path, monkeypatch):
    monkeypatch.setattr(frames, "MOST_VALUES", 50)
    trained, seen = train_with_frames(table_path, rows=4, cols=5)
    assert seen[-1].features == ["mass", "body length"]
    np.testing.assert_array_equal(seen[-1].weights.numpy(), trained.weights[..., :2])
    np.testing.assert_array_equal(
        trained.planes(["tilt"]).weights.numpy(), trained.weights[..., 2:3]
    )


def test_no_features_give_empty_planes(trained):
    assert trained.planes([]).weights.numpy().shape == (7, 11, 0)


def test_weights_keep_the_digits_of_a_large_offset():
    values = 1.7e9 + RNG.normal(size=(100, 2))
    trained, seen = train_with_frames(pl.DataFrame(values))
    assert 1 < np.ptp(trained.weights) < 8
    np.testing.assert_array_equal(seen[-1].weights.numpy(), trained.weights)


def test_a_stopped_run_keeps_the_last_epoch(table_path):
    epochs = []
    trained, seen = train_with_frames(
        table_path, on_epoch=epochs.append, stop=lambda: len(epochs) == 6
    )
    assert [(frame.epoch, frame.final) for frame in seen[-2:]] == [(6, False), (6, True)]
    np.testing.assert_array_equal(trained.scaled_weights, epochs[-1].weights)
    np.testing.assert_array_equal(trained.weights, seen[-1].weights.numpy())
    with pytest.raises(Stopped):
        somscope.train(table_path, stop=lambda: True)


def test_the_same_seed_gives_the_same_file_with_or_without_frames(table_path, trained):
    again, _ = train_with_frames(table_path, rows=7, cols=11)
    assert again.export() == trained.export()


def test_a_large_map_needs_no_array_of_rows_by_nodes_or_of_nodes_by_nodes(monkeypatch):
    """At a byte a cell, either would take 400 MB."""
    monkeypatch.setenv("SOMSCOPE_THREADS", "2")
    source = pl.DataFrame(RNG.normal(size=(20_000, 3)))
    tracemalloc.start()
    try:
        trained, _ = train_with_frames(source, rows=141, cols=142, epochs=1)
        explorer = trained.explore(source)
        assert explorer.clusters(40).k == 40
        assert explorer.selection(range(5000)).size > 0
        assert len(explorer.outliers().rows) == 20
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6


def test_a_label_stays_out_of_the_map(table_path):
    trained = somscope.train(table_path, label="tilt", clusters=5)
    assert trained.feature_names == ["mass", "body length", "noise"]
    assert (trained.summary().label, trained.k) == ("tilt", 5)
    assert "tilt" in trained.explore(table_path).overview().label_columns


def test_a_map_stopped_too_early_for_its_clusters_is_kept(table_path):
    epochs = []
    trained = somscope.train(table_path, clusters=9, on_epoch=epochs.append, stop=lambda: epochs)
    assert trained.k == trained.tree.most <= 4


def test_the_default_label_is_the_one_that_fits_the_rows(frame):
    coin = pl.Series("coin", RNG.choice(["heads", "tails"], 300))
    summary = somscope.train(frame.select(coin, pl.all())).summary()
    assert (summary.label, summary.label_clusters) == ("kind", 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "color"}, 'no column "color"'),
        ({"clusters": 0}, "clusters cannot be 0"),
        ({"clusters": 9, "rows": 2, "cols": 2}, "cannot be cut into 9 clusters. Use 1 to"),
        ({"epoch": 3}, "epoch is not a setting"),
        ({"reading": {"decimal": ";"}}, "decimal cannot be ';'"),
        ({"columns": {"mass": {"role": "boss"}}}, "role cannot be 'boss'"),
    ],
)
def test_bad_options_are_refused_by_name(table_path, options, message):
    with pytest.raises(InputError, match=message):
        somscope.train(table_path, **options)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("values", "settings"),
    [
        (np.array([[1.5, 2.5, 3.5]]), {}),
        (np.full((50, 3), 1.5), {}),
        (RNG.normal(size=(60, 1)), {}),
        (RNG.normal(size=(5, 300)), {"rows": 9, "cols": 9}),
        (RNG.normal(size=(60, 3)), {"rows": 1, "cols": 1}),
        (RNG.normal(size=(60, 3)) * 1e100, {"toroidal": True}),
        (np.where(RNG.random((60, 3)) < 0.5, np.nan, RNG.random((60, 3))), {"metric": "cosine"}),
    ],
)
def test_awkward_tables_give_every_answer_as_valid_json(values, settings, tmp_path):
    source = pl.DataFrame(values, orient="row")
    columns = {name: {"role": "feature"} for name in source.columns}
    trained, seen = train_with_frames(source, columns=columns, epochs=2, **settings)
    trained.save(tmp_path / "map.npz")
    loaded = somscope.load(tmp_path / "map.npz")
    explorer = loaded.explore(source)
    answers = [*seen, loaded.summary(), loaded.clusters(loaded.tree.most), explorer.overview()]
    answers += [explorer.clusters(), explorer.selection([0]), explorer.outliers(), explorer.rows()]
    for answer in answers:
        assert type(answer).model_validate_json(answer.model_dump_json()) == answer
    assert explorer.assigned().equals(trained.explore().assigned())
