import io

import polars as pl
import pytest
from playwright.sync_api import expect

from benchmarks.serving import blobs_csv

VIRIDIS_ENDS = [[68, 1, 84, 255], [253, 231, 37, 255]]


@pytest.mark.parametrize(
    ("topology", "rows", "cols"),
    [("hexagonal", 5, 8), ("rectangular", 8, 5), ("hexagonal", 50, 70)],
)
def test_a_node_is_where_the_exports_put_it(user, server, dataset, topology, rows, cols):
    run = server.train(dataset, topology=topology, rows=rows, cols=cols)
    nodes = pl.read_csv(io.BytesIO(server.download(run, format="csv")))
    user.explore(run)
    user.button("Show rows as points").click()
    user.field("Number of clusters").fill("1")
    expect(user.panel.get_by_role("listitem").filter(has_text="201 rows")).to_be_visible()
    user.read("Feature", "x0")
    places, tooltip = user.places(run), user.page.locator(".tooltip")
    for node, color in zip(
        [nodes["x0"].arg_min(), nodes["x0"].arg_max()], VIRIDIS_ENDS, strict=True
    ):
        assert user.color_at(places[node]) == color
        user.page.mouse.move(*places[node])
        exported = nodes.row(node, named=True)
        expect(tooltip).to_contain_text(f"row {exported['som_row']}, column {exported['som_col']}")
        assert float(tooltip.locator("b").inner_text()) == pytest.approx(exported["x0"], rel=0.01)


def test_each_reading_shows_the_nodes_own_value(user, server, run):
    nodes = pl.read_csv(io.BytesIO(server.download(run, format="csv")))
    rows = pl.read_csv(io.BytesIO(server.download(run, "rows")))
    node, empty = nodes["som_hits"].arg_max(), nodes["som_hits"].arg_min()
    own = rows.filter(pl.col("som_row") * 9 + pl.col("som_col") == node)
    majority = own["group"].mode()[0]
    tooltip = user.page.locator(".tooltip")

    def value(reading, title, at=node):
        user.read(reading, title)
        user.page.mouse.move(*user.places(run)[at])
        return tooltip.locator("b").inner_text()

    assert value("Clusters", "Cluster").startswith(f"{own['som_cluster'][0]} · ")
    expect(tooltip).to_contain_text(own["id"][0])
    assert value("Label", "group").startswith(majority)
    for reading, title, expected in [
        ("U-matrix", "Distance to neighbors", nodes["som_u_matrix"][node]),
        ("Hits", "Rows", len(own)),
        ("Purity", "Purity of group, %", 100 * (own["group"] == majority).mean()),
        ("Error", "Mean error", own["som_distance"].mean()),
    ]:
        assert float(value(reading, title)) == pytest.approx(expected, rel=0.01)
    assert value("Error", "Mean error", empty) == "no rows here"


def test_a_small_tables_rows_are_points(user, server, run):
    rows = pl.read_csv(io.BytesIO(server.download(run, "rows")))
    user.read("U-matrix", "Distance to neighbors")
    nodes = rows["som_row"] * 9 + rows["som_col"]
    place = user.places(run)[nodes.filter(nodes.is_unique())[0]]
    assert user.color_at(place) == [255] * 4
    user.button("Show rows as points").click()
    assert user.color_at(place) != [255] * 4


def test_a_constant_feature_has_one_color_and_says_so(user, server, table):
    flat = pl.read_csv(io.BytesIO(table)).with_columns(x0=5.5).write_csv().encode()
    dataset = server.upload(flat)
    server.call(
        "PATCH", f"/datasets/{dataset['id']}", json={"columns": {"x0": {"role": "feature"}}}
    )
    run = server.train(dataset)
    user.go(f"run/{run['id']}?reading=feature&points=off&k=1")
    expect(user.page.locator(".legend")).to_contain_text("always 5.5")
    (color,) = {tuple(user.color_at(place)) for place in user.places(run)[::7]}
    assert color[3] == 255


def test_a_thousand_planes_are_drawn_as_they_come_into_sight(user, server):
    run = server.train(server.upload(blobs_csv(40, 1000)))
    summary = server.call("GET", f"/runs/{run['id']}/summary")
    order = [summary["features"][index] for index in summary["feature_order"]]
    user.explore(run)
    planes = user.page.locator(".plane > b")
    expect(planes.first).to_have_text(order[0])
    user.page.locator(".planes-window").evaluate("box => box.scrollTo(0, box.scrollHeight)")
    expect(planes.last).to_have_text(order[-1])
    assert planes.count() < 50

    user.field("Find a feature").fill("X777")
    expect(planes).to_have_text(["x777"])
    planes.click()
    expect(user.map).to_have_accessible_name(user.ending("x777"))
