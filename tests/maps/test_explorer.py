import numpy as np
import polars as pl
import pytest

import somscope
from somscope.analysis.labels import LabelCounts
from somscope.analysis.tally import Tally
from somscope.errors import InputError
from somscope.maps.explorer import Explorer


@pytest.fixture
def explorer(trained):
    return trained.explore()


@pytest.fixture
def rows(frame, explorer):
    """The table with each row's node, cluster and distance."""
    added = explorer.assigned().select(pl.selectors.starts_with("som_"))
    return frame.hstack(added).with_columns(node=pl.col("som_row") * 11 + pl.col("som_col"))


def test_assign_keeps_the_cells_and_finds_true_winners(trained, frame, tmp_path):
    frame.select(reversed(frame.columns)).write_csv(tmp_path / "new.csv")
    assigned = trained.assign(tmp_path / "new.csv")
    added = ["som_row", "som_col", "som_cluster", "som_distance", "som_outlier"]
    assert assigned.columns == [*reversed(frame.columns), *added]
    assert assigned["id"][0] == "0001"
    assert assigned.select(added).row(9) == (None,) * 5
    gaps = trained.preparation.apply(frame)[10:, None] - trained.nodes
    nearest = np.divmod(np.linalg.norm(gaps, axis=2).argmin(axis=1), 11)
    np.testing.assert_array_equal(assigned[10:].select("som_row", "som_col").to_numpy().T, nearest)


def test_assigning_twice_keeps_the_first_columns(trained, frame):
    once = trained.assign(frame).with_columns(som_cluster=7)
    twice = trained.assign(once)
    assert twice["som_cluster_before"].unique().to_list() == [7]
    assert twice["som_cluster"].max() == 2


def test_clusters_are_the_kinds_with_their_names_and_labels(explorer):
    clustering = explorer.clusters()
    assert (clustering.k, clustering.structure) == (3, "separate")
    found = {one.labels[0].values[0].value: one for one in clustering.clusters}
    assert {kind: one.size for kind, one in found.items()} == {"ant": 149, "bee": 100, "cat": 50}
    assert found["bee"].name.startswith("high mass")
    assert found["bee"].labels[0].values[0].share == 1
    assert {trait.feature for trait in found["cat"].traits[:2]} == {"body length", "tilt"}


def test_a_selection_equals_plain_arithmetic(explorer, rows):
    nodes = [*range(0, 77, 3), rows["node"][8]]
    inside, outside = (rows.filter(pl.col("node").is_in(nodes) == side) for side in (True, False))
    selection = explorer.selection(nodes)
    assert (selection.size, selection.share) == (len(inside), len(inside) / 299)
    assert len(selection.traits) == len(selection.histograms) == 4
    for trait, histogram in zip(selection.traits, selection.histograms, strict=True):
        here, rest = (part[trait.feature].drop_nulls() for part in (inside, outside))
        assert (trait.mean, trait.rest) == pytest.approx((here.mean(), rest.mean()))
        edges = [-np.inf, *histogram.edges[1:-1], np.inf]
        assert histogram.selected == np.histogram(here, edges)[0].tolist()
        assert histogram.rest == np.histogram(rest, edges)[0].tolist()
    mass = next(trait for trait in selection.traits if trait.feature == "mass")
    assert mass.effect == pytest.approx((mass.mean - mass.rest) / rows["mass"].std(ddof=0), 1e-4)
    counts = {one.value: one.count for one in selection.labels[0].values}
    assert counts == dict(inside["kind"].value_counts().iter_rows())


def test_per_node_readings_equal_plain_arithmetic(explorer, rows):
    overview, plane = explorer.overview(), explorer.label_plane("kind")
    assert (overview.samples, overview.unplaced, overview.id_column) == (300, 1, "id")
    for row, col in np.ndindex(7, 11):
        own = rows.filter(som_row=row, som_col=col)
        error, majority = overview.mean_error.numpy()[row, col], plane.majority.numpy()[row, col]
        assert overview.hits.numpy()[row, col] == len(own)
        if len(own):
            assert error == pytest.approx(own["som_distance"].mean())
            assert plane.values[majority] in own["kind"].mode()
            assert plane.purity.numpy()[row, col] == (own["kind"] == plane.values[majority]).mean()
        else:
            assert np.isnan(error)
            assert majority == -1


