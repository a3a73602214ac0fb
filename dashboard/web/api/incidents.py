"""Listing incidents, deciding on them, and entering them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, FiniteFloat

from dashboard.archive.types import Decision, Seat, Status, StoredIncident
from dashboard.shop import Name
from dashboard.web.visit import Staff

router = APIRouter(prefix="/api", tags=["incidents"])


class Incident(StoredIncident):
    clip: str | None  # None if there is no footage. It answers once `clip_state` is past `wanted`.

    @classmethod
    def of(cls, stored: StoredIncident) -> "Incident":
        gone = stored.clip_state in ("missing", "expired")
        return cls.model_construct(**dict(stored), clip=None if gone else f"/clips/{stored.id}.mp4")


class Wanted(BaseModel):
    table: Name | None = None
    status: Status | None = None
    rule: Name | None = None
    certainty: Literal["sure", "review"] | None = None
    held: bool | None = None
    hand_id: int | None = None
    since: FiniteFloat | None = None
    until: FiniteFloat | None = None
    before: Annotated[int | None, Field(description="For the next page: this one's first id.")] = (
        None
    )
    limit: Annotated[int, Field(ge=1, le=500)] = 50


class Ruling(Decision):
    version: Annotated[int, Field(description="The incident's, as the decider saw it.")]


class Entry(BaseModel):
    rule: Name
    seat: Seat
    cause: Name | None = None
    tile: Name | None = None
    hand: Annotated[
        Literal["last", "next"] | None, Field(description="Between two hands: which it belongs to.")
    ] = None


@router.get("/incidents")
def list_incidents(visit: Staff, wanted: Annotated[Wanted, Query()]) -> list[Incident]:
    """The newest page, oldest first. Withdrawn incidents and muted fouls must be asked for."""
    return [Incident.of(each) for each in reversed(visit.incidents(**wanted.model_dump()))]


@router.get("/incidents/{incident}")
def get_incident(visit: Staff, incident: int) -> Incident:
    return Incident.of(visit.incident(incident))


@router.post("/incidents/{incident}/decisions")
def decide(visit: Staff, incident: int, ruling: Ruling) -> Incident:
    """409 if someone else has decided since `version`."""
    table = visit.incident(incident).table
    decision = Decision(**ruling.model_dump(exclude={"version"}))
    visit.archive.incidents.decide(incident, decision, visit.account.name, ruling.version)
    visit.log(decision.action, table, incident)
    return Incident.of(visit.incident(incident))


@router.post("/tables/{table}/fouls", status_code=201)
def enter_foul(visit: Staff, table: str, entry: Entry) -> Incident:
    """A foul that staff saw or heard just now. It is confirmed at once."""
    t = visit.table(table).t
    rules = visit.shop.table_rules(table)
    who = visit.account.name
    entered = visit.archive.incidents.enter(table, t, rules, who=who, **entry.model_dump())
    visit.log("enter-foul", table, entered.id)
    return Incident.of(visit.incident(entered.id))


@router.post("/tables/{table}/bookmarks", status_code=201)
def bookmark(visit: Staff, table: str) -> Incident:
    """Keep the last minute as a clip."""
    kept = visit.archive.incidents.bookmark(table, visit.table(table).t, visit.account.name)
    visit.log("bookmark", table, kept.id)
    return Incident.of(kept)
