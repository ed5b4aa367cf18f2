import io
import os
import subprocess
import sys

import numpy as np
import polars as pl
from PIL import Image
from playwright.sync_api import expect

from benchmarks.serving import TOKEN


def tile(user, title):
    return user.page.get_by_role("dialog").get_by_role("button", name=title)


def test_every_format_is_the_servers(user, server, run):
    user.button("Report and more").click()
    for format in ("npz", "json", "csv", "cod"):
        assert user.download(tile(user, f"Map .{format}")) == server.download(run, format=format)
    assert user.download(tile(user, "Rows .csv")) == server.download(run, "rows")
    assert pl.read_parquet(io.BytesIO(user.download(tile(user, "Rows .parquet")))).height == 201


def test_each_view_is_saved_as_a_picture(user, run):
    def colors(name):
        picture = Image.open(io.BytesIO(user.download(user.button(f"Save the {name} as PNG"))))
        return {color for _, color in picture.convert("RGB").getcolors(2**24)}

    accent, first_cluster, highest = (79, 79, 207), (119, 170, 221), (253, 231, 37)
    assert first_cluster in colors("map")
    assert highest in colors("planes")
    user.panel.locator(".whole").first.click()
    assert accent in colors("profile")
    user.tab("Panel", "Training")
    expect(user.panel.locator(".trace").first).to_be_visible()
    assert accent in colors("quantization error curve")


def test_the_report_stands_alone(user, run, tmp_path):
    user.rename("cluster 0", "Early birds")
    expect(user.button("Early birds")).to_be_visible()
    user.button("Report and more").click()
    (report := tmp_path / "report.html").write_bytes(user.download(tile(user, "Report")))
    user.page.context.set_offline(True)
    user.page.goto(report.as_uri())
    for text in ("Early birds", "spike", "somscope.train("):
        expect(user.page.locator("main")).to_contain_text(text)
    widths = user.page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 3 + 4
    assert min(widths) > 100


def test_the_python_and_curl_lines_give_the_same_map(user, server, table, tmp_path):
    name, column = "it's $(a); b,c.csv", "x \"1' `id`"
    content = table.replace(b"x1", b'"x ""1\' `id`"', 1)
    (tmp_path / name).write_bytes(content)
    dataset = server.upload(content, name)
    edit = {"reading": {"missing": ["40"], "transpose": False}, "columns": {column: {"weight": 3}}}
    server.call("PATCH", f"/datasets/{dataset['id']}", json=edit)
    run = server.train(dataset, rows=4, cols=6, toroidal=True, random_state=3)
    weights = np.load(io.BytesIO(server.download(run)))["weights"]
    user.explore(run)
    user.button("Report and more").click()
    for language, program, word in [("Python", sys.executable, "import"), ("curl", "sh", "curl")]:
        user.tab("Language", language)
        expect(user.page.locator("pre")).to_contain_text(word)
        code = user.page.locator("pre").inner_text()
        subprocess.run(
            [program, "-c", code], cwd=tmp_path, env=os.environ | {"TOKEN": TOKEN}, check=True
        )
        np.testing.assert_array_equal(np.load(tmp_path / "map.npz")["weights"], weights)
        (tmp_path / "map.npz").unlink()
