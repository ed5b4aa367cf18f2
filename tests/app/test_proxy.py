"""The nginx set-up of docs/deploy.md, with TLS and a path prefix, around the real server."""

import os
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.driving import chromium, new_page, train, visit
from benchmarks.serving import TOKEN, wait_for


@pytest.fixture(scope="module")
def proxy(server, public_url, snippet, tmp_path_factory):
    """The folder of a running nginx."""
    folder, port = tmp_path_factory.mktemp("nginx"), urlsplit(public_url).port
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
        "-subj /CN=som.localhost -keyout somscope.key -out somscope.crt"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    site = snippet("deploy.md", "nginx").replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace("http://127.0.0.1:8000", server.url)
    site = site.replace("/etc/ssl", str(folder)).replace("/var/log/nginx", str(folder))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {temporary}\n{site} }}"
    )
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    assert nginx, "nginx is missing. Run `make tools`."

    def listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for(listening)
            yield folder
        finally:
            process.terminate()


def test_the_guard_holds_behind_the_proxy(proxy, public_url, table):
    own = {"host": urlsplit(public_url).netloc, "authorization": f"Bearer {TOKEN}"}
    url = public_url.replace("som.localhost", "127.0.0.1")
    with httpx.Client(base_url=url, headers=own, verify=False) as client:
        assert client.post("api/datasets", files={"file": table * 200}).status_code == 201
        assert client.get("api/runs", headers={"authorization": ""}).status_code == 401
        assert client.get("api/runs", headers={"host": "elsewhere.test"}).status_code == 403
        assert client.get("api/runs", headers={"origin": "https://other.test"}).status_code == 403


def test_a_proxy_may_also_keep_the_prefix_and_replace_the_host(server, public_url):
    headers = server.headers | {"origin": public_url.removesuffix("/lab/som/")}
    assert httpx.get(f"{server.url}/lab/som/api/runs", headers=headers).status_code == 200
    assert httpx.get(f"{server.url}/lab/som/api/runs").status_code == 401


def test_a_browser_trains_and_reads_the_docs_under_the_prefix(proxy, public_url, dataset):
    with chromium() as browser:
        page = new_page(browser, ignore_https_errors=True)
        page.set_default_timeout(120_000)
        errors, requests = [], []
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))

        visit(page, public_url.rstrip("/"), f"dataset/{dataset['id']}")
        assert page.url == f"{public_url}#/dataset/{dataset['id']}"
        (cookie,) = page.context.cookies()
        assert (cookie["path"], cookie["secure"], cookie["httpOnly"]) == ("/lab/som", True, True)
        frames = []
        page.on("websocket", lambda opened: opened.on("framereceived", frames.append))
        with page.expect_response("**/api/runs/*/summary*") as summary:
            train(page)
        assert summary.value.ok
        # The summary can overtake the socket. Playwright delivers frames only while it is called.
        wait_for(lambda: page.wait_for_timeout(20) or '"type":"status"' in "".join(frames[-1:]))
        assert '"final":true' in frames[-2]

        page.goto(f"{public_url}docs")
        page.get_by_text("/api/health").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"ready": true')
    assert not errors
    assert not [url for url in requests if not url.startswith((public_url, "data:", "blob:"))]
    assert "/lab/som/ 303" in (log := (proxy / "somscope.log").read_text())
    assert TOKEN not in log
