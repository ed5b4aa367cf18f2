import itertools
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from somscope import SOM, InputError
from somscope.errors import Stopped
from tests.engine.support import ALGORITHMS, assert_sound, table

CANNOT_APPLY = {
    "check_sample_weight_equivalence_on_dense_data": (
        "the default size, the start and the order of rows depend on the number of rows"
    )
}


@parametrize_with_checks(
    [SOM(algorithm, epochs=2) for algorithm in ALGORITHMS],
    expected_failed_checks=lambda _: CANNOT_APPLY,
)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def test_pipeline_and_grid_search():
    grid = {"som__rows": np.array([2, 8]), "som__topology": ["hexagonal", "rectangular"]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SOM(cols=8)), grid, cv=2).fit(table())
    assert search.best_params_["som__rows"] == 8


@pytest.mark.parametrize("library", [pd, pl])
def test_data_frames_keep_their_feature_names(library):
    frame = library.DataFrame(dict(zip("abcde", table(missing=0.1).T, strict=True)))
    som = SOM().set_output(transform="pandas").fit(frame)
    assert list(som.feature_names_in_) == list("abcde")
    places = som.transform(frame)
    np.testing.assert_array_equal(places.som_row * som.lattice_.cols + places.som_col, som.labels_)
    with pytest.raises(ValueError, match="feature names"):
        som.predict(frame[list("edcba")])


def test_gaps_are_filled_from_the_winner():
    samples = table(missing=0.2)
    samples[0] = np.nan
    som = SOM().fit(samples)
    filled, winners = som.impute(samples), som.weights_.reshape(-1, 5)[som.labels_]
    np.testing.assert_array_equal(filled[1:], np.where(np.isnan(samples), winners, samples)[1:])
    assert np.isnan(filled[0]).all()
    assert np.isnan(som.transform(samples)[0]).all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_training_on_from_a_map_takes_its_shape_and_keeps_its_order(algorithm):
    samples = table(1000)
    first = SOM(rows=9, cols=9, topology="rectangular").fit(samples)
    before = first.weights_.copy()
    som = SOM(algorithm, topology="rectangular", init=first.weights_)
    assert {epoch.weights.shape for epoch in som.fit_iter(samples)} == {(9, 9, 5)}
    assert np.corrcoef(som.weights_.ravel(), before.ravel())[0, 1] > 0.9
    np.testing.assert_array_equal(first.weights_, before)


def test_a_map_from_weights_or_a_pickle_predicts_alike():
    som = SOM(metric="manhattan").fit(table())
    for copy in SOM.from_weights(som.weights_, metric="manhattan"), pickle.loads(pickle.dumps(som)):
        np.testing.assert_array_equal(copy.predict(table()), som.labels_)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_epochs_are_numbered_and_never_change_once_yielded(algorithm):
    som = SOM(algorithm)
    epochs = [(epoch, epoch.weights.copy()) for epoch in som.fit_iter(table())]
    assert [(e.number, e.total) for e, _ in epochs] == [
        (number + 1, len(epochs)) for number in range(len(epochs))
    ]
    for epoch, weights in epochs:
        np.testing.assert_array_equal(epoch.weights, weights)
    np.testing.assert_array_equal(som.weights_, weights)


def test_breaking_out_leaves_a_usable_map():
    som = SOM(rows=17, cols=17)
    for epoch in som.fit_iter(table()):
        if epoch.level == 2:
            break
    assert som.weights_.shape == (5, 5, 5)
    assert_sound(som, table())


def test_an_abandoned_loop_does_not_touch_a_later_fit():
    som = SOM()
    abandoned = som.fit_iter(table(50))
    next(abandoned)
    som.fit(table())
    abandoned.close()
    assert_sound(som, table())


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_stopping_keeps_the_last_whole_epoch(algorithm):
    som, calls = SOM(algorithm), itertools.count()
    epochs = list(som.fit_iter(table(), stop=lambda: next(calls) > 7))
    assert epochs[-1].number < epochs[-1].total
    np.testing.assert_array_equal(som.weights_, epochs[-1].weights)
    assert_sound(som, table())
    with pytest.raises(Stopped):
        list(som.fit_iter(table(), stop=lambda: True))
    with pytest.raises(NotFittedError):
        som.predict(table())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "fast"}, "algorithm cannot be 'fast'.*cascade"),
        ({"rows": 0}, "rows cannot be 0"),
        ({"sigma_end": float("nan")}, "sigma_end cannot be nan"),
        ({"learning_rate": 0.1}, "learning_rate does not apply to cascade.*log2 or online"),
        ({"algorithm": "log2", "sigma_end": 1}, "sigma_end does not apply to log2"),
        ({"algorithm": "log2", "topology": "hexagonal"}, "topology hexagonal does not apply"),
        ({"algorithm": "log2", "toroidal": True}, "toroidal does not apply"),
        ({"algorithm": "log2", "rows": 10}, "one more than a power of two"),
        ({"algorithm": "log2", "init": np.zeros((4, 4, 5))}, "one more than a power of two"),
        ({"algorithm": "online", "steps": 5, "epochs": 5}, "only one"),
        ({"algorithm": "online", "device": "cuda"}, "one row at a time"),
        ({"toroidal": True, "rows": 5}, "even number"),
        ({"init": np.zeros((4, 4, 3))}, r"shape \(4, 4, 5\)"),
        ({"init": np.full((4, 4, 5), np.nan)}, "finite"),
        ({"rows": 10_000, "cols": 10_000}, "GB of memory"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, message):
    samples = table(features=5 if "cols" not in settings else 5000)
    with pytest.raises(InputError, match=message):
        next(SOM(**settings).fit_iter(samples))


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([[1, 2], [3, np.inf]], "Column 1 of X holds infinity"),
        (np.float32([[-np.inf, 2]]), "Column 0 of X holds infinity"),
        (np.empty((0, 3)), "0 sample"),
        (np.full((4, 2), np.nan), "Every cell is missing"),
        (np.zeros(4), "2D array"),
    ],
)
def test_bad_rows_are_refused(samples, message):
    with pytest.raises(ValueError, match=message):
        next(SOM().fit_iter(samples))


def test_bad_predictions_are_refused():
    som = SOM(rows=4, cols=6).fit(table())
    with pytest.raises(ValueError, match="expecting 5 features"):
        som.predict(table(features=4))
    with pytest.raises(InputError, match="equal sides"):
        som.predict(table(), search="quartering")


def test_importing_the_package_and_its_settings_loads_no_numpy():
    code = "import sys, somscope.settings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
