"""Turns an error into an answer in the visitor's language: JSON for the API, or else a page."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from dashboard.errors import DashboardError
from dashboard.web.render import render
from dashboard.web.visit import Refusal, Visit
from dashboard.web.words import PHRASES, Words
from referee import CodedError, coded_cause

_NOT_PAGES = ("/api/", "/clips/", "/media/", "/sheets/", "/static/", "/metrics")


def is_page(request: Request) -> bool:
    return request.method == "GET" and not request.scope["path"].startswith(_NOT_PAGES)


def refuse(request: Request, raised: Exception) -> Response:
    visit, error = Visit(request), _coded(raised)
    status = error.status if isinstance(error, DashboardError) else 400
    detail = visit.say.explain(error)
    if isinstance(raised, RequestValidationError):
        detail = _wanted(raised.errors()[0], visit.say) or detail
    if is_page(request) and hasattr(request.state, "account"):
        return render(visit, "refused", status_code=status, detail=detail)
    body = {"detail": detail, "code": error.code, "values": error.values, "field": error.field}
    return JSONResponse(body, status)


def _coded(error: Exception) -> CodedError:
    """Gives a code to the errors that libraries raise."""
    match error:
        case RequestValidationError():
            field = [part for part in error.errors()[0]["loc"] if isinstance(part, str)][-1]
            return Refusal(422, "invalid", field, field=field)
        case HTTPException(status_code=404) | OverflowError():  # An id too long for SQLite.
            return Refusal(404, "not-found")
        case HTTPException(status_code=413):
            return Refusal(413, "too-large")
        case HTTPException():
            return Refusal(error.status_code, "bad-request")
        case ClientDisconnect():
            return Refusal(400, "bad-request")
        case sqlite3.DatabaseError() | OSError():
            return Refusal(503, "storage", error)
    return coded_cause(error)


def _wanted(problem: Mapping[str, Any], say: Words) -> str | None:
    """What to type instead, for the kinds of pydantic error that a form can cause."""
    kind = problem["type"]
    if problem.get("input") in ("", None) and kind != "extra_forbidden":
        kind = "missing"
    elif kind in ("int_type", "int_from_float"):
        kind = "int_parsing"
    key = f"invalid.{kind}"
    return say(key, *problem.get("ctx", {}).values()) if key in PHRASES else None


def explain_failures(app: FastAPI) -> None:
    for kind in (
        *(CodedError, RequestValidationError, HTTPException, ClientDisconnect),
        *(OverflowError, sqlite3.DatabaseError, OSError),
    ):
        app.add_exception_handler(kind, refuse)
