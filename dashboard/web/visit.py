"""One request: who makes it, in which language, and what they may see."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Request

from dashboard.archive import Archive
from dashboard.archive.accounts import Account, spelling
from dashboard.archive.types import (
    IMPORTS,
    Alert,
    IncidentFilter,
    Rules,
    StoredGame,
    StoredHand,
    StoredIncident,
)
from dashboard.errors import DashboardError, NotFound
from dashboard.shop import Shop, ShopSettings, TableStatus
from dashboard.web.secrecy import public_event, public_game, public_hand
from dashboard.web.site import Site
from dashboard.web.words import Words, language_of

COOKIE = "tenkame-session"


class Refusal(DashboardError):
    """An error raised by a route, with the HTTP status that suits it."""

    def __init__(self, status: int, code: str, *values: object, field: str | None = None) -> None:
        super().__init__(code, *values, field=field)
        self.status = status


class Visit:
    """Routes read the archive through this class, which enforces secrecy.

    It hides the concealed tiles of hands in play, and everything about a table at which the visitor
    is playing.
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.archive: Archive = self.site.archive
        self.shop: Shop = self.site.shop
        self.say = Words(language_of(request))
        self.address = request.client.host if request.client else ""

    @property
    def account(self) -> Account:
        account: Account = self.request.state.account
        return account

    @property
    def hidden_tables(self) -> list[str]:
        return [self.account.playing_at] if self.account.playing_at else []

    @cached_property
    def settings(self) -> ShopSettings:
        return self.shop.settings()

    @cached_property
    def tables(self) -> dict[str, TableStatus]:
        return {table.id: table for table in self.shop.tables()}

    def table_name(self, table: str) -> str:
        if table in self.tables:
            return self.tables[table].name
        return self.say("table.imports") if table == IMPORTS else self.say("table.removed", table)

    def seat_name(self, table: str, seat: int | None, players: Sequence[str] = ()) -> str:
        """The player's name, or else the chair's, or else its side of the picture."""
        if seat is None:
            return self.say("seat.unknown")
        chairs = self.tables[table].chairs if table in self.tables else ()
        named = (names[seat] for names in (players, chairs) if names and names[seat])
        return next(named, self.say(f"seat.{seat}"))

    def may_see(self, table: str) -> None:
        if table in self.hidden_tables:
            raise Refusal(403, "playing")

    def table(self, table: str) -> TableStatus:
        self.may_see(table)
        if table not in self.tables:
            raise NotFound("no-table")
        return self.tables[table]

    def rules(self, name: str) -> Rules:
        """A rule book by its name. A visitor can never give a path."""
        if name not in self.shop.rule_books():
            raise NotFound("no-book")
        return self.shop.rules(name)

    def hand(self, number: int) -> StoredHand:
        hand = self.archive.hands.get(number)
        self.may_see(hand.table)
        return public_hand(hand)

    def game(self, number: int) -> StoredGame:
        game = self.archive.games.get(number)
        self.may_see(game.table)
        return public_game(game)

    def latest_game(self, table: str) -> StoredGame | None:
        self.may_see(table)
        game = self.site.pulse.game(table)
        return game and public_game(game)

    def incident(self, number: int) -> StoredIncident:
        incident = self.archive.incidents.get(number)
        self.may_see(incident.table)
        return self._public([incident])[0]

    def opened_incident(self, number: int) -> StoredIncident:
        """An incident that someone has opened, whose clip is therefore cut at once."""
        incident = self.incident(number)
        if incident.clip_state in ("wanted", "masked"):
            self.shop.hurry_clip(number)
        return incident

    def incident_filter(self, **wanted: Any) -> IncidentFilter:
        """A muted foul is listed only when it is asked for by name."""
        muted = [] if wanted.get("rule") else self.settings.muted
        return IncidentFilter(**wanted, hidden_tables=self.hidden_tables, hidden_rules=muted)

    def incidents(self, **wanted: Any) -> list[StoredIncident]:
        """Newest first."""
        return self._public(self.archive.incidents.page(self.incident_filter(**wanted)))

    def undecided(self, game: StoredGame | None) -> list[Alert]:
        return self.archive.tallies.undecided(game.id, self.settings.muted) if game else []

    def _public(self, incidents: list[StoredIncident]) -> list[StoredIncident]:
        secret = self.archive.tallies.secret_hands()
        return [
            each.model_copy(update={"evidence": [public_event(e) for e in each.evidence]})
            if each.hand_id in secret
            else each
            for each in incidents
        ]

    def log(self, action: str, table: str | None = None, subject: object = "") -> None:
        self.archive.accesses.add(self.account.name, self.address, action, table, str(subject))

    def log_view(self, action: str, table: str | None = None, subject: object = "") -> None:
        """Log a viewing once, though a video or a live picture takes many requests."""
        if self.site.views.take((self.account.id, action, table, subject)):
            self.log(action, table, subject)

    def use_a_try(self) -> None:
        if not self.site.tries_by_address.take(self.address):
            raise Refusal(429, "too-many-tries")

    def check_password(self, name: str, password: str) -> Account:
        """Check a password, with rate limiting.

        The attempt is counted first and refunded on success, so that parallel guesses all count.
        """
        self.use_a_try()
        if not self.site.tries_by_name.take(spelling(name)):
            raise Refusal(429, "too-many-tries")
        if account := self.archive.accounts.verified(name, password):
            self.site.tries_by_address.give_back(self.address)
            self.site.tries_by_name.give_back(spelling(name))
            return account
        # Never log an unknown name, since it may be a password typed into the wrong box.
        known = self.archive.accounts.named(name)
        self.archive.accesses.add(known.name if known else "?", self.address, "wrong-password")
        raise Refusal(401, "wrong-password")


async def _anyone(request: Request) -> Visit:
    return Visit(request)


async def _manager(request: Request) -> Visit:
    visit = Visit(request)
    if visit.account.role != "manager":
        raise Refusal(403, "managers-only")
    return visit


# The gate has already turned away those who are not signed in, but for its few open routes.
Staff = Annotated[Visit, Depends(_anyone)]
Manager = Annotated[Visit, Depends(_manager)]
