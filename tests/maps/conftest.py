import copy

import numpy as np
import polars as pl
import pytest

import somscope


@pytest.fixture(scope="session")
def frame():
    """Three kinds of 150, 100 and 50 rows. Row 7 has a spike, row 8 a gap, and row 9 no feature."""
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [150, 100, 50])
    centers = np.array([[1000, 10, -5, 0], [3000, 10, -5, 0], [1000, 30, 5, 0]])
    values = (centers[kind] + rng.normal(size=(300, 4)) * [100, 1, 1, 1]).round(3)
    values[7, 3], values[8, 1], values[9] = 15, np.nan, np.nan
    return pl.DataFrame(
        {
            "id": [f"{number:04}" for number in range(1, 301)],
            "kind": np.array(["ant", "bee", "cat"])[kind],
            **dict(zip(["mass", "body length", "tilt", "noise"], values.T, strict=True)),
        },
        nan_to_null=True,
    )


@pytest.fixture(scope="session")
def table_path(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "animals.csv"
    frame.write_csv(path)
    return path


@pytest.fixture(scope="session")
def _trained(table_path):
    return somscope.train(table_path, rows=7, cols=11)


@pytest.fixture
def trained(_trained):
    """A 7×11 map of the table, which a test may rename and recut."""
    own = copy.copy(_trained)
    own.record = own.record.model_copy()
    return own


@pytest.fixture
def saved(trained, tmp_path):
    trained.save(tmp_path / "map.npz")
    return tmp_path / "map.npz"
