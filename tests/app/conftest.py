import pytest

from benchmarks.serving import Server, blobs_csv

PUBLIC_URL = "https://somscope.test:8443/lab/som/"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for every test that needs no other set-up. None may leave a traceback."""
    with Server(tmp_path_factory.mktemp("server") / "data", public_url=PUBLIC_URL) as server:
        server.public_url = PUBLIC_URL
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
