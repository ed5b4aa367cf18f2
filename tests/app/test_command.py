import json
import os
import subprocess
import sys

import polars as pl
import pytest
from distributed import LocalCluster
from polars.testing import assert_frame_equal

import somscope
from somscope.settings import NAMES
from somscope_app.cli import main


@pytest.fixture
def command(tmp_path, table, monkeypatch, capsys):
    """Runs the command beside t.csv, and returns its output or raises its exit."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_bytes(table)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["somscope", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        if ending.value.code:
            raise ending.value
        return capsys.readouterr().out

    return run


def test_help_imports_no_heavy_library():
    line = [sys.executable, "-X", "importtime", "-m", "somscope_app", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "polars", "fastapi", "sklearn", "numba"}


def test_every_setting_is_an_option(command):
    shown = command("train --help")
    assert not [name for name in NAMES if f"--{name.replace('_', '-')}" not in shown]


def test_inspect_prints_what_the_api_does(command, dataset):
    printed = json.loads(command("inspect t.csv --json"))
    assert printed == {name: dataset[name] for name in printed}
    assert {"rows", "notices", "columns"} <= set(printed)
    assert "300 rows, 6 columns" in command("inspect t.csv")


def test_reading_options_overrule_the_guesses(command, tmp_path):
    (tmp_path / "tabs.txt").write_text("a\tb\n1\t5\n7\t2\n3\t9\n")
    line = "inspect tabs.txt --json --separator tab --missing 7 --missing 3 --role b=label"
    a, b = json.loads(command(line))["columns"]
    assert (a["missing"], b["role"]) == (2, "label")


def test_train_and_assign_do_what_python_does(command, tmp_path):
    shown = command(
        "train t.csv -o m.npz --algorithm batch --rows 6 --cols 5 --sigma-end 0.7 --toroidal "
        "--label group --clusters 4 --weight x1=2"
    )
    settings = {"algorithm": "batch", "rows": 6, "cols": 5, "sigma_end": 0.7, "toroidal": True}
    expected = somscope.train(
        "t.csv", label="group", clusters=4, columns={"x1": {"weight": 2}}, **settings
    )
    assert (tmp_path / "m.npz").read_bytes() == expected.export()
    for words in ("6×5 hexagonal map with batch on the cpu", "outliers", *expected.cluster_names()):
        assert words in shown
    command("assign m.npz t.csv -o rows.csv")
    command("assign m.npz t.csv -o rows.parquet")
    assert pl.read_parquet("rows.parquet").equals(expected.assign("t.csv"))
    assert pl.read_csv("rows.csv")["som_cluster"].equals(expected.assign("t.csv")["som_cluster"])


def test_a_parquet_folder_is_trained_on_a_cluster_and_assigned(command, tmp_path):
    rows = pl.read_csv("t.csv")
    (tmp_path / "parts").mkdir()
    for index, part in enumerate(rows.iter_slices(100)):
        part.write_parquet(f"parts/{index}.parquet")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **options) as cluster:
        command(f"train parts -o m.npz --scheduler {cluster.scheduler_address}")
        assert cluster.scheduler.n_tasks > 0
    command("assign m.npz parts -o rows.parquet")
    expected = somscope.train(rows).assign(rows)
    assert_frame_equal(pl.read_parquet("rows.parquet"), expected, abs_tol=1e-3)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train empty.csv -o old.npz", "empty"),
        ("train words.csv -o old.npz", "feature"),
        ("train nope.csv -o old.npz", "nope.csv"),
        ("train t.csv -o old.npz --rows 0", "rows cannot be '0'. It should be greater"),
        ("train t.csv -o old.npz --algorithm log2 --sigma-end 2", "does not apply to log2"),
        ("train t.csv -o old.npz --decimal x", "--decimal cannot be 'x'"),
        ("train t.csv -o old.npz --role x0", "COLUMN=VALUE"),
        ("train t.csv -o t.csv", "is an input"),
        ("train t.csv -o link.csv", "is an input"),
        ("train t.csv -o .", "is a folder"),
        ("train . -o m.npz", "part of the table"),
        ("train t.csv -o old.npz --scheduler tcp://127.0.0.1:1", "workers read Parquet"),
        ("train t.csv -o no/m.npz", "does not exist"),
        ("assign old.npz t.csv -o old.npz", "is an input"),
        ("assign old.npz t.csv -o out.csv", "map"),
        ("serve --workers 0", "workers"),
    ],
)
def test_bad_input_gets_one_sentence_and_changes_no_file(command, tmp_path, line, words):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "words.csv").write_text("a,b\n" + "x,y\nz,w\n" * 5)
    (tmp_path / "old.npz").write_text("old")
    (tmp_path / "link.csv").symlink_to("t.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match=f"^Error: .*{words}"):
        command(line)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_failed_write_leaves_the_old_output(command, tmp_path, monkeypatch):
    def write_half(rows, file, format):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    command("train t.csv -o m.npz")
    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("somscope.maps.assigning.write_rows", write_half)
    with pytest.raises(SystemExit, match="disk is full"):
        command("assign m.npz t.csv -o out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


def test_users_text_is_no_markup_or_terminal_code(command, tmp_path, table):
    (tmp_path / "t.csv").write_bytes(table.replace(b"x0", b"[/b]").replace(b"x1", b"\x1b[2J"))
    for shown in (command("inspect t.csv"), command("train t.csv -o m.npz")):
        assert "[/b]" in shown
        assert "\x1b" not in shown


def test_letters_that_the_terminal_lacks_are_escaped(tmp_path, table):
    (tmp_path / "t.csv").write_bytes(table.replace(b"x0", "größe".encode()))
    line = [sys.executable, "-m", "somscope_app", "inspect", tmp_path / "t.csv"]
    shown = subprocess.check_output(line, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"gr\xf6\xdfe" in shown


def test_token_is_made_once(command, tmp_path):
    token = command("token --data-dir data")
    assert token == command("token --data-dir data") != command("token --data-dir other")
    assert token.strip() == (tmp_path / "data" / "token").read_text()
