import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import somscope
from somscope.errors import InputError

SAMPLE = Path(__file__).parent / "version-1.npz"
NEW_ROWS = pl.DataFrame(
    {"width": [1.1, 5.2, 1.0], "price": [10.5, 310.0, 9e6], "site": ["north", "south", "north"]}
)


def sample_arrays():
    with np.load(SAMPLE, allow_pickle=False) as file:
        return dict(file)


def rewritten(folder, **changes):
    arrays = {name: one for name, one in (sample_arrays() | changes).items() if one is not None}
    np.savez_compressed(folder / "changed.npz", **arrays)
    return folder / "changed.npz"


def refuses_or_works(path):
    """A map that loads must give every answer. It may rightly refuse the new rows."""
    try:
        trained = somscope.load(path)
    except InputError:
        return
    for answer in (trained.summary(), trained.clusters(), trained.planes(), trained.profile([0])):
        type(answer).model_validate_json(answer.model_dump_json())
    for kind in ("npz", "json", "csv", "cod"):
        assert trained.export(kind)
    with suppress(InputError):
        assert len(trained.outliers(NEW_ROWS).rows) <= len(trained.assign(NEW_ROWS))


def test_a_saved_map_gives_the_same_answers(trained, table_path, tmp_path):
    trained.choose_clusters(6)
    trained.rename_cluster(2, "מלאי <b>")
    trained.save(tmp_path / "map.npz")
    loaded = somscope.load(tmp_path / "map.npz")
    assert loaded.assign(table_path).equals(trained.explore().assigned())
    assert loaded.summary() == trained.summary()
    assert loaded.cluster_names()[2] == "מלאי <b>"
    assert loaded.export() == trained.export()


def test_a_loaded_map_estimates_profiles_with_no_table(trained, saved):
    loaded = somscope.load(saved)
    for rough, exact in zip(loaded.clusters().clusters, trained.clusters().clusters, strict=True):
        assert (rough.name, rough.size) == (exact.name, exact.size)
        means = {trait.feature: trait.mean for trait in rough.traits}
        assert means[exact.traits[0].feature] == pytest.approx(exact.traits[0].mean, rel=0.1)
    with pytest.raises(InputError, match="holds no rows"):
        loaded.outliers()


def test_the_version_1_sample_opens_whole():
    loaded, arrays = somscope.load(SAMPLE), sample_arrays()
    assert loaded.feature_names == ["width", "price", "site=north", "site=south"]
    np.testing.assert_allclose(loaded.weights, arrays["weights"], rtol=1e-6)
    np.testing.assert_array_equal(loaded.clusters().nodes.numpy(), arrays["clusters"])
    assert loaded.summary().hits.numpy().sum() == 80
    assigned = loaded.assign(NEW_ROWS)
    assert assigned["som_cluster_name"][:2].to_list() == ["small", "large"]
    assert assigned["som_outlier"].to_list() == [False, False, True]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2, "leaves": None}, "format version 2.*Upgrade somscope"),
        ({"format_version": 2, "record": None}, "format version 2.*Upgrade somscope"),
        ({"format_version": None}, "not a somscope map"),
        ({"leaves": None}, "has no leaves"),
        ({"hits": np.ones((4, 3), int)}, "differ in shape"),
        ({"hits": np.zeros((3, 4), int)}, "impossible values"),
        ({"leaves": np.full((3, 4), 99)}, "impossible values"),
        ({"scaled_weights": np.full((3, 4, 4), np.nan)}, "impossible values"),
        ({"scaled_weights": np.full((3, 4, 4), "1")}, "wrong kind"),
        ({"record": "{}"}, "record is not valid"),
        ({"record": np.array({}, dtype=object)}, "damaged or of another kind"),
    ],
)
def test_newer_foreign_and_damaged_maps_are_refused_by_name(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        somscope.load(rewritten(tmp_path, **changes))


def test_two_features_of_one_name_are_refused(tmp_path):
    record = sample_arrays()["record"].item().replace('"column":"width"', '"column":"site=north"')
    with pytest.raises(InputError, match="record is not valid"):
        somscope.load(rewritten(tmp_path, record=record))


def test_a_truncated_or_absent_map_is_refused(tmp_path):
    content = SAMPLE.read_bytes()
    with pytest.raises(InputError, match="cannot be opened"):
        somscope.load(tmp_path / "cut.npz")
    for length in range(0, len(content), 499):
        (tmp_path / "cut.npz").write_bytes(content[:length])
        with pytest.raises(InputError, match="cut short"):
            somscope.load(tmp_path / "cut.npz")


@pytest.mark.parametrize("shape", [(1, 1, 10**6), (100, 100, 1)])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path, shape):
    path = rewritten(tmp_path, scaled_weights=np.zeros(shape, np.float32))
    assert path.stat().st_size < 20_000
    with pytest.raises(InputError, match="limit on unpacked size is 1,000,000"):
        somscope.load(path, max_bytes=10**6)


def test_a_header_that_claims_a_vast_array_is_refused(tmp_path):
    header = io.BytesIO()
    claim = {"descr": "<f4", "fortran_order": False, "shape": (10**5, 10**5, 10**5)}
    np.lib.format.write_array_header_1_0(header, claim)
    path = rewritten(tmp_path, scaled_weights=None)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("scaled_weights.npy", header.getvalue())
    with pytest.raises(InputError, match="cut short"):
        somscope.load(path)


@given(st.dictionaries(st.integers(0, 10**6), st.integers(0, 255), min_size=1, max_size=4))
def test_fuzzed_bytes(tmp_path_factory, changes):
    content = bytearray(SAMPLE.read_bytes())
    for place, value in changes.items():
        content[place % len(content)] = value
    path = tmp_path_factory.getbasetemp() / "fuzzed.npz"
    path.write_bytes(content)
    refuses_or_works(path)


def places_in(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places_in(value[key])


@settings(max_examples=150)
@given(
    st.randoms(),
    st.sampled_from([None, True, -1, 0, 3, 10**30, 1e308, 1e-320, "", "site=north", "\0", [], {}]),
)
def test_fuzzed_record(tmp_path_factory, random, value):
    record = json.loads(sample_arrays()["record"].item())
    holder, key = random.choice(list(places_in(record)))
    holder[key] = value
    refuses_or_works(rewritten(tmp_path_factory.getbasetemp(), record=json.dumps(record)))


@given(
    st.sampled_from(["scaled_weights", "hits", "leaves", "format_version"]),
    st.sampled_from(["<f2", ">f4", "<f8", "g", "i1", ">i8", "u8", "?", "c8", "U3", "M8[s]"]),
    st.sampled_from([1, 0, -1, 1e14, 1e38, np.inf]),
    st.sampled_from([np.asarray, np.asfortranarray, np.transpose, np.ravel]),
)
def test_fuzzed_arrays(tmp_path_factory, name, dtype, factor, reshape):
    with np.errstate(all="ignore"):
        changed = reshape(sample_arrays()[name] * factor).astype(dtype)
    refuses_or_works(rewritten(tmp_path_factory.getbasetemp(), **{name: changed}))
