"""Signing in, and the pages that set the shop up."""

import re
from itertools import count

import segno
from fastapi import APIRouter
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from dashboard.errors import NotFound
from dashboard.web.importer import LONGEST_PHOTO_BYTES
from dashboard.web.render import render
from dashboard.web.visit import Manager, Staff

router = APIRouter(include_in_schema=False)
_LOG_LINES = 100
_THIS_PC_ONLY = re.compile(r"//(127\.|localhost:|\[::1])")
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")  # Browsers read // and /\ as another host.


@router.get("/sign-in")
def sign_in_page(visit: Staff, next: str = "/") -> Response:
    if visit.site.demo:
        return RedirectResponse("/", 303)
    first_run = not visit.archive.accounts.all()
    then = next if _OWN_PAGE.fullmatch(next) else "/"
    return render(visit, "sign-in", first_run=first_run, then=then)


@router.get("/settings")
def settings_page(visit: Staff) -> HTMLResponse:
    return render(visit, "settings/menu")


@router.get("/sheets/password")
def password_sheet(visit: Staff) -> HTMLResponse:
    return render(visit, "sheets/password")


@router.get("/connect")
def connect_page(visit: Staff) -> HTMLResponse:
    codes = {
        address: segno.make_qr(address).svg_data_uri(scale=8, light="#fff")
        for address in visit.site.addresses()
        if not _THIS_PC_ONLY.search(address)
    }
    return render(visit, "settings/connect", codes=codes)


@router.get("/notice")
def notice_page(visit: Staff) -> HTMLResponse:
    return render(visit, "settings/notice")


@router.get("/settings/shop")
def shop_page(visit: Manager) -> HTMLResponse:
    return render(visit, "settings/shop")


@router.get("/settings/tables/new")
def new_table_page(visit: Manager) -> HTMLResponse:
    taken = {table.name for table in visit.tables.values()}
    names = (visit.say("setup.default-name", number) for number in count(1))
    name = next(name for name in names if name not in taken)
    return render(visit, "settings/new-table", name=name, cameras=visit.shop.cameras())


@router.get("/settings/tables/{table}")
def table_setup_page(visit: Manager, table: str) -> HTMLResponse:
    if (status := visit.table(table)).box:
        return render(visit, "settings/box-table", status=status, checks=visit.shop.checks(table))
    return render(
        visit,
        "settings/table",
        status=status,
        settings=visit.shop.table_settings(table),
        cameras=visit.shop.cameras(),
        ports=visit.shop.ports(),
        layouts=visit.shop.tile_layouts(),
        photo_bytes=LONGEST_PHOTO_BYTES,
    )


@router.get("/sheets/tables/{table}/health/now")
def table_health(visit: Manager, table: str) -> HTMLResponse:
    """The parts of the set-up page that keep changing."""
    status = visit.table(table)
    return render(visit, "settings/health", status=status, checks=visit.shop.checks(table))


@router.get("/settings/accounts")
def accounts_page(visit: Manager) -> HTMLResponse:
    return render(visit, "settings/accounts", accounts=visit.archive.accounts.all())


@router.get("/sheets/accounts/{account}")
def account_sheet(visit: Manager, account: int) -> HTMLResponse:
    for each in visit.archive.accounts.all():
        if each.id == account:
            return render(visit, "sheets/account", account=each)
    raise NotFound("no-account")


@router.get("/settings/log")
def log_page(visit: Manager, before: int | None = None) -> HTMLResponse:
    lines = visit.archive.accesses.page(before, visit.hidden_tables, _LOG_LINES + 1)
    older = lines[-2].id if len(lines) > _LOG_LINES else None
    return render(visit, "settings/log", lines=lines[:_LOG_LINES], older=older, before=before)
