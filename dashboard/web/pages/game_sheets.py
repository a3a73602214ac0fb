"""The sheets on which staff put a game right: its results, moves, scores and players."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from dashboard.archive.move_checks import is_move
from dashboard.archive.types import StoredHand
from dashboard.errors import Conflict
from dashboard.web.api.hands import list_events
from dashboard.web.change_list import Describer
from dashboard.web.render import render
from dashboard.web.result_form import FUS, HANS, Known, known_of, prices_of
from dashboard.web.secrecy import FACE_UP
from dashboard.web.visit import Staff, Visit
from referee import Need, parse_rule_book

router = APIRouter(prefix="/sheets", include_in_schema=False)
_EventId = Annotated[str, Query(max_length=200)]


@router.get("/games/{game}/standing")
def scores_sheet(visit: Staff, game: int) -> HTMLResponse:
    stored = visit.game(game)
    table, seats, total = stored.table, stored.seats, stored.total
    return render(visit, "sheets/standing", game=stored, table=table, seats=seats, total=total)


@router.get("/games/{game}/players")
def players_sheet(visit: Staff, game: int) -> HTMLResponse:
    stored = visit.game(game)
    return render(visit, "sheets/players", game=stored, table=stored.table)


@router.get("/games/{game}/hand")
def missed_hand_sheet(visit: Staff, game: int) -> HTMLResponse:
    stored = visit.game(game)
    if stored.hands:
        book = visit.archive.hands.judged(stored.hands[-1].id)[1]
    else:
        book = parse_rule_book(visit.shop.table_rules(visit.table(stored.table).id).text)
    return render(
        visit,
        "sheets/result",
        game=stored,
        hand=None,
        needs=["ending"],
        asked=False,
        known=Known(),
        book=book,
        prices=prices_of(book.for_players(len(stored.seats))),
        hans=HANS,
        fus=FUS,
    )


@router.get("/hands/{hand}/question")
def question_sheet(visit: Staff, hand: int) -> HTMLResponse:
    """Only the controls that the hand's question needs."""
    stored = visit.hand(hand)
    if "offender" in _needs(stored):
        for incident in visit.incidents(hand_id=hand):
            if incident.seat is None and incident.penalty == "chombo":
                return render(visit, "sheets/change", incident=incident, seats=stored.seats)
    return _result_sheet(visit, stored, _needs(stored), asked=True)


@router.get("/hands/{hand}/result")
def result_sheet(visit: Staff, hand: int) -> HTMLResponse:
    """The whole result, whatever the camera saw."""
    stored = visit.hand(hand)
    return _result_sheet(visit, stored, ["ending", *_needs(stored)], asked=False)


@router.get("/hands/{hand}/standing")
def hand_standing_sheet(visit: Staff, hand: int) -> HTMLResponse:
    return _result_sheet(visit, visit.hand(hand), ["dealer", "round", "counters"], asked=False)


def _needs(hand: StoredHand) -> list[Need]:
    return list((hand.result["question"] or {}).get("needs", ()))


def _result_sheet(
    visit: Visit, hand: StoredHand, needs: Sequence[Need], *, asked: bool
) -> HTMLResponse:
    game = visit.game(hand.game)
    judged, book = visit.archive.hands.judged(hand.id)
    return render(
        visit,
        "sheets/result",
        game=game,
        hand=hand,
        needs=needs,
        asked=asked,
        latest_entry=max(entry["id"] for entry in visit.archive.changes.listed(game.id)),
        known=known_of(game, hand, judged),
        book=book,
        prices=prices_of(book.for_players(len(hand.seats))),
        hans=HANS,
        fus=FUS,
    )


@router.get("/hands/{hand}/move")
def move_sheet(visit: Staff, hand: int, event: _EventId, tile: _EventId = "") -> HTMLResponse:
    """`tile` is the one that was tapped."""
    stored, events = visit.hand(hand), list_events(visit, hand)
    place = _place_of(events, event)
    moves = {each.id for each in visit.archive.hands.events(hand).values() if is_move(each)}
    return render(
        visit,
        "sheets/move",
        hand=stored,
        event=events[place],
        events=events,
        place=place,
        tapped=tile,
        movable=event in moves,
        follows_a_move=any(each["id"] in moves for each in events[:place]),
        face_up=FACE_UP.get(events[place]["type"], ()),
        describe=Describer(visit, stored.table, stored.players).move,
    )


@router.get("/hands/{hand}/new-move")
def new_move_sheet(visit: Staff, hand: int, after: _EventId) -> HTMLResponse:
    stored, events = visit.hand(hand), list_events(visit, hand)
    so_far = events[: _place_of(events, after) + 1]
    return render(
        visit,
        "sheets/new-move",
        hand=stored,
        after=so_far[-1],
        discard=next((each for each in reversed(so_far) if each["type"] == "dahai"), None),
        describe=Describer(visit, stored.table, stored.players).move,
    )


def _place_of(events: list[dict[str, Any]], event: str) -> int:
    for place, each in enumerate(events):
        if each["id"] == event:
            return place
    raise Conflict("moved-on")
