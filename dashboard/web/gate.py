"""Checks each request before its body is read. Every route needs a sign-in unless listed here."""

from urllib.parse import quote

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPBasic
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dashboard.web.error_responses import is_page, refuse
from dashboard.web.importer import LONGEST_PHOTO_BYTES, LONGEST_VIDEO_BYTES
from dashboard.web.site import Site
from dashboard.web.visit import COOKIE, Refusal, Visit
from dashboard.web.words import LANGUAGES

_OPEN = {("GET", "/healthz"), ("GET", "/sign-in"), ("POST", "/api/session"), ("POST", "/api/claim")}
_BODY_BYTES = 400_000  # The longest rule book, all in Japanese.
_UPLOAD_BYTES = {"/api/imports": LONGEST_VIDEO_BYTES, "/api/tile-sets": LONGEST_PHOTO_BYTES}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_YEAR_S = 365 * 24 * 3600


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
            return
        request, path = Request(scope), scope["path"]
        static = path.startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # No footage may stay on a phone.
                headers.update(_HEADERS | {"Cache-Control": "no-cache" if static else "no-store"})
                if path == "/static/service-worker.js":
                    headers["Service-Worker-Allowed"] = "/"
                if (language := request.query_params.get("lang")) in LANGUAGES:
                    cookie = f"lang={language}; Max-Age={_YEAR_S}; Path=/; SameSite=Lax"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        answer: ASGIApp = RequestBodyLimitMiddleware(
            self._app, _UPLOAD_BYTES.get(path, _BODY_BYTES)
        )
        try:
            _check_origin(request)
            if not static and (request.method, path) not in _OPEN:
                answer = await self._challenge(request) or answer
        except Refusal as refusal:
            answer = refuse(request, refusal)
        if path == "/metrics" and isinstance(answer, Response) and answer.status_code == 401:
            answer.headers["WWW-Authenticate"] = 'Basic realm="Tenkame", charset="UTF-8"'
        await answer(scope, receive, send_with_headers)

    async def _challenge(self, request: Request) -> Response | None:
        """Attach the signed-in account to the request, or return a redirect to the sign-in page."""
        site, token = self._site, request.cookies.get(COOKIE)
        account = site.demo
        if account is None and token:
            account = await run_in_threadpool(site.archive.accounts.signed_in, token)
        if account is None and request.scope["path"] == "/metrics":
            try:
                given = await HTTPBasic()(request)
            except HTTPException as error:
                raise Refusal(401, "signed-out") from error
            assert given is not None
            check = Visit(request).check_password
            account = await run_in_threadpool(check, given.username, given.password)
        if account:
            request.state.account = account
            return None
        if not is_page(request):
            raise Refusal(401, "signed-out")
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(f"/sign-in?next={quote(wanted)}", 303)


def _check_origin(request: Request) -> None:
    """Block cross-site requests.

    Another site's page can add our header only after a CORS preflight, which we never grant.
    """
    if request.method in ("GET", "HEAD"):
        return
    origin = request.headers.get("origin")
    foreign = origin is not None and origin.partition("://")[2] != request.headers.get("host")
    if foreign or request.headers.get("x-tenkame") != "1":
        raise Refusal(403, "cross-site")
