"""Signing in, accounts, the playing mark and the access log."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from dashboard.archive.access_log import Access
from dashboard.archive.accounts import LONGEST_PASSWORD, SESSION_S, Account, Role
from dashboard.errors import ArchiveError
from dashboard.shop import Name
from dashboard.web.setting_changes import describe_changes
from dashboard.web.visit import COOKIE, Manager, Refusal, Staff, Visit

router = APIRouter(prefix="/api", tags=["accounts"])
_Password = Annotated[str, Field(max_length=LONGEST_PASSWORD)]


class Credentials(BaseModel):
    name: Name
    password: _Password


class Claim(Credentials):
    code: Name


class NewAccount(Credentials):
    role: Role = "staff"


class AccountChange(BaseModel):
    role: Role | None = None
    password: _Password | None = None


class PasswordChange(BaseModel):
    old: _Password
    new: _Password


class Playing(BaseModel):
    table: Name | None


def _is_encrypted(visit: Visit) -> bool:
    """Behind a reverse proxy, only the headers show that the browser used HTTPS."""
    request = visit.request
    schemes = (
        request.url.scheme,
        request.headers.get("origin", "").partition(":")[0],
        request.headers.get("x-forwarded-proto"),
    )
    return "https" in schemes


def _sign_in(visit: Visit, response: Response, account: Account, action: str) -> Account:
    token = visit.archive.accounts.sign_in(account)
    response.set_cookie(COOKIE, token, SESSION_S, secure=_is_encrypted(visit), httponly=True)
    visit.request.state.account = account
    visit.log(action)
    return account


@router.post("/claim")
def claim_first_account(visit: Staff, response: Response, given: Claim) -> Account:
    """Make the first manager, with the code that `tenkame serve` printed, and sign in."""
    visit.use_a_try()
    account = visit.archive.accounts.claim(given.code, given.name, given.password)
    return _sign_in(visit, response, account, "claim")


@router.post("/session")
def sign_in(visit: Staff, response: Response, given: Credentials) -> Account:
    """Sign in.

    The cookie lasts 30 days. Ten failures in five minutes stop an address for a while.
    """
    return _sign_in(visit, response, visit.check_password(given.name, given.password), "sign-in")


@router.get("/session")
def who_am_i(visit: Staff) -> Account:
    return visit.account


@router.delete("/session", status_code=204)
def sign_out(visit: Staff, response: Response) -> None:
    visit.archive.accounts.sign_out(visit.request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE, secure=_is_encrypted(visit), httponly=True)
    visit.log("sign-out")


@router.put("/session/password")
def change_own_password(visit: Staff, response: Response, given: PasswordChange) -> Account:
    """Change your own password. Other devices are signed out."""
    try:
        account = visit.check_password(visit.account.name, given.old)
    except Refusal as refusal:
        if refusal.code != "wrong-password":
            raise
        # A 401 would send the page to the sign-in form.
        raise Refusal(400, "wrong-old-password", field="old") from refusal
    try:
        visit.archive.accounts.change(account.id, password=given.new)
    except ArchiveError as error:
        error.field = "new"
        raise
    return _sign_in(visit, response, account, "password")


@router.put("/session/playing")
def mark_playing(visit: Staff, given: Playing) -> Account:
    """Mark yourself as playing at a table, which hides that table from you.

    Removing the mark in mid-hand is logged, and shown on the floor.
    """
    account, left = visit.account, visit.account.playing_at
    if given.table == left:
        return account
    if given.table is not None:
        visit.table(given.table)
    if left is not None:
        secret = [hand for hand, at in visit.archive.tallies.secret_hands().items() if at == left]
        visit.log("left-in-mid-hand" if secret else "left", left, max(secret, default=""))
    if given.table is not None:
        visit.log("playing", given.table)
    visit.archive.accounts.seat(account.id, given.table)
    account.playing_at = given.table  # The demo's account lives only in memory.
    return account


@router.get("/accounts")
def list_accounts(visit: Manager) -> list[Account]:
    return visit.archive.accounts.all()


@router.post("/accounts", status_code=201)
def add_account(visit: Manager, given: NewAccount) -> Account:
    account = visit.archive.accounts.add(given.name, given.password, given.role)
    visit.log("add-account", subject=account.name)
    return account


@router.patch("/accounts/{account}")
def change_account(visit: Manager, account: int, given: AccountChange) -> Account:
    before = next((each for each in visit.archive.accounts.all() if each.id == account), None)
    changed = visit.archive.accounts.change(account, role=given.role, password=given.password)
    told = [
        changed.name,
        describe_changes(visit.say, "account", before or changed, changed, ["role"]),
        visit.say("field.new-password") if given.password else "",
    ]
    visit.log("change-account", subject="; ".join(filter(None, told)))
    return changed


@router.delete("/accounts/{account}", status_code=204)
def remove_account(visit: Manager, account: int) -> None:
    visit.log("remove-account", subject=visit.archive.accounts.remove(account).name)


@router.get("/accesses")
def list_accesses(
    visit: Manager, before: int | None = None, limit: Annotated[int, Query(ge=1, le=500)] = 100
) -> list[Access]:
    """The access log, newest first."""
    return visit.archive.accesses.page(before, visit.hidden_tables, limit)
