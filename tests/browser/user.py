"""What a person does on the page."""

import base64
import io
import re

import numpy as np
import polars as pl
from playwright.sync_api import expect

from somscope.lattice import Lattice


class User:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.map = page.get_by_role("application")
        self.panel = page.get_by_role("tabpanel")
        self.rows = page.get_by_role("region", name="Rows")
        self.alert = page.get_by_role("alert")
        # Chromium logs each refused request. A test that provokes one lists its status here.
        self.refusals = []

    def go(self, route):
        self.page.goto(f"{self.server.url}/#/{route}")

    def explore(self, run):
        self.go(f"run/{run['id']}")
        self.sees_clusters()

    def sees_clusters(self):
        expect(self.map).to_have_accessible_name(self.ending("Cluster"))

    @staticmethod
    def ending(text):
        return re.compile(f"{re.escape(text)}$")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def tab(self, group, name):
        self.page.get_by_role("tablist", name=group).get_by_role("tab", name=name).click()

    def read(self, reading, title):
        """Choose a reading, and wait for the map that has this title."""
        self.tab("Reading", reading)
        expect(self.map).to_have_accessible_name(self.ending(title))

    def rename(self, what, name):
        self.button(f"Rename {what}").click()
        self.field(f"Name of {what}").fill(name)
        self.page.keyboard.press("Enter")

    def drop(self, name, content):
        transfer = self.page.evaluate_handle(
            """([name, content]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([Uint8Array.fromBase64(content)], name));
                return transfer;
            }""",
            [name, base64.b64encode(content).decode()],
        )
        self.page.dispatch_event("main", "dragover", {"dataTransfer": transfer})
        expect(self.page.get_by_text("Drop it to")).to_be_visible()
        self.page.dispatch_event("main", "drop", {"dataTransfer": transfer})

    def download(self, button):
        with self.page.expect_download() as download:
            button.click()
        return download.value.path().read_bytes()

    def download_csv(self, name):
        return pl.read_csv(io.BytesIO(self.download(self.button(name))))

    def run_id(self):
        return re.search(r"#/run/(\w+)", self.page.url)[1]

    def places(self, run):
        """Each node's pixel in the window, from the engine's own geometry."""
        settings = run["resolved_settings"]
        lattice = Lattice(settings["rows"], settings["cols"], settings["topology"] == "hexagonal")
        box, positions = self.map.bounding_box(), lattice.positions
        corner, size = np.array([box["x"], box["y"]]), np.array([box["width"], box["height"]])
        extent = positions.max(axis=0) + np.array([1, 1 / lattice.row_spacing])
        scale = ((size - 4) / extent).min()
        return corner + size / 2 + (positions - positions.max(axis=0) / 2) * scale

    def drag(self, *pixels):
        self.page.mouse.move(*pixels[0])
        self.page.mouse.down()
        for pixel in pixels[1:]:
            self.page.mouse.move(*pixel, steps=2)
        self.page.mouse.up()

    def color_at(self, pixel):
        return self.map.locator("canvas").evaluate(
            """(canvas, [x, y]) => {
                const { left, top } = canvas.getBoundingClientRect();
                return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
            }""",
            list(pixel),
        )
