import csv
import io
import json
import os
import stat

import numpy as np
import pytest

import somscope
from somscope.maps.atomic import write_atomically
from somscope.maps.exports import write_rows


def read_csv(content):
    return list(csv.reader(io.StringIO(content.decode())))


def test_json_and_csv_hold_each_node_in_its_place(trained):
    trained.choose_clusters(5)
    clusters, hits = trained.clusters().nodes.numpy(), trained.summary().hits.numpy()
    content = json.loads(trained.export("json"))
    np.testing.assert_array_equal(content["weights"], trained.weights)
    assert (content["clusters"], content["hits"]) == (clusters.tolist(), hits.tolist())

    head, *lines = read_csv(trained.export("csv"))
    assert head[6:] == content["feature_names"] == trained.feature_names
    assert len(lines) == 77
    for line in lines:
        node = int(line[0]), int(line[1])
        assert (int(line[2]), int(line[4])) == (clusters[node], hits[node])
        assert line[3] == content["cluster_names"][clusters[node]]
        np.testing.assert_array_equal(np.float32(line[6:]), trained.weights[node])


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({}, "4 hexa 5 3 gaussian"),
        ({"topology": "rectangular", "neighborhood": "bubble"}, "4 rect 5 3 bubble"),
        ({"neighborhood": "triangle"}, "4 hexa 5 3 gaussian"),
    ],
)
def test_cod_follows_the_som_pak_description(table_path, settings, header):
    """Dimension, lattice, size in x, size in y, neighborhood; then the units, x first."""
    trained = somscope.train(table_path, rows=3, cols=5, **settings)
    first, names, *units = trained.export("cod").decode().splitlines()
    assert (first, names) == (header, "#n mass body_length tilt noise")
    assert len(units) == 15
    for index, unit in enumerate(units):
        *vector, label = unit.split()
        np.testing.assert_array_equal(np.float32(vector), trained.weights[index // 5, index % 5])
        assert label.startswith(f"c{trained.node_clusters()[index]}_")


def test_hexagons_lie_where_som_pak_puts_them(trained):
    """It takes half a step off the x distance from an even row's unit to an odd row's."""
    y, x = np.divmod(np.arange(77), 11)
    across = x[:, None] - x + 0.5 * (y[:, None] % 2 - y % 2)
    expected = np.sqrt(across**2 + 0.75 * (y[:, None] - y) ** 2)
    positions = trained.lattice.positions
    np.testing.assert_allclose(np.linalg.norm(positions[:, None] - positions, axis=2), expected)


def test_no_export_lets_text_run_as_a_formula(frame):
    source = frame.rename({"mass": "=1+1", "noise": "a,@b", "body length": "som_row"})
    trained = somscope.train(source)
    trained.rename_cluster(0, "@SUM(A1)")
    rows = io.BytesIO()
    write_rows(trained.assign(source), rows, "csv")
    for content in (trained.export("csv"), rows.getvalue()):
        cells = {cell for line in read_csv(content) for cell in line}
        assert {"'=1+1", "'@SUM(A1)", "som_row_before"} < cells
        assert not any(cell.startswith(("=", "@", "'-")) for cell in cells)
    words = trained.export("cod").decode().replace(",", " ").split()
    assert "_=1+1" in words
    assert not any(word.startswith(("=", "@")) for word in words)


@pytest.mark.parametrize(("name", "kind"), [("a.COD", "cod"), ("a.json", "json"), ("a", "npz")])
def test_save_picks_the_format_by_suffix(trained, tmp_path, name, kind):
    trained.save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == trained.export(kind)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def fail_halfway():
        with write_atomically(tmp_path / "map") as file:
            file.write(b"half")
            raise OSError("disk full")

    (tmp_path / "map").write_bytes(b"old")
    with pytest.raises(OSError, match="disk full"):
        fail_halfway()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    target, link = tmp_path / "private", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with write_atomically(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o600)
