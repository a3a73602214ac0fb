"""Turns what goes wrong into an answer in the visitor's language."""

import sqlite3

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from dashboard.archive.errors import ArchiveError, Conflict, NotFound
from dashboard.shop import ShopError
from dashboard.web.render import render
from dashboard.web.visit import Refusal, Visit
from referee import RecordError, RuleBookError

_NOT_PAGES = ("/api/", "/clips/", "/media/", "/sheets/", "/static/", "/metrics")
_BY_STATUS = {404: "not-found", 413: "too-large"}
_BY_KIND: dict[type, int] = {NotFound: 404, Conflict: 409}


def is_page(request: Request) -> bool:
    return request.method == "GET" and not request.scope["path"].startswith(_NOT_PAGES)


def refuse(request: Request, error: Exception) -> Response:
    visit = Visit(request)
    say = visit.say
    match error:
        case Refusal():
            status, detail = error.status, say(f"error.{error.key}", *error.values)
        case RequestValidationError():
            where = [part for part in error.errors()[0]["loc"] if isinstance(part, str)]
            status, detail = 422, say("error.invalid", where[-1])
        case HTTPException():
            status = error.status_code
            detail = say(f"error.{_BY_STATUS.get(status, 'bad-request')}")
        case OverflowError():  # An id too long for SQLite.
            status, detail = 404, say("error.not-found")
        case ClientDisconnect():
            status, detail = 400, say("error.bad-request")
        case sqlite3.DatabaseError() | OSError():
            status, detail = 503, say("error.storage", error)
        case _:
            status = _BY_KIND.get(type(error), 400)
            detail = say.problem(str(error))
    if is_page(request) and hasattr(request.state, "account"):
        return render(visit, "refused", status_code=status, detail=detail)
    return JSONResponse({"detail": detail}, status)


def explain_failures(app: FastAPI) -> None:
    for kind in (
        *(Refusal, RequestValidationError, HTTPException, ClientDisconnect, OverflowError),
        *(ArchiveError, ShopError, RuleBookError, RecordError, sqlite3.DatabaseError, OSError),
    ):
        app.add_exception_handler(kind, refuse)
