"""Turns what goes wrong into an answer in the visitor's language."""

import re
import sqlite3
from collections.abc import Mapping
from typing import Any, NamedTuple

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from dashboard.archive.errors import ArchiveError, Conflict, NotFound
from dashboard.shop import ShopError
from dashboard.web.render import render
from dashboard.web.visit import Refusal, Visit
from dashboard.web.words import PHRASES, Words, problem_code
from referee import RecordError, RuleBookError

_NOT_PAGES = ("/api/", "/clips/", "/media/", "/sheets/", "/static/", "/metrics")
_BY_STATUS = {404: "not-found", 413: "too-large"}
_BY_KIND: dict[type, int] = {NotFound: 404, Conflict: 409}
# The service names the config's key first, as in "tables.1.link.port: ...".
_SETTING = re.compile(r"(?:tables\.[\w-]+\.|keep\.)?([a-z.-]+): ")


def is_page(request: Request) -> bool:
    return request.method == "GET" and not request.scope["path"].startswith(_NOT_PAGES)


class _Refused(NamedTuple):
    status: int
    code: str  # The same in any language.
    detail: str
    field: str | None = None  # The one that was wrong, if it was one.


def refuse(request: Request, error: Exception) -> Response:
    visit = Visit(request)
    status, code, detail, field = _explained(error, visit.say)
    if is_page(request) and hasattr(request.state, "account"):
        return render(visit, "refused", status_code=status, detail=detail)
    return JSONResponse({"detail": detail, "code": code, "field": field}, status)


def _explained(error: Exception, say: Words) -> _Refused:
    def worded(status: int, code: str, *values: object) -> _Refused:
        return _Refused(status, code, say(f"error.{code}", *values))

    match error:
        case Refusal():
            return worded(error.status, error.key, *error.values)._replace(field=error.field)
        case RequestValidationError():
            return _invalid(error.errors()[0], say)
        case HTTPException():
            return worded(error.status_code, _BY_STATUS.get(error.status_code, "bad-request"))
        case OverflowError():  # An id too long for SQLite.
            return worded(404, "not-found")
        case ClientDisconnect():
            return worded(400, "bad-request")
        case sqlite3.DatabaseError() | OSError():
            return worded(503, "storage", error)
    said = str(error)
    setting = _SETTING.match(said) if isinstance(error, ShopError) else None
    field = re.sub("[.-]", "_", setting[1]) if setting else None
    return _Refused(_BY_KIND.get(type(error), 400), problem_code(said), say.problem(said), field)


def _invalid(problem: Mapping[str, Any], say: Words) -> _Refused:
    field = [part for part in problem["loc"] if isinstance(part, str)][-1]
    kind = problem["type"]
    if problem.get("input") in ("", None) and kind != "extra_forbidden":
        kind = "missing"
    kind = "int_parsing" if kind in ("int_type", "int_from_float") else kind
    if f"invalid.{kind}" not in PHRASES:
        return _Refused(422, "invalid", say("error.invalid", field), field)
    return _Refused(422, "invalid", say(f"invalid.{kind}", *problem.get("ctx", {}).values()), field)


def explain_failures(app: FastAPI) -> None:
    for kind in (
        *(Refusal, RequestValidationError, HTTPException, ClientDisconnect, OverflowError),
        *(ArchiveError, ShopError, RuleBookError, RecordError, sqlite3.DatabaseError, OSError),
    ):
        app.add_exception_handler(kind, refuse)
