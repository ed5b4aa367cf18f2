import pytest
from playwright.sync_api import expect

from benchmarks.driving import chromium, new_page, visit
from benchmarks.serving import Server, blobs_csv
from tests.browser.user import User

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("browser") / "data") as server:
        server.wait_until_ready()
        yield server


# Playwright holds the thread's event loop while it runs, so it must not outlive these tests.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def user(browser, server):
    """Someone at the narrowest window. Console errors and requests to other hosts fail the test."""
    page = new_page(browser, 1024, 768)
    page.set_default_timeout(PATIENCE_MS)
    user, errors, requests = User(page, server), [], []
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    visit(page, server.url)
    yield user
    page.close()
    assert [error for error in errors if not any(ok in error for ok in user.refusals)] == []
    own = (f"{server.url}/", "data:", "blob:", "file:")
    assert [url for url in requests if not url.startswith(own)] == []


@pytest.fixture(scope="session")
def table():
    """Three groups, and one row that is far off in x2."""
    content = blobs_csv(200, 4)
    cells = content.splitlines()[1].split(b",")
    return content + b",".join([b"spike", *cells[1:3], b"40", *cells[4:]]) + b"\n"


@pytest.fixture(scope="session")
def dataset(server, table):
    return server.upload(table, "blobs.csv")


@pytest.fixture
def run(server, dataset, user):
    """A finished map that is not square, open in the user's page."""
    run = server.train(dataset, rows=6, cols=9)
    user.explore(run)
    return run
