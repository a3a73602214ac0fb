"""Decides which phone is told of which alert, and keeps the list of phones."""

import hashlib
import json
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import RLock
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from dashboard.archive import Archive
from dashboard.archive.accounts import SESSION_S, Account
from dashboard.push.sending import Gone, Sender, Subscription, new_key, public_key
from dashboard.shop import Shop
from dashboard.web.words import Words
from referee import Language

_log = logging.getLogger(__name__)
_PUSHED_WITHIN_S = 600  # An older alert is not pushed.
_RESEND_AFTER_S = 15.0
_MOST_PHONES = 10  # For one account. Its oldest is dropped.
Contact = Annotated[
    str, Field(max_length=200, pattern=r"^[!-?A-~]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$")
]


class UnknownService(Exception):
    """The endpoint is not at a known push service."""


class _Phone(BaseModel):
    subscription: Subscription
    account: int
    session: str  # The sign-in token's digest. A phone gets nothing once it is signed out.
    language: Language


class _Stored(BaseModel):
    version: Literal[1] = 1
    enabled: bool = False
    contact: Contact | None = None  # Push services require an address to complain to.
    key: str = Field(default_factory=new_key)
    phones: dict[str, _Phone] = {}  # By endpoint, oldest first.


class PushStatus(BaseModel):
    enabled: bool
    contact: str | None
    public_key: str
    phones: int
    problem: str | None  # Why the latest message was not taken.


class Pusher:
    """Sends push notifications. It makes no outside connection until a manager switches it on."""

    def __init__(
        self,
        archive: Archive,
        shop: Shop,
        path: Path,
        write: Callable[[Path, str], None],
        sender: Sender | None = None,
    ) -> None:
        self._archive, self._shop, self._path, self._write = archive, shop, path, write
        self._sender, self._lock = sender or Sender(), RLock()
        self._settled: set[tuple[str, int]] = set()  # By endpoint and incident.
        self._retry_at: dict[str, float] = {}
        self._problem: str | None = None
        self._stored = _Stored()
        try:
            self._stored = _Stored.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            pass
        except ValueError:
            _log.error("%s is damaged, so push notifications are off", path)

    def status(self) -> PushStatus:
        stored = self._stored
        return PushStatus(
            enabled=stored.enabled,
            contact=stored.contact,
            public_key=public_key(stored.key),
            phones=sum(self._owner(phone) is not None for phone in stored.phones.values()),
            problem=self._problem if stored.enabled else None,
        )

    def switch(self, enabled: bool, contact: str | None) -> None:
        self._change(enabled=enabled, contact=contact)

    def subscribe(
        self, subscription: Subscription, account: Account, token: str, language: Language
    ) -> None:
        """Raises UnknownService."""
        if not self._sender.accepts(subscription):
            raise UnknownService
        session = hashlib.sha256(token.encode()).hexdigest()
        new = _Phone(
            subscription=subscription, account=account.id, session=session, language=language
        )
        with self._lock:
            if self._stored.phones.get(subscription.endpoint) == new:
                return
            phones = {at: phone for at, phone in self._stored.phones.items() if self._owner(phone)}
            phones.pop(subscription.endpoint, None)
            own = [at for at, phone in phones.items() if phone.account == account.id]
            if len(own) >= _MOST_PHONES:
                del phones[own[0]]
            self._change(phones=phones | {subscription.endpoint: new})

    def unsubscribe(self, endpoint: str) -> None:
        with self._lock:
            if endpoint in (phones := self._stored.phones):
                self._change(phones={at: phone for at, phone in phones.items() if at != endpoint})

    def try_out(self, endpoint: str, account: Account) -> bool:
        """Whether the push service took a test message for one of this account's phones."""
        phone = self._stored.phones.get(endpoint)
        is_own = phone is not None and phone.account == account.id and self._stored.enabled
        return bool(is_own and phone and self._send(phone, "push.test-message", "/"))

    def send_alerts(self) -> None:
        """Call it every second. Each phone is told once of each alert that its owner may see."""
        stored = self._stored
        if not (stored.enabled and stored.phones):
            return
        alerts, settings = (
            self._archive.tallies.alerts(time.time() - _PUSHED_WITHIN_S),
            self._shop.settings(),
        )
        fresh = {alert.id for alert in alerts}
        self._settled = {each for each in self._settled if each[1] in fresh}
        due: list[tuple[_Phone, list[int]]] = []
        for endpoint, phone in stored.phones.items():
            new = [alert for alert in alerts if (endpoint, alert.id) not in self._settled]
            if not new or time.monotonic() < self._retry_at.get(endpoint, 0):
                continue
            owner, told = self._owner(phone), []
            for alert in new:
                hushed = settings.silent or alert.rule in settings.muted
                if owner is None or hushed or alert.table == owner.playing_at:
                    self._settled.add((endpoint, alert.id))
                else:
                    told.append(alert.id)
            if told:
                due.append((phone, told))
        # Side by side, so that one slow push service does not delay the other phones.
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda each: self._tell(*each), due))

    def _tell(self, phone: _Phone, incidents: list[int]) -> None:
        endpoint = phone.subscription.endpoint
        link = f"/incidents/{incidents[0]}" if len(incidents) == 1 else "/review?certainty=sure"
        if self._send(phone, "push.message", link):
            self._settled.update((endpoint, incident) for incident in incidents)
        else:
            self._retry_at[endpoint] = time.monotonic() + _RESEND_AFTER_S

    def _send(self, phone: _Phone, phrase: str, link: str) -> bool:
        """The message names no table, player, foul or tile, since a locked screen shows it."""
        say, stored = Words(phone.language), self._stored
        message = json.dumps({"title": say("nav.brand"), "body": say(phrase), "link": link})
        assert stored.contact
        try:
            self._sender.send(
                phone.subscription, message.encode(), stored.key, stored.contact, _PUSHED_WITHIN_S
            )
        except Gone:
            self.unsubscribe(phone.subscription.endpoint)
            return False
        except OSError as error:
            if str(error) != self._problem:
                _log.warning("a push notification could not be sent: %s", error)
            self._problem = str(error)
            return False
        self._problem = None
        return True

    def _owner(self, phone: _Phone) -> Account | None:
        query = """SELECT id, name, role, playing_at FROM sessions JOIN accounts ON id = account
                   WHERE token = ? AND kept >= ?"""
        with self._archive.database.reading() as db:
            row = db.execute(
                query, [phone.session, self._archive.clock.now() - SESSION_S]
            ).fetchone()
        return Account(**dict(row)) if row else None

    def _change(self, **changes: object) -> None:
        with self._lock:
            stored = self._stored.model_copy(update=changes)
            self._write(self._path, stored.model_dump_json())
            self._stored = stored
