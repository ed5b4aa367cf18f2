"""The one check of Host, Origin and token. It wraps the whole app, sockets included."""

import hmac
import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from somscope_app.config import Config, variable

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}
_SIGN_IN = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<title>somscope</title><link rel="icon" href="data:,">
<main style="font: 1rem/1.5 system-ui; max-width: 32rem; margin: 20vh auto">
<h1>somscope needs its token</h1>
<p>The token is missing or wrong. Open the link that <code>somscope serve</code> printed, or run
<code>somscope token</code> on the server and paste the result here.</p>
<form action="./"><label>Token <input name="token" type="password" required autofocus></label>
<button>Open</button></form></main></html>"""
_COOKIE_SECONDS = 30 * 24 * 3600


class Guard:
    def __init__(self, app: ASGIApp, config: Config, token: str) -> None:
        self._app, self._token = app, token
        self._ticket: str | None = None
        # Cookies go to every port of a host, so this one does not hold the token, and its name
        # keeps two servers' cookies apart.
        digest = hmac.new(token.encode(), b"cookie", "sha256").hexdigest()
        self._cookie_name, self._cookie = f"somscope-{digest[:8]}", digest[8:]
        self._public = urlsplit(str(config.public_url or ""))
        self._prefix = config.prefix
        self._exposed = not _is_loopback(config.host)
        self._names = {config.host.lower(), self._public.hostname}
        if self._exposed:
            self._names.add(socket.gethostname().lower())

    def new_ticket(self) -> str:
        """A token for one sign-in. Other users can read the command line that opens a browser."""
        self._ticket = secrets.token_hex(24)
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["path"].startswith(f"{self._prefix}/"):  # A proxy need not strip it.
            scope = {**scope, "path": scope["path"].removeprefix(self._prefix)}
        answer = self._intercept(HTTPConnection(scope)) or self._app
        await answer(scope, receive, send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        """The guard's own answer, or None to let the request in."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        remedy = f"Use the link that it printed or, behind a proxy, set {variable('public_url')}."
        if not self._is_our_host(host):
            return _refuse(403, f"This server does not answer to the Host {host!r}. {remedy}")
        scheme = "https" if request.scope["scheme"] in ("https", "wss") else "http"
        public = self._public.netloc and f"{self._public.scheme}://{self._public.netloc}"
        if origin is not None and origin not in (f"{scheme}://{host}", public or None):
            return _refuse(403, f"This server does not answer the Origin {origin!r}. {remedy}")

        route = (request.scope.get("method"), request.scope["path"])
        if route == ("GET", "/") and "token" in request.query_params:
            return self._sign_in(request, secure="https" in (scheme, self._public.scheme))
        if route == ("GET", "/api/health") or self._has_token(request):
            return None
        if route in (("GET", "/"), ("GET", "/docs")):
            return HTMLResponse(_SIGN_IN, 401)
        return _refuse(
            401,
            "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, or open the link "
            "that the server printed. `somscope token` shows the token.",
        )

    def _is_our_host(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname
        except ValueError:
            return False
        if not name or "@" in host or "/" in host:
            return False
        # A foreign site can point its own name at this machine, but never an address.
        return name in self._names or _is_loopback(name) or (self._exposed and bool(_address(name)))

    def _has_token(self, request: HTTPConnection) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        cookie = request.cookies.get(self._cookie_name, "")
        is_bearer = scheme.lower() == "bearer"
        return (is_bearer and _equal(token.strip(), self._token)) or _equal(cookie, self._cookie)

    def _sign_in(self, request: HTTPConnection, secure: bool) -> Response:
        """Trade the token for a cookie, and take it out of the address bar."""
        offered = request.query_params["token"].strip()
        if self._ticket and _equal(offered, self._ticket):
            self._ticket = None
        elif not _equal(offered, self._token):
            return HTMLResponse(_SIGN_IN, 401)
        response = RedirectResponse("./", 303)
        # With no path given, the browser keeps the cookie to the prefix that it asked for.
        response.set_cookie(
            self._cookie_name,
            self._cookie,
            _COOKIE_SECONDS,
            path=None,
            secure=secure,
            httponly=True,
        )
        return response


def _refuse(status: int, detail: str) -> Response:
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": detail}, status, headers)


def _equal(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(), secret.encode())


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
