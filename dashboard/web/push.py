"""The page for one device's alerts, and the routes of Web Push. A demo has only the page."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from dashboard.push.pusher import Contact, Pusher, PushStatus, UnknownService
from dashboard.push.sending import Subscription
from dashboard.web.render import render
from dashboard.web.visit import COOKIE, Manager, Refusal, Staff, Visit

page_router = APIRouter(include_in_schema=False)
router = APIRouter(prefix="/api/push", tags=["push"])


class PushChange(BaseModel):
    enabled: bool
    contact: Contact | None = None  # An e-mail address, needed to switch it on the first time.


class Endpoint(BaseModel):
    endpoint: str


def _pusher(visit: Visit) -> Pusher:
    assert visit.site.pusher
    return visit.site.pusher


@page_router.get("/settings/device")
def device_page(visit: Staff) -> HTMLResponse:
    return render(visit, "settings/device", push=visit.site.pusher and visit.site.pusher.status())


@router.get("")
def get_push(visit: Staff) -> PushStatus:
    return _pusher(visit).status()


@router.patch("")
def switch_push(visit: Manager, change: PushChange) -> PushStatus:
    contact = change.contact or _pusher(visit).status().contact
    if change.enabled and not contact:
        raise Refusal(400, "push-contact", field="contact")
    _pusher(visit).switch(change.enabled, contact)
    visit.log("push-on" if change.enabled else "push-off")
    return _pusher(visit).status()


@router.put("/phones", status_code=204)
def add_phone(visit: Staff, subscription: Subscription) -> None:
    """It is told of alerts for as long as this sign-in lasts, in this request's language."""
    if not _pusher(visit).status().enabled:
        raise Refusal(409, "push-off")
    token = visit.request.cookies[COOKIE]
    try:
        _pusher(visit).subscribe(subscription, visit.account, token, visit.say.language)
    except UnknownService as error:
        raise Refusal(400, "push-service") from error


@router.delete("/phones", status_code=204)
def remove_phone(visit: Staff, given: Endpoint) -> None:
    _pusher(visit).unsubscribe(given.endpoint)


@router.post("/test", status_code=204)
def send_test(visit: Staff, given: Endpoint) -> None:
    if not _pusher(visit).try_out(given.endpoint, visit.account):
        raise Refusal(502, "push-failed")
