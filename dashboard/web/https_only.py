"""Keeps passwords and footage off plain HTTP, and helps a phone to trust the shop's certificate.

Plain HTTP reaches the dashboard only from this PC itself, or from a proxy named in the config.
"""

import logging
import secrets
from collections.abc import Sequence
from datetime import date
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import Protocol
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import StrictUndefined, Template
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from dashboard.archive import Archive
from dashboard.web.visit import COOKIE
from dashboard.web.words import Words, language_of

TRUST_PATH = "/trust"
_CERTIFICATE_PATH, _PROBE_PATH = f"{TRUST_PATH}/tenkame.crt", f"{TRUST_PATH}/probe"
_TRUST_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_PAGE = Template(
    (Path(__file__).with_name("templates") / "trust.html").read_text(encoding="utf-8"),
    autoescape=True,
    undefined=StrictUndefined,
)
_log = logging.getLogger(__name__)
_Address = IPv4Address | IPv6Address


class OwnAuthority(Protocol):
    """The certificate authority that the service has made. `address` is one of the PC's own."""

    def root_pem(self, address: _Address) -> bytes: ...

    def names(self, address: _Address, host: str) -> bool:
        """Whether a browser that asks for `host` accepts the certificate at this address."""


def base_url(scheme: str, address: _Address, port: int) -> str:
    host = f"[{address}]" if address.version == 6 else address
    return f"{scheme}://{host}:{port}"


class HttpsOnly:
    """Goes around the whole app. There is no `authority` if the shop has its own certificate."""

    def __init__(
        self, app: ASGIApp, archive: Archive, authority: OwnAuthority | None, proxies: Sequence[str]
    ) -> None:
        self._app: ASGIApp = ProxyHeadersMiddleware(app, list(proxies))  # type: ignore[arg-type,assignment]
        self._archive, self._authority = archive, authority
        self._proxies = {ip_address(proxy) for proxy in proxies}
        self._warned_of_proxy = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":  # The dashboard has no WebSockets, and refuses them itself.
            await self._app(scope, receive, send)
            return
        if scope["client"] is None or scope["server"] is None:
            return  # It has hung up already.
        request, peer = Request(scope), _address(scope["client"])
        exposed = scope["scheme"] == "http" and not (peer.is_loopback or peer in self._proxies)
        answer = self._help_to_trust(request)
        if exposed:
            answer = answer or self._redirect(request, peer)
            # The cookie has just crossed the network in the clear, so end its session. Only cookies
            # from before HTTPS lack the Secure flag.
            if token := request.cookies.get(COOKIE):
                await run_in_threadpool(self._sign_out, token)
                answer.delete_cookie(COOKIE, httponly=True)
        await (answer or self._app)(scope, receive, send)

    def _sign_out(self, token: str) -> None:
        if self._archive.accounts.signed_in(token):
            self._archive.accounts.sign_out(token)

    def _redirect(self, request: Request, peer: _Address) -> Response:
        if "x-forwarded-for" in request.headers and not self._warned_of_proxy:
            self._warned_of_proxy = True
            _log.warning("if %s is your reverse proxy, add it to server.proxies", peer)
        wanted = quote(request.scope["path"]).lstrip("/")
        if query := request.scope["query_string"]:
            wanted += f"?{quote(query, safe='%&=+')}"
        # A browser that does not trust the certificate yet would only show a warning.
        if self._authority and "text/html" in request.headers.get("accept", ""):
            target = f"{TRUST_PATH}?{urlencode({'next': f'/{wanted}'})}"
        else:
            target = f"{self._https_base(request)}/{wanted}"
        # Unlike 307, this does not let a script go on posting its password to the plain address.
        return RedirectResponse(target, 302, _TRUST_HEADERS)

    def _https_base(self, request: Request) -> str:
        """The https:// base URL, with the visitor's host name if the certificate has it."""
        address, port = _address(request.scope["server"]), request.scope["server"][1]
        if self._authority and not self._authority.names(address, request.url.hostname or ""):
            return base_url("https", address, port)
        return f"https://{request.url.netloc}"

    def _help_to_trust(self, request: Request) -> Response | None:
        if self._authority is None or request.method not in ("GET", "HEAD"):
            return None
        path = request.scope["path"]
        if path == TRUST_PATH:
            return self._page(request)
        if path == _PROBE_PATH and request.scope["scheme"] == "https":
            return Response(None, 204, _TRUST_HEADERS | {"Access-Control-Allow-Origin": "*"})
        if path == _CERTIFICATE_PATH:
            pem = self._authority.root_pem(_address(request.scope["server"]))
            saved = {"Content-Disposition": 'attachment; filename="tenkame.crt"'}
            return Response(pem, 200, _TRUST_HEADERS | saved, "application/x-x509-ca-cert")
        return None

    def _page(self, request: Request) -> Response:
        base, nonce = self._https_base(request), secrets.token_urlsafe()
        wanted = "/" + request.query_params.get("next", "").lstrip("/")
        page = _PAGE.render(
            say=Words(language_of(request)),
            nonce=nonce,
            wanted=wanted,
            dashboard=base + wanted,
            probe=base + _PROBE_PATH,
            certificate=_CERTIFICATE_PATH,
            today=date.today(),
        )
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
            "img-src data:; connect-src https:; base-uri 'none'; frame-ancestors 'none'"
        )
        return HTMLResponse(page, headers=_TRUST_HEADERS | {"Content-Security-Policy": policy})


def _address(end: tuple[str, int]) -> _Address:
    return ip_address(end[0].partition("%")[0])
