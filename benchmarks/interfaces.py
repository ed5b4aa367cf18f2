"""The same work through Python, REST and the command: python -m benchmarks.interfaces [ROWS]"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import somscope
from benchmarks.serving import Server, blobs_csv
from benchmarks.timing import print_table, side_by_side


def medians(tasks: dict[str, Callable[[], object]]) -> dict[str, float]:
    return dict(zip(tasks, side_by_side(*tasks.values()), strict=True))


def command(*arguments: str | Path) -> None:
    line = [sys.executable, "-m", "somscope_app", *arguments]
    subprocess.run(line, check=True, capture_output=True)


def main(rows: int = 1_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server:
        large, small = Path(folder) / "large.csv", Path(folder) / "small.csv"
        large.write_bytes(blobs_csv(rows, 20))
        small.write_bytes(blobs_csv(10_000, 20))
        somscope.train(small)
        server.wait_until_warm()
        runs = []

        def over_rest() -> None:
            with large.open("rb") as file:
                runs.append(server.train(server.upload(file)))
            assert runs[-1]["status"] == "done"

        whole = medians(
            {
                "`somscope.train`": lambda: somscope.train(large),
                "REST, from upload to finished map": over_rest,
                "the command, with start-up and summary": lambda: command(
                    "train", large, "-o", Path(folder) / "map.npz"
                ),
            }
        )
        dataset, path = server.upload(small.read_bytes()), f"/runs/{runs[-1]['id']}"

        def first_frame() -> None:
            with server.socket(server.start_run(dataset)) as socket:
                socket.recv()
                socket.close_timeout = 0

        nodes = {"nodes": list(range(500))}
        quick = medians(
            {
                "`somscope --help`": lambda: command("--help"),
                "a selection's profile": lambda: server.call(
                    "POST", f"{path}/selection", json=nodes
                ),
                "a sorted page of its rows": lambda: server.call(
                    "POST", f"{path}/page", json=nodes | {"sort": "x0"}
                ),
                "another number of clusters": lambda: server.call("GET", f"{path}/clusters?k=7"),
            }
        ) | medians({"the first frame of 10,000 rows": first_frame})

    python = whole["`somscope.train`"]
    print_table(
        [f"a {rows:,}×20 CSV", "seconds", "against Python"],
        [(name, seconds, seconds / python) for name, seconds in whole.items()],
    )
    print_table(["waiting for", "seconds"], quick.items())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
