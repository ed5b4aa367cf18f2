import pickle

import numpy as np
import polars as pl
import pytest
from scipy.stats import skew, zscore

from somscope import InputError
from somscope.tables import ColumnChoice, Preparation, read_table
from tests.tables.samples import CLEAN, LENGTH, MASS, NAMES, ROWS, lines


@pytest.fixture
def trained(read):
    return Preparation.fit(read(CLEAN + "p12,-999,4000,east\n"))


def prepared(values, **choice):
    table = read_table(pl.DataFrame({"x": values})).with_choices({"x": ColumnChoice(**choice)})
    preparation = Preparation.fit(table)
    return preparation.apply(table), preparation


def test_features_become_z_scores_and_gaps_stay(read):
    table = read(CLEAN + "p12,,,east\n")
    matrix = Preparation.fit(table).apply(table)
    assert (matrix.dtype, matrix.flags.c_contiguous) == (np.float32, True)
    np.testing.assert_allclose(matrix[:12], zscore(np.array([LENGTH, MASS]).T), atol=1e-6)
    assert np.isnan(matrix[12]).all()


def test_scaling_and_weight_can_be_chosen():
    np.testing.assert_allclose(prepared(LENGTH, scaling="none")[0].ravel(), LENGTH, rtol=1e-6)
    ranged, _ = prepared(LENGTH, scaling="range", weight=3)
    assert (ranged.min(), ranged.max()) == (0, 3)


@pytest.mark.parametrize("scaling", ["standard", "log", "range", "none"])
def test_invert_undoes_scale(scaling):
    values = np.random.default_rng(0).lognormal(3, 2, (200, 1)) - 10
    _, preparation = prepared(values.ravel(), scaling=scaling, weight=0.5)
    np.testing.assert_allclose(preparation.invert(preparation.scale(values)), values, rtol=1e-9)


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (-1, 0), (1e-12, 0), (1e6, 1e12)])
def test_skew_is_evened_out_in_any_units(factor, offset):
    values = np.random.default_rng(0).lognormal(0, 1.5, 2000)
    matrix, _ = prepared(values * factor + offset)
    assert abs(skew(matrix.ravel())) < 0.6 < 5 < skew(values)


def test_a_spike_stays_odd_and_does_not_flatten_the_rest():
    matrix, _ = prepared(np.append(np.random.default_rng(0).normal(50, 1, 2000), 5000))
    assert matrix[-1] > 10
    assert matrix[:-1].std() > 0.8


def test_an_opted_in_category_is_zeros_and_ones(read, write):
    preparation = Preparation.fit(read(CLEAN).with_choices({"site": ColumnChoice(role="feature")}))
    assert preparation.feature_names[2:] == ["site=east", "site=north", "site=south"]
    new = preparation.read(write("length,mass,site\n40,4000,SOUTH\n40,4000,west\n40,4000,\n"))
    np.testing.assert_array_equal(
        preparation.apply(new)[:, 2:], [[0, 0, 1], [0, 0, 0], [np.nan] * 3]
    )


def test_two_features_cannot_share_a_name(read):
    table = read(CLEAN.replace("mass", "site=north"))
    with pytest.raises(InputError, match="names both"):
        Preparation.fit(table.with_choices({"site": ColumnChoice(role="feature")}))


def test_round_trips(trained, read):
    matrix = trained.apply(read(CLEAN))
    for copy in (
        pickle.loads(pickle.dumps(trained)),
        Preparation.model_validate_json(trained.model_dump_json()),
    ):
        np.testing.assert_array_equal(copy.apply(read(CLEAN)), matrix)
        assert copy == trained


@pytest.mark.parametrize(
    "features", [[], [{"column": "a", "spread": 0}], [{"column": "a"}, {"column": "a"}]]
)
def test_a_nonsensical_preparation_is_refused(features):
    with pytest.raises(ValueError, match="validation error"):
        Preparation(features=features)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("length,mass\n37.1,5029\n", [37.1, 5029]),
        ("MASS ,extra,Length\n5029,x,37.1", [37.1, 5029]),
        ("mass;length\n5.029;37,1\n", [37.1, 5029]),
        ("mass;length\n5.029;37\n", [37, 5029]),
        ("mass;length\n5,029;37\n", [37, 5029]),
        ("mass\tlength\n5029\t37,125\n", [37.125, 5029]),
        ("length,mass\n37,5029\n", [37, 5029]),
        ("New plots\n\nplot,length,mass\nTotal,37.1,5029\n", [37.1, 5029]),
        ("length,mass\n-999,5029\n", [np.nan, 5029]),
        ("length,mass\n37.1,-9999\n", [37.1, np.nan]),
        ("length,mass\n37.1,999\n", [37.1, 999]),
        ("length,mass\nnot measured,5029\n", [np.nan, 5029]),
        ("length,mass\n,5029\n", [np.nan, 5029]),
        ("length,mass\nNA,NA\n", [np.nan, np.nan]),
    ],
)
def test_one_new_row_is_read_right(trained, write, content, expected):
    np.testing.assert_array_equal(
        np.array(trained.values(trained.read(write(content)))).T, [expected]
    )


def test_each_row_alone_is_prepared_as_in_the_whole(trained):
    frame = pl.DataFrame([*ROWS, ["p12", -999.0, 4000, "east"]], schema=NAMES, orient="row")
    parts = [trained.apply(part) for part in frame.iter_slices(1)]
    np.testing.assert_array_equal(np.concatenate(parts), trained.apply(frame))
    assert np.isnan(parts[-1][0, 0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("plot,length\na,37.1\nb,40\n", 'lacks the map\'s feature "mass"'),
        (lines(ROWS), "Add a header row"),
        ("length,mass\n1,a\n2,b\n3,c\n4,d\n", '"mass" holds text'),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(trained, write, content, message):
    with pytest.raises(InputError, match=message):
        trained.apply(trained.read(write(content)))


def test_a_transposed_map_takes_new_rows_either_way(read, write):
    turned = lines(zip(NAMES, *ROWS, strict=True))
    preparation = Preparation.fit(read(turned, transpose=True))
    for content in (turned, CLEAN):
        np.testing.assert_array_equal(
            preparation.values(preparation.read(write(content))), [LENGTH, MASS]
        )


def test_a_table_of_many_blocks(read):
    values = np.random.default_rng(0).normal(size=(90, 4000)).round(2)
    for numbers in (values, values.T):
        table = read(lines([[f"f{at}" for at in range(numbers.shape[1])], *numbers.tolist()]))
        np.testing.assert_allclose(Preparation.fit(table).apply(table), zscore(numbers), atol=1e-5)
