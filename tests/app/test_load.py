from benchmarks.load import load


def test_viewers_that_never_read_hold_up_no_run_and_no_other_viewer(server):
    assert load(server, runs=3, sockets=12, epochs=60).frames == 9 * 60


def test_the_servers_own_process_never_loads_the_engine(server, run):
    server.call("GET", f"/runs/{run['id']}/clusters")
    libraries = " ".join(region.path for region in server.process.memory_maps())
    assert "pydantic_core" in libraries
    assert not [name for name in ("polars", "llvmlite", "sklearn") if name in libraries]
