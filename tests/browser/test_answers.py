"""Clusters, outliers and new data."""

import io
import re

import polars as pl
from playwright.sync_api import expect


def test_the_number_and_the_names_of_clusters_are_saved_and_exported(user, server, run):
    user.field("Number of clusters").fill("5")
    expect(user.panel.locator(".entry")).to_have_count(5)
    user.rename("cluster 4", "Night owls")
    expect(user.page.locator(".legend")).to_contain_text("4 · Night owls")
    rows = user.download_csv("Rows")
    assert set(rows["som_cluster"]) == set(range(5))
    assert set(rows.filter(som_cluster=4)["som_cluster_name"]) == {"Night owls"}

    saved = user.download(user.button("Map"))
    user.go("")
    user.drop("saved.npz", saved)
    expect(user.panel.locator(".entry").nth(4)).to_contain_text("Night owls")
    user.page.get_by_role("button", name="Use the suggested").click()
    expect(user.panel.get_by_text("suggested", exact=True)).to_be_visible()


def test_the_oddest_row_comes_first_with_its_reason(user, run):
    user.tab("Panel", "Outliers")
    oddest = user.panel.locator(".entry").first
    expect(oddest.locator(".trait").first).to_have_text(re.compile(r"x2\s*40 expected"))
    oddest.get_by_role("button", name="spike").click()
    expect(user.page).to_have_url(re.compile("row=spike"))


def test_new_data_shows_what_grew_and_what_fits_nowhere(user, run, table):
    bees = pl.read_csv(io.BytesIO(table)).filter(pl.col("id") != "spike", group="bee")
    alien = bees.head(1).with_columns(id=pl.lit("alien"), x1=pl.lit(-300.0))
    user.drop("later.csv", pl.concat([bees, alien]).write_csv().encode())
    expect(user.map).to_have_accessible_name(user.ending("New rows"))
    expect(user.panel.get_by_text(re.compile(r"^grew: \d+% → (9\d|100)%"))).to_have_count(1)
    expect(user.panel.get_by_text(re.compile("^shrank")).first).to_be_visible()
    expect(user.panel.locator(".entry").first).to_contain_text("alien")
    assert user.download_csv("Rows")["id"].to_list() == [*bees["id"], "alien"]

    user.field("The rows shown").select_option("Training rows")
    expect(user.rows.get_by_role("heading")).to_have_text("201 rows")
    user.field("The rows shown").select_option("later.csv")
    user.button("Remove this file from the map").click()
    expect(user.field("The rows shown")).to_be_hidden()


def test_new_data_without_a_feature_names_it(user, run, table):
    user.refusals = ["status of 4"]
    user.drop("later.csv", table.replace(b"x3", b"y", 1))
    expect(user.alert).to_contain_text("x3")


def test_a_saved_map_is_read_alone_and_then_with_rows(user, server, dataset, table):
    user.drop("saved.npz", server.download(server.train(dataset)))
    user.sees_clusters()
    expect(user.page.locator(".plane")).to_have_count(4)
    user.panel.locator(".whole").first.click()
    expect(user.panel).to_contain_text("What sets them apart")
    user.button("Clear the selection").click()
    user.tab("Panel", "Outliers")
    expect(user.panel).to_contain_text("Drop a table")
    user.drop("rows.csv", table)
    expect(user.rows.get_by_role("heading")).to_have_text("201 rows")
