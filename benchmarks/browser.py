"""How quickly the page answers and draws, in Chromium with no GPU, against a warm server."""

import statistics
import tempfile
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.driving import chromium, new_page, train, visit
from benchmarks.serving import Server, blobs_csv
from benchmarks.timing import print_table

Line = tuple[str, str, str]

# Notes the time of each screen frame, and of each that brought a new picture of the large map.
PROBE = """
window.probe = { ticks: [], paints: [], pressed: 0 };
let painted = false;
const { reset } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.reset = function () {
    painted ||= this.canvas.matches(".map canvas");
    reset.call(this);
};
addEventListener("pointerup", () => { probe.pressed = performance.now(); }, true);
requestAnimationFrame(function tick() {
    probe.ticks.push(performance.now());
    if (painted) probe.paints.push(performance.now());
    painted = false;
    requestAnimationFrame(tick);
});
"""
SINCE_PRESS = """(selector) => new Promise((done) => requestAnimationFrame(function look() {
    if (document.querySelector(selector)) setTimeout(() => done(performance.now() - probe.pressed));
    else requestAnimationFrame(look);
}))"""


def reset(page: Page) -> None:
    page.locator(".progress").wait_for(state="detached")
    page.evaluate("probe.ticks = []; probe.paints = []")


def rate(times: list[float]) -> float:
    return 1000 * (len(times) - 1) / (times[-1] - times[0])


def longest_pause(page: Page) -> float:
    ticks: list[float] = page.evaluate("probe.ticks")
    return max(after - before for before, after in pairwise(ticks))


def first_frame(page: Page, server: Server) -> Iterator[Line]:
    dataset = server.upload(blobs_csv(10_000, 20))
    times = []
    for _ in range(3):
        page.goto(f"{server.url}/#/dataset/{dataset['id']}")
        page.wait_for_timeout(1000)
        train(page)
        page.evaluate(SINCE_PRESS, ".map canvas[width]")
        page.wait_for_timeout(50)
        times.append(page.evaluate("probe.paints.find(at => at > probe.pressed) - probe.pressed"))
        page.get_by_role("link", name="Train again").wait_for()
    yield "Train to first frame, 10,000×20", f"{statistics.median(times):.0f} ms", "1000 ms"


def playback(page: Page, server: Server) -> Iterator[Line]:
    settings = {"algorithm": "batch", "rows": 129, "cols": 129, "epochs": 150}
    run = server.train(server.upload(blobs_csv(300, 4)), **settings)
    page.goto(f"{server.url}/#/run/{run['id']}")
    page.locator(f"[aria-label=Frame][max='{run['epochs'] - 1}']").wait_for()
    for reading in ("U-matrix", "Feature"):
        page.get_by_label("Frame", exact=True).fill("1")
        page.get_by_role("tab", name=reading).click()
        page.locator(".trace").first.wait_for()
        page.wait_for_timeout(500)
        reset(page)
        page.get_by_label("Play the training").click()
        page.wait_for_timeout(2500)
        shown = rate(page.evaluate("probe.paints"))
        yield f"Playback at 129×129, {reading}", f"{shown:.0f} frames/s", "30 frames/s"


def large_map(page: Page, server: Server) -> Iterator[Line]:
    run = server.start_run(server.upload(blobs_csv(2000, 15)), rows=257, cols=257, epochs=2)
    reset(page)
    page.goto(f"{server.url}/#/run/{run['id']}?play=1&reading=feature")
    page.locator(".entry").first.wait_for()
    page.get_by_role("tab", name="Clusters").first.click()
    page.wait_for_timeout(1000)
    yield "Longest pause, 257×257×15 live", f"{longest_pause(page):.0f} ms", ""


def selection(page: Page, server: Server) -> Iterator[Line]:
    run = server.train(server.upload(blobs_csv(1_000_000, 20)))
    page.goto(f"{server.url}/#/run/{run['id']}?tool=box")
    page.locator(".rows td").first.wait_for()
    box = page.get_by_role("application").bounding_box()
    assert box
    times = []
    for share in (0.3, 0.4, 0.5, 0.6, 0.7):
        reset(page)
        page.mouse.move(box["x"] + 1, box["y"] + 1)
        page.mouse.down()
        page.mouse.move(box["x"] + share * box["width"], box["y"] + share * box["height"])
        page.mouse.up()
        times.append(page.evaluate(SINCE_PRESS, ".spread"))
        page.get_by_label("Clear the selection").click()
    found = f"{statistics.median(times):.0f} ms (slowest of 5: {max(times):.0f})"
    yield "A selection's profile, 1M×20", found, "300 ms"


def planes(page: Page, server: Server) -> Iterator[Line]:
    run = server.train(server.upload(blobs_csv(300, 1000)))
    page.goto(f"{server.url}/#/run/{run['id']}")
    page.locator(".plane").first.hover()
    reset(page)
    for _ in range(50):
        page.mouse.wheel(0, 60)
        page.wait_for_timeout(16)
    yield "Scrolling 1,000 planes", f"{rate(page.evaluate('probe.ticks')):.0f} frames/s", ""


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "data") as server,
        chromium() as browser,
    ):
        page = new_page(browser, 1440, 900)
        page.set_default_timeout(120_000)
        page.add_init_script(PROBE)
        server.wait_until_ready()
        visit(page, server.url)
        page.wait_for_timeout(1000)
        idle = ("An idle page", f"{rate(page.evaluate('probe.ticks')):.0f} frames/s", "")
        trials = (first_frame, playback, large_map, planes, selection)
        lines = chain([idle], *(trial(page, server) for trial in trials))
        print_table(["At 1440×900", "measured", "goal"], lines)


if __name__ == "__main__":
    main()
