"""Hands and games: listing, replaying, correcting and exporting them."""

import json
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field, FiniteFloat

from dashboard.archive.types import Filter, StoredHand
from dashboard.shop import Name
from dashboard.web.secrecy import FACE_UP, public_event, public_hand
from dashboard.web.visit import Refusal, Staff, Visit
from referee import DOUBTFUL, UNREAD, Event, Game, Judgement, to_mjai, to_tenhou6
from referee.records.outline import CORRECTIONS_NOTE

router = APIRouter(prefix="/api", tags=["hands"])
Format = Literal["mjai", "tenhou6"]


class Wanted(BaseModel):
    table: Name | None = None
    since: FiniteFloat | None = None
    until: FiniteFloat | None = None
    before: int | None = None
    limit: Annotated[int, Field(ge=1, le=500)] = 50


class Video(BaseModel):
    url: str
    start: float  # The `t` of its first frame.


@router.get("/hands")
def list_hands(visit: Staff, wanted: Annotated[Wanted, Query()]) -> list[StoredHand]:
    """List hands, newest first. For the next page, give the last id as `before`."""
    page = visit.archive.hands.page(Filter(**dict(wanted), hidden_tables=visit.hidden_tables))
    return [public_hand(hand) for hand in page]


@router.get("/hands/{hand}")
def get_hand(visit: Staff, hand: int) -> StoredHand:
    return visit.hand(hand)


@router.get("/hands/{hand}/events")
def list_events(visit: Staff, hand: int, struck: bool = False) -> list[dict[str, Any]]:
    """A hand's events in MJAI's terms, with `id`, `index` and `doubtful`.

    Until the hand is over, only face-up tiles are named.

    With `struck`, those that staff have struck out.
    """
    stored = visit.hand(hand)
    visit.log_view("view-tiles", stored.table, hand)
    events = visit.archive.hands.events(hand, struck=struck)
    told = [_told(index, event) for index, event in events.items()]
    return told if stored.over else [public_event(event) for event in told]


def _told(index: int, event: Event) -> dict[str, Any]:
    told = event.to_json()
    # A camera never sees a drawn tile, nor always the first indicator.
    face_up = [told[key] for key in (*FACE_UP.get(event.type, ()), "tiles") if key in told]
    unread = any(UNREAD in (tiles if isinstance(tiles, list) else [tiles]) for tiles in face_up)
    doubtful = bool(face_up) and (unread or min(event.reading, event.confidence) <= DOUBTFUL)
    return told | {"index": index, "doubtful": doubtful}


@router.get("/hands/{hand}/video")
def find_video(visit: Staff, hand: int) -> Video | None:
    """A hand's video, or null until the hand is over or if it has no footage."""
    stored = visit.hand(hand)
    video = visit.shop.hand_video(stored) if stored.over else None
    return video and Video(url=f"/media/hands/{hand}.mp4", start=video[1])


def _export(visit: Visit, hands: list[StoredHand], kind: Format, name: str) -> Response:
    if not (over := [hand for hand in hands if hand.over]):
        raise Refusal(409, "not-over")
    judged = [visit.archive.hands.judged(hand.id) for hand in over]
    game, book = visit.game(over[0].game), judged[0][1]
    whole = Judgement([hand for hand, _ in judged], [Game(game.winds)], first_hands=[0])
    text, notes = (to_mjai if kind == "mjai" else to_tenhou6)(whole, book, [over[-1].players])
    if any(hand.players != over[-1].players for hand in over):
        notes.append("players changed seats in this game, and are named as they sat at its end")
    if any(other != book for _, other in judged):
        notes.append("the rule book changed in this game, and only the first is named")
    if len(over) > 1 and any(row.cause == "correction" for row in game.rows):
        notes.append(CORRECTIONS_NOTE)
    visit.log("export", hands[0].table, name)
    suffix = "mjai.jsonl" if kind == "mjai" else "tenhou6.json"
    headers = {
        "Content-Disposition": f'attachment; filename="tenkame-{name}.{suffix}"',
        "X-Tenkame-Notes": json.dumps(notes),
    }
    return Response(text, headers=headers, media_type="text/plain")


@router.get("/hands/{hand}/export", response_class=Response)
def export_hand(visit: Staff, hand: int, format: Format) -> Response:
    """Export a hand. 409 until it is over.

    `X-Tenkame-Notes` lists what the format could not hold.
    """
    return _export(visit, [visit.hand(hand)], format, f"hand-{hand}")


@router.get("/games/{game}/export", response_class=Response)
def export_game(visit: Staff, game: int, format: Format) -> Response:
    """Export those of a game's hands that are over."""
    return _export(visit, visit.game(game).hands, format, f"game-{game}")
