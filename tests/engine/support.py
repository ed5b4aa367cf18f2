import numpy as np

from tests.engine import plain

METRICS = ["euclidean", "manhattan", "cosine", "correlation"]
ALGORITHMS = ["cascade", "batch", "log2", "online"]
NEIGHBORHOODS = ["gaussian", "cut_gaussian", "bubble", "triangle", "mexican_hat", "reciprocal"]


def table(rows=200, features=5, missing=0.0, seed=0, dtype=float):
    """Rows near a three-dimensional space, as real tables are."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, features))
    values += 0.3 * rng.normal(size=values.shape)
    values[rng.random(values.shape) < missing] = np.nan
    return values.astype(dtype)


def assert_true_nearest(samples, nodes, found, metric="euclidean", rtol=1e-5):
    """Winners, distances and seconds are those of a float64 brute-force search, but for ties."""
    truth = plain.distances(samples, nodes.reshape(-1, nodes.shape[-1]), metric)
    winner, distance, second = (np.asarray(array) for array in found)
    placed = ~np.isnan(truth[:, 0])
    np.testing.assert_array_equal(winner >= 0, placed)
    assert np.isnan(distance[~placed]).all()
    close = {"rtol": rtol, "atol": 1e-9 * (metric in ("cosine", "correlation"))}
    ranked = np.sort(truth[placed], axis=1)
    np.testing.assert_allclose(truth[placed, winner[placed]], ranked[:, 0], **close)
    np.testing.assert_allclose(distance[placed], ranked[:, 0], **close)
    if len(second) and truth.shape[1] > 1:
        assert (second != winner)[placed].all()
        np.testing.assert_allclose(truth[placed, second[placed]], ranked[:, 1], **close)


def assert_sound(som, samples):
    assert np.isfinite(som.weights_).all()
    found = (som.labels_, som.distances_, [])
    assert_true_nearest(samples, som.weights_, found, som.metric)
    np.testing.assert_array_equal(som.predict(samples), som.labels_)
