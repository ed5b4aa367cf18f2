import io
import re

import polars as pl
import pytest
from playwright.sync_api import expect

from benchmarks.serving import wait_for

MARK = [229, 35, 94, 255]


@pytest.fixture
def rows(server, run):
    assigned = pl.read_csv(io.BytesIO(server.download(run, "rows")))
    return assigned.with_columns(node=pl.col("som_row") * 9 + pl.col("som_col"))


def sees(user, rows, nodes):
    """The side panel and the table both show the rows of these nodes."""
    count = rows["node"].is_in(nodes).sum()
    expect(user.panel).to_contain_text(re.compile(rf"{count} rows? \(.*\) on {len(nodes)} node"))
    expect(user.rows.get_by_role("heading")).to_contain_text(f"{count} selected row")


def test_click_and_shift_click(user, run, rows):
    first, second = rows["node"].unique().sort()[[0, -1]]
    places = user.places(run)
    user.page.mouse.click(*places[first])
    sees(user, rows, [first])
    user.page.keyboard.down("Shift")
    user.page.mouse.click(*places[second])
    sees(user, rows, [first, second])
    user.page.mouse.click(*places[first])
    sees(user, rows, [second])
    user.button("Clear the selection").click()
    expect(user.rows.get_by_role("heading")).to_have_text("201 rows")


def test_box_and_lasso(user, run, rows):
    places = user.places(run)
    user.drag(places[0] + (-10, -10), places[2] + (25, -10), places[18] + (-10, 25))
    sees(user, rows, [0, 1, 2, 9, 18])
    user.button("Drag to select a box").click()
    user.drag(places[0] - 10, places[19] + 10)
    sees(user, rows, [0, 1, 9, 18, 19])
    expect(user.page).to_have_url(re.compile(r"nodes=0-1\.9\.18-19"))
    user.page.reload()
    sees(user, rows, [0, 1, 9, 18, 19])


def test_a_zoomed_map_is_moved_and_still_picks_the_right_node(user, run, rows):
    places = user.places(run)
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    shift = (70, 0)
    user.button("Zoom in").click()
    user.button("Drag to move the map").click()
    user.drag(middle, middle + shift)
    user.page.mouse.click(*middle + 1.5 * (places[21] - middle) + shift)
    expect(user.page).to_have_url(re.compile(r"zoom=1\.5.*nodes=21&"))


def test_the_keyboard_selects(user, run, rows):
    user.map.focus()
    for key in ["ArrowUp"] * 5 + ["ArrowLeft"] * 8 + ["Enter", "ArrowDown", "Shift+Enter"]:
        user.page.keyboard.press(key)
    sees(user, rows, [0, 9])
    user.page.get_by_role("tab", name="Selection").press("ArrowRight")
    expect(user.panel).to_contain_text("Only among the selected rows")


def test_a_picked_cluster_shows_its_profile_and_its_rows(user, run, rows):
    own = rows.filter(som_cluster=1)
    user.panel.locator(".whole").nth(1).click()
    expect(user.panel).to_contain_text(f"{len(own)} rows")
    feature, here, rest = (
        user.panel.locator(".trait").first.locator("bdi, b, .quiet").all_inner_texts()
    )
    assert float(here) == pytest.approx(own[feature].mean(), rel=0.01)
    others = rows.filter(pl.col("som_cluster") != 1)[feature].mean()
    assert float(rest.removeprefix("vs ")) == pytest.approx(others, rel=0.01)
    expect(user.panel.get_by_role("img", name=f"{feature} in the selected rows")).to_be_visible()
    assert user.download_csv("These rows")["id"].to_list() == own["id"].to_list()


def test_rows_are_sorted_and_paged(user, rows):
    ids = user.rows.get_by_role("rowheader")
    user.button("x1").click()
    expect(ids).to_have_text(rows.sort("x1", maintain_order=True)["id"][:15].to_list())
    user.button("x1 ↑").click()
    user.button("Next rows").click()
    expect(ids).to_have_text(rows.sort("x1", descending=True)["id"][15:30].to_list())


def test_search_marks_the_rows_node(user, run, rows):
    place = user.places(run)[rows.filter(id="r123")["node"][0]]
    user.field("Find an id").fill("r123")
    expect(user.rows.get_by_role("rowheader")).to_have_text(["r123"])
    wait_for(lambda: user.color_at(place) == MARK, 30)
    user.field("Find an id").fill("nobody")
    expect(user.page.get_by_text("No row has that in its id").first).to_be_in_viewport()
