"""Chromium on a running server's page. Benchmarks, pictures and tests share it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.serving import TOKEN

# The address bar's popups cost each new window most of a second. This list replaces Playwright's,
# so it repeats the features there that reach for the network.
_UNWANTED = (
    "InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "AimEnabled,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch"
)


@contextmanager
def chromium() -> Iterator[Browser]:
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        raise RuntimeError("chromium is not on PATH. Install it, or run `make tools`.")
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", f"--disable-features={_UNWANTED}"]
        yield playwright.chromium.launch(executable_path=path, args=arguments)


def new_page(browser: Browser, width: int = 1280, height: int = 800, **options: Any) -> Page:
    return browser.new_page(viewport={"width": width, "height": height}, **options)


def visit(page: Page, url: str, route: str = "") -> None:
    """Open a route of the page as the server's link does, trading the token for a cookie."""
    page.goto(f"{url}/?token={TOKEN}#/{route}")


def train(page: Page, settings: dict[str, Any] | None = None) -> None:
    """Fill in a table's settings, each named by its label, and press Train."""
    for label, value in (settings or {}).items():
        field = page.get_by_label(label, exact=True)
        if field.is_hidden():
            field.wait_for(state="attached")
            page.locator(".settings details").evaluate("details => details.open = true")
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(str(value))
    page.get_by_role("button", name="Train the map").click()
    page.wait_for_url("**/#/run/**")
