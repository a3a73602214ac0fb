"""The staff dashboard: its API under /api, its media and its pages."""

from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.staticfiles import StaticFiles

from dashboard.archive import Archive
from dashboard.backups import Backups
from dashboard.push.pusher import Pusher
from dashboard.shop import Shop
from dashboard.web import api, manual, pages, push
from dashboard.web.backups import router as backup_routes
from dashboard.web.error_responses import explain_failures
from dashboard.web.gate import Gate
from dashboard.web.site import Site

_ABOUT = """\
Sign in with `POST /api/session` and keep its cookie. A request that changes anything must carry
the header `X-Tenkame: 1`. An error is `{"detail": ...}`, in the language of `Accept-Language`.
Times called `at` are Unix times; those called `t` are seconds on a table's own clock.
"""


def staff_app(
    archive: Archive,
    shop: Shop,
    *,
    demo: bool = False,
    addresses: Callable[[], list[str]] = list,
    fingerprints: Callable[[], dict[str, str]] = dict,
    backups: Backups | None = None,
    pusher: Pusher | None = None,
) -> FastAPI:
    """A demo has no sign-in. `addresses` and `fingerprints` are explained in `Site`."""
    app = FastAPI(
        title="Tenkame",
        version="1",
        description=_ABOUT,
        openapi_url="/api/openapi.json",
        docs_url=None,  # The generated pages load their scripts from the internet.
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.site = site = Site(archive, shop, demo, addresses, fingerprints, backups, pusher)
    for router in (*api.ROUTERS, *pages.ROUTERS):
        app.include_router(router)
    if backups:
        app.include_router(backup_routes)
    app.include_router(push.page_router)
    if pusher:
        app.include_router(push.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.mount("/help/images", StaticFiles(directory=manual.IMAGES))
    explain_failures(app)
    app.add_middleware(Gate, site=site)
    if demo:
        # Otherwise a web page could reach it by pointing a name of its own at 127.0.0.1.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return app


def setup_code(archive: Archive) -> str | None:
    """What the first-run page asks for, while there is no account."""
    return archive.accounts.setup_code()
