import re
import socket
from pathlib import Path

import pytest

from benchmarks.serving import Server, blobs_csv


@pytest.fixture(scope="session")
def public_url():
    """Where the proxy's tests put nginx. Browsers take any name under localhost for loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"https://som.localhost:{free.getsockname()[1]}/lab/som/"


@pytest.fixture(scope="session")
def snippet():
    """The first block of code in a language on a page of the docs."""

    def find(page, language):
        text = (Path(__file__).parents[2] / "docs" / page).read_text()
        return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]

    return find


@pytest.fixture(scope="session")
def server(tmp_path_factory, public_url):
    """One server for every test that needs no other set-up. None may leave a traceback."""
    with Server(tmp_path_factory.mktemp("server") / "data", public_url=public_url) as server:
        yield server
    assert "Traceback" not in server.log.read_text(), server.log.read_text()


@pytest.fixture(scope="session")
def table():
    return blobs_csv(300, 4)


@pytest.fixture(scope="session")
def dataset(server, table):
    return server.upload(table, "blobs.csv")


@pytest.fixture(scope="session")
def run(server, dataset):
    return server.train(dataset)


@pytest.fixture(scope="session")
def long_run():
    """Settings for a run that goes on until the test ends it."""
    return {"algorithm": "online", "rows": 40, "cols": 40, "epochs": 10_000}


@pytest.fixture(scope="session")
def refused():
    def check(response, status, *words):
        assert response.status_code == status, response.text
        detail = response.json()["detail"]
        for word in words:
            assert word in detail

    return check
