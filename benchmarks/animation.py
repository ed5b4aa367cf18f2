"""Records the README's animation and screenshot from the real page, into docs/images/."""

import io
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image
from playwright.sync_api import Page

from benchmarks.driving import chromium, new_page, visit
from benchmarks.serving import Server

IMAGES = Path(__file__).parents[1] / "docs/images"
STEP_MS = 75
HOLD_MS = 2000


def customers() -> bytes:
    """A made-up table with five groups."""
    random = np.random.default_rng(0)
    names = ["age", "income", "visits", "basket", "discount", "returns"]
    groups = np.array(
        [
            [24, 30, 22, 25, 10, 4],
            [38, 55, 9, 70, 30, 5],
            [45, 110, 8, 120, 8, 6],
            [68, 45, 7, 35, 9, 3],
            [33, 65, 16, 75, 12, 18],
        ]
    )
    spread = np.array([5, 9, 2, 10, 2.5, 1.2])
    rows = groups[random.integers(5, size=3000)] + spread * random.normal(size=(3000, 6))
    return pl.DataFrame(np.abs(rows), names, orient="row").write_csv(float_precision=2).encode()


def record(page: Page) -> list[Image.Image]:
    """Play the run on a clock that moves only between pictures, so any machine gives the same."""
    page.locator(".trace").first.wait_for()
    page.locator(".rows td").first.wait_for()
    page.wait_for_timeout(1000)
    page.clock.install()
    page.clock.pause_at(2**32)
    page.get_by_label("Play the training").dispatch_event("click")
    pictures = []
    while page.get_by_label("Pause").count():
        pictures.append(picture(page))
        page.clock.run_for(STEP_MS)
    page.clock.resume()
    page.wait_for_timeout(1500)
    return [*pictures, picture(page)]


def picture(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "data") as server,
        chromium() as browser,
    ):
        run = server.train(server.upload(customers(), "customers.csv"), rows=17, cols=25, epochs=3)
        page = new_page(browser, 1120, 720)
        visit(page, server.url, f"run/{run['id']}?frame=0")
        first, *rest = record(page)
        durations = [STEP_MS] * (len(rest) - 1) + [HOLD_MS] * 2
        first.save(
            IMAGES / "subdividing.webp",
            save_all=True,
            append_images=rest,
            duration=durations,
            quality=55,
            method=4,
        )

        wine = server.train(server.call("POST", "/examples/wine"))
        page = new_page(browser, 1280, 800)
        visit(page, server.url, f"run/{wine['id']}")
        page.locator(".rows td").first.wait_for()
        page.wait_for_timeout(1000)
        picture(page).save(IMAGES / "explorer.png", optimize=True)
    for path in sorted(IMAGES.iterdir()):
        print(f"{path.name}: {path.stat().st_size // 1024} KB")


if __name__ == "__main__":
    main()
