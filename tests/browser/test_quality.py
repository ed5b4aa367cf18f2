"""Accessibility, both themes, the narrowest window, and users' text."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
MARKUP = "<img src=x>"


def audit(page):
    expect(page.locator(".spinner, .progress")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = page.evaluate(
        """async () => {
            await Promise.allSettled(document.getAnimations().map(one => one.finished));
            const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
            return violations
                .filter(({ impact }) => impact === "serious" || impact === "critical")
                .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
        }"""
    )
    assert found == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_page_passes_axe_and_fits_1024_pixels(user, dataset, run, table, theme):
    page = user.page
    page.emulate_media(color_scheme=theme)
    expect(page.locator("html")).to_have_attribute("data-theme", theme)
    audit(page)
    for panel, text in [("Outliers", "spike"), ("Training", "Cluster count"), ("Clusters", "rows")]:
        user.tab("Panel", panel)
        expect(user.panel).to_contain_text(text)
        audit(page)
    user.panel.locator(".whole").first.click()
    expect(user.panel).to_contain_text("What sets them apart")
    audit(page)
    user.drop("later.csv", table)
    expect(user.panel).to_contain_text("nowhere")
    audit(page)
    user.button("Report and more").click()
    audit(page)
    for route, text in [
        (f"dataset/{dataset['id']}?again={run['id']}", "Scaling"),
        (f"compare/{run['id']}/{run['id']}", "Cluster count"),
        ("history", "Tables"),
        ("", "Recent maps"),
    ]:
        user.go(route)
        expect(page.locator("main")).to_contain_text(text)
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        audit(page)


def test_the_chosen_theme_outlasts_a_reload(user):
    user.button("Use the dark theme").click()
    user.page.reload()
    expect(user.page.locator("html")).to_have_attribute("data-theme", "dark")


def test_users_text_stays_text(user, server, table, tmp_path):
    page, names = user.page, [MARKUP, "=1+1", "שלום", "</style><b>"]
    content = table.decode().replace("x0,x1,x2,x3", ",".join(names))
    dataset = server.upload(content.replace("spike", MARKUP).replace("bee", MARKUP).encode())
    run = server.train(dataset)
    title = "<a href='http://127.0.0.1:9/'>%{y}<img src=x>"
    server.call("PATCH", f"/runs/{run['id']}", json={"name": title})

    def shows(*texts):
        for text in texts:
            expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("img[src=x], a[href*=':9/']")).to_have_count(0)

    user.go(f"dataset/{dataset['id']}")
    shows(*names)
    user.go(f"compare/{run['id']}/{run['id']}")
    page.locator(".plot .nsewdrag").first.hover(force=True)
    expect(page.locator(".hoverlayer .legendtext").first).to_contain_text(title)
    user.explore(run)
    user.rename("cluster 0", f"mine {MARKUP}")
    shows(*names, title, f"mine {MARKUP}")
    user.button("Report and more").click()
    report = user.download(page.get_by_role("dialog").get_by_role("button", name="Report"))
    (tmp_path / "report.html").write_bytes(report)
    page.goto((tmp_path / "report.html").as_uri())
    shows(*names, title, f"mine {MARKUP}")
    expect(page.locator("script")).to_have_count(0)
