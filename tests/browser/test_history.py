from playwright.sync_api import expect

from benchmarks.driving import train


def test_rename_and_delete(user, server, table):
    dataset = server.upload(table, "doomed.csv")
    run = server.train(dataset)
    user.go("history")
    user.rename("doomed.csv", "First try")
    user.button("Delete the run First try").click()
    user.button("Keep it").click()
    assert server.wait(run)["name"] == "First try"

    user.button("Delete the run First try").click()
    user.button("Delete").click()
    expect(user.page.get_by_role("link", name="First try")).to_have_count(0)
    assert server.api.get(f"/runs/{run['id']}").status_code == 404
    user.button("Delete the table doomed.csv").click()
    user.button("Delete").click()
    expect(user.page.get_by_role("link", name="doomed.csv")).to_have_count(0)


def test_train_again_with_a_change_and_play_both_side_by_side(user, server, table):
    dataset = server.upload(table, "twins.csv")
    user.explore(server.train(dataset, algorithm="log2", rows=9, cols=9, random_state=5))
    user.page.get_by_role("link", name="Train again").click()
    expect(user.field("Seed")).to_have_value("5")
    train(user.page, {"Algorithm": "batch"})
    again = server.wait({"id": user.run_id()})
    assert again["settings"] == {"algorithm": "batch", "rows": 9, "cols": 9, "random_state": 5}

    user.page.get_by_role("link", name="History").click()
    for at in (1, 0):
        user.field("Compare twins.csv").nth(at).check()
    user.button("Compare").click()
    expect(user.page.locator(".plot").first.locator(".trace")).to_have_count(2)
    user.field("Frame").fill("0")
    expect(user.map.first).to_have_accessible_name("Map of 2 × 2 nodes: Distance to neighbors")
    user.button("Skip to the end").click()
    user.tab("Reading", "Feature")
    for side in (user.map.first, user.map.last):
        expect(side).to_have_accessible_name("Map of 9 × 9 nodes: x0")
