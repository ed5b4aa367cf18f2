import asyncio
import re
import socket
import stat
from contextlib import suppress

import httpx
import pytest
from fastapi import Response
from fastapi.routing import iter_route_contexts
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.serving import TOKEN, Server, wait_for
from somscope_app.api.app import Api
from somscope_app.config import Config
from somscope_app.guard import Guard

BEARER = {"authorization": f"Bearer {TOKEN}"}
STRANGERS = {
    "no token": ({}, 401),
    "wrong token": ({"authorization": f"Bearer {TOKEN[:-1]}"}, 401),
    "token under another scheme": ({"authorization": f"Basic {TOKEN}"}, 401),
    "foreign host": (BEARER | {"host": "elsewhere.test"}, 403),
    "host that starts like ours": (BEARER | {"host": "localhost.elsewhere.test"}, 403),
    "foreign origin": (BEARER | {"origin": "http://elsewhere.test"}, 403),
    "another port's origin": (BEARER | {"origin": "http://127.0.0.1:1"}, 403),
    "null origin": (BEARER | {"origin": "null"}, 403),
}


def every_route():
    """Each method and path that the app has, with None as the method of a socket."""
    found = [("GET", "/index.html"), ("GET", "/swagger/swagger-ui.css"), ("GET", "/no/such")]
    for route in iter_route_contexts(Api(Config()).routes):
        found += [(method, route.path) for method in getattr(route, "methods", None) or [None]]
    return found


@pytest.mark.parametrize("stranger", STRANGERS)
def test_no_route_lets_a_stranger_in(server, dataset, run, stranger):
    headers, status = STRANGERS[stranger]
    routes = every_route()
    assert (None, "/api/runs/{run_id}/frames") in routes
    assert ("DELETE", "/api/datasets/{dataset_id}") in routes
    with httpx.Client(base_url=server.url, headers=headers) as client:
        for method, template in routes:
            path = re.sub(r"{\w+}", dataset["id"] if "dataset" in template else run["id"], template)
            if method is None:
                assert socket_status(server, path, headers) == status, path
            else:
                open_to_all = (method, path, status) == ("GET", "/api/health", 401)
                assert client.request(method, path).status_code == (200 if open_to_all else status)


@pytest.mark.parametrize(
    ("listening", "host", "status"),
    [
        ("127.0.0.1", "[::1]:8000", 200),
        ("127.0.0.1", "192.0.2.7:8000", 403),
        ("127.0.0.1", "elsewhere.test@localhost", 403),
        ("127.0.0.1", "[", 403),
        ("0.0.0.0", "192.0.2.7:8000", 200),
        ("0.0.0.0", "elsewhere.test:8000", 403),
        ("box.test", "BOX.test", 200),
    ],
)
def test_the_hosts_that_are_let_in_follow_from_where_the_server_listens(listening, host, status):
    guard, sent = Guard(Response(), Config(host=listening), TOKEN), []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "scheme": "http", "method": "GET", "path": "/api/health"}
    asyncio.run(guard(scope | {"headers": [(b"host", host.encode())]}, None, send))
    assert sent[0]["status"] == status


def socket_status(server, path, headers):
    headers = dict(headers)
    host = headers.pop("host", f"127.0.0.1:{server.port}")
    # The name goes only into the Host header: the connection is to the test's own server.
    with socket.create_connection(("127.0.0.1", server.port)) as own:
        try:
            with connect(
                f"ws://{host}{path}", sock=own, additional_headers=headers, close_timeout=0
            ):
                return 101
        except InvalidStatus as refusal:
            return refusal.response.status_code


def test_the_token_is_traded_for_a_cookie_and_leaves_no_trace(server, run):
    assert "set-cookie" not in httpx.get(f"{server.url}/?token=wrong").headers
    response = httpx.get(f"{server.url}/?token={TOKEN}")
    assert (response.status_code, response.headers["location"]) == (303, "./")
    cookie, *attributes = response.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(attributes)
    assert TOKEN not in cookie
    browser = {"cookie": cookie, "origin": server.url}
    assert httpx.get(f"{server.url}/api/runs", headers=browser).status_code == 200
    assert socket_status(server, f"/api/runs/{run['id']}/frames", browser) == 101
    assert httpx.get(f"{server.url}/api/runs", headers={"cookie": cookie[:-1]}).status_code == 401
    assert socket_status(server, f"/api/runs/{run['id']}/frames?token={TOKEN}", {}) == 401
    assert TOKEN not in server.log.read_text()


@pytest.mark.parametrize("headers", [BEARER, {}])
@pytest.mark.parametrize("path", ["/", "/docs", "/index.html", "/api/runs", "/no/such"])
def test_every_response_has_the_security_policy(server, path, headers):
    policy = httpx.get(server.url + path, headers=headers).headers["content-security-policy"]
    assert policy.startswith("default-src 'self';")
    assert "frame-ancestors 'none'" in policy
    assert not re.search(r"script-src|unsafe-eval|http|\*", policy)


def test_the_data_folder_is_private(server, run):
    for path in [server.folder, *server.folder.rglob("*")]:
        with suppress(FileNotFoundError):  # An earlier test's draft may be on its way out.
            assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path


def test_a_default_server_prints_its_link_and_opens_the_file_with_a_ticket(
    tmp_path, table, monkeypatch
):
    (tmp_path / "t.csv").write_bytes(table)
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    (tmp_path / "data").mkdir(mode=0o755)
    with Server(tmp_path / "data", str(tmp_path / "t.csv"), token="") as server:
        token = (server.folder / "token").read_text()
        assert stat.S_IMODE((server.folder / "token").stat().st_mode) == 0o600
        assert stat.S_IMODE(server.folder.stat().st_mode) == 0o700
        assert {one.laddr.ip for one in server.process.net_connections()} == {"127.0.0.1"}
        with httpx.Client() as person:
            assert person.get(server.link).status_code == 303
            (dataset,) = person.get(f"{server.url}/api/datasets").json()
        assert server.link == f"{server.url}/?token={token}#/dataset/{dataset['id']}"
        link = wait_for(lambda: opened.exists() and opened.read_text().strip())
        assert token not in link
        assert [httpx.get(link).status_code for _ in range(2)] == [303, 401]
