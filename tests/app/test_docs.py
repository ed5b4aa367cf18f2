"""The docs' examples run as printed, and their lists are complete."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.serving import TOKEN
from somscope.analysis.results import Frame
from somscope_app.api.app import Api
from somscope_app.config import Config, variable

DOCS = Path(__file__).parents[2] / "docs"


def shell(script, folder, table):
    (folder / "table.csv").write_bytes(table)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "SOMSCOPE_TOKEN": TOKEN}
    line = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.check_output(line, cwd=folder, env=environment, text=True)


def test_the_curl_lines_download_the_last_frames_weights(
    server, snippet, table, tmp_path, monkeypatch
):
    curl, python = (
        snippet("api.md", language).replace(":8000", f":{server.port}")
        for language in ("sh", "python")
    )
    monkeypatch.setenv("RUN", shell(f"{curl}printf %s $run", tmp_path, table))
    monkeypatch.setenv("SOMSCOPE_TOKEN", TOKEN)
    exec(python, names := {})
    assert names["weights"].shape == (9, 9, 4)
    np.testing.assert_array_equal(np.load(tmp_path / "map.npz")["weights"], names["weights"])


def test_the_readmes_examples_are_the_tested_ones_or_run(snippet, table, tmp_path, monkeypatch):
    assert snippet("api.md", "sh") in (DOCS.parent / "README.md").read_text()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(table)
    exec(snippet("../README.md", "python"), {})
    assert np.load("map.npz")["weights"].shape[2] == 4


def test_the_commands_examples_run(snippet, table, tmp_path):
    shell(snippet("command.md", "sh"), tmp_path, table)
    assert pl.read_parquet(tmp_path / "rows.parquet")["som_cluster"].n_unique() == 4


def test_every_route_and_field_of_a_frame_is_documented():
    text = (DOCS / "api.md").read_text()
    for path, methods in Api(Config()).openapi()["paths"].items():
        whole = re.sub(r"{\w+}", "{id}", path).removeprefix("/api")
        forms = "|".join(map(re.escape, {whole, whole.removeprefix("/runs/{id}") or whole}))
        for method in methods:
            assert re.search(rf"`{method.upper()} ({forms})[`?]", text), (method, path)
    assert not [name for name in Frame.model_fields if f"`{name}`" not in text]


def test_every_setting_is_documented_and_each_limit_with_its_default():
    text = (DOCS / "deploy.md").read_text()
    for name, field in Config.model_fields.items():
        default = f" {field.default} |" if name.startswith("max_") and field.default else ""
        assert f"| `{variable(name)}` |{default}" in text
