import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_blobs

import somscope
from somscope.analysis.outliers import Surroundings


def test_a_distance_is_the_root_mean_square_to_the_winners_nearest_rows():
    rng = np.random.default_rng(0)
    nodes, samples = rng.normal(1000, 1, (2, 40, 3))
    hits, winner = np.tile([0, 5, 15, 50], 10), rng.integers(40, size=40)
    rows = np.repeat(nodes, hits, axis=0)
    around = rows[np.linalg.norm(rows - nodes[winner, None], axis=2).argsort()]
    squares = ((samples[:, None] - around) ** 2).sum(axis=2)
    expected = [np.sqrt(squares[:, :size].mean(axis=1)) for size in (20, 80)]
    found = Surroundings(nodes, hits, "euclidean").distances(samples, winner)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_spikes_and_a_burst_are_flagged_with_their_features():
    values, _ = make_blobs(1500, 8, centers=3, center_box=(-4, 4), random_state=0)
    values[:30] = values[0] + np.random.default_rng(0).normal(0, 0.1, (30, 8))
    values[:30, 2] += 25
    values[30, 5], values[31, 6] = 25, -25
    trained = somscope.train(pl.DataFrame(values))
    outliers = trained.outliers(limit=50)
    causes = {row.index: row.reasons[0].feature for row in outliers.rows if row.outlier}
    assert [causes.get(row) for row in range(32)] == ["column_2"] * 30 + ["column_5", "column_6"]
    assert outliers.flagged < 32 + 15
    # The burst has nodes of its own, so the distance to the winner alone would miss it.
    burst = [row.distance for row in outliers.rows if row.index < 30]
    assert np.median(burst) < trained.summary().quantization_error


@pytest.mark.parametrize(
    ("rows", "features", "settings"),
    [(2000, 5, {}), (500, 30, {"rows": 33, "cols": 33}), (200, 200, {})],
)
def test_fresh_rows_are_flagged_about_as_often_as_training_rows(rows, features, settings):
    values, _ = make_blobs(rows + 3000, features, centers=4, random_state=0)
    fresh = somscope.train(pl.DataFrame(values[:rows]), **settings).outliers(
        pl.DataFrame(values[rows:])
    )
    assert fresh.training_share < 0.02
    assert fresh.share == pytest.approx(fresh.training_share, abs=0.01)