def test_rows_are_paged_and_sorted_as_numbers_with_gaps_last(explorer, frame):
    expected = frame.sort("body length", descending=True, nulls_last=True, maintain_order=True)
    page = explorer.rows(sort="body length", descending=True, offset=280, limit=50)
    assert page.total == 300
    assert [row.id for row in page.rows] == expected["id"][280:].to_list()
    assert page.rows[-1].node is None
    assert explorer.rows(sort="kind", descending=True).rows[0].cells[1] == "cat"
    assert explorer.rows(sort="som_score", descending=True).rows[0].id == "0008"


def test_a_selection_lists_and_downloads_only_its_rows(explorer, rows):
    nodes = [rows["node"][0], rows["node"][299]]
    expected = rows.filter(pl.col("node").is_in(nodes))["id"].to_list()
    assert [row.id for row in explorer.rows(nodes, limit=300).rows] == expected
    assert explorer.assigned(nodes)["id"].to_list() == expected


def test_cells_of_any_type_are_shown_as_text(trained, frame):
    source = frame.with_columns(
        day=pl.date(2020, 1, 2), wait=pl.duration(days=2), tags=[1, 2], blob=pl.lit(b"\xff")
    )
    page = trained.explore(source).rows(sort="tags", limit=1)
    assert page.rows[0].cells[6] == "2020-01-02"
    assert all(page.rows[0].cells)


def test_search_puts_the_exact_id_first(trained, frame):
    ids = ["xAb", "ab.", "AB", *(f"row {number}" for number in range(297))]
    explorer = trained.explore(frame.with_columns(id=pl.Series(ids)))
    assert [row.id for row in explorer.rows(search=" ab").rows] == ["AB", "xAb", "ab."]
    assert [row.index for row in explorer.rows(search=".").rows] == [1]


def test_the_spike_is_the_oddest_row_and_is_explained(trained):
    oddest = trained.outliers(limit=3).rows[0]
    assert (oddest.id, oddest.outlier) == ("0008", True)
    assert [(reason.feature, reason.value) for reason in oddest.reasons] == [("noise", 15)]
    assert abs(oddest.reasons[0].expected) < 3
    assert oddest.explanation.startswith("noise is 15, expected about ")


def test_new_rows_show_which_clusters_grew(trained, frame):
    clusters = trained.explore(frame[200:]).clusters().clusters
    shares = {(one.training_share, one.share) for one in clusters}
    assert shares == {(149 / 299, 0), (100 / 299, 0.5), (50 / 299, 0.5)}


def test_stored_places_reopen_to_the_same_answers(explorer, saved, tmp_path, monkeypatch):
    explorer.save(tmp_path / "places")
    for summing in (Tally, LabelCounts):
        monkeypatch.delattr(summing, "of_rows")
    again = Explorer.open(somscope.load(saved), explorer.placed.table, tmp_path / "places")
    assert again.clusters(5) == explorer.clusters(5)
    assert again.outliers() == explorer.outliers()


def test_a_name_lasts_as_long_as_its_cluster_keeps_its_nodes(trained, frame):
    split = trained.tree.parents[3]
    kept, first = (split + 1) % 3, trained.cluster_names()
    trained.rename_cluster(split, "split")
    trained.rename_cluster(kept, " kept\n")
    assert trained.cluster_names(4)[kept] == "kept"
    assert "split" not in trained.cluster_names(4)
    assert {"split", "kept"} < set(trained.assign(frame)["som_cluster_name"])
    trained.rename_cluster(split, "")
    assert [one.renamed for one in trained.clusters().clusters] == [i == kept for i in range(3)]
    assert trained.cluster_names()[split] == first[split]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda e: e.clusters(0), "cannot be cut into 0"),
        (lambda e: e.selection([77]), "from 0 to 76"),
        (lambda e: e.rows([-1]), "from 0 to 76"),
        (lambda e: e.rows([2**70]), "from 0 to 76"),
        (lambda e: e.selection([1], ["kind"]), '"kind" is not a feature'),
        (lambda e: e.rows(sort="color"), 'no column "color"'),
        (lambda e: e.rows(offset=-1), "cannot be negative"),
        (lambda e: e.map.rename_cluster(3, "x"), "no cluster 3"),
        (lambda e: e.map.rename_cluster(0, "x" * 201), "too long"),
        (lambda e: e.map.assign(pl.DataFrame({"mass": [1.5]})), "body length"),
    ],
)
def test_bad_questions_are_refused_by_name(explorer, ask, message):
    with pytest.raises(InputError, match=message):
        ask(explorer)
