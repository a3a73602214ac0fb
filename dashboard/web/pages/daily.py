"""The pages that staff run the floor from."""

import time
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from dashboard.archive.types import BOOKMARK, Filter
from dashboard.shop import Name
from dashboard.web.floor import floor, floor_table, game_before, open_questions
from dashboard.web.live_updates import WAITS_FOR_S
from dashboard.web.pages.game_sheets import players_sheet, scores_sheet
from dashboard.web.pages.query import Listing
from dashboard.web.render import render
from dashboard.web.secrecy import public_hand
from dashboard.web.visit import Staff
from referee import CAUSES, parse_rule_book

router = APIRouter(include_in_schema=False)
_ON_THE_FLOOR, _INCIDENTS_ON_A_PAGE = 6, 12
_BETWEEN_HANDS_S = 600  # A foul that is entered any later is not about the hand that ended.
# These come first on the sheet, as no camera can find them.
_HEARD = (
    ("empty-call", "after-discard"),
    ("wrong-call-word", "mixed-up"),
    ("false-win", "only-said"),
    ("exposed-tile", "shown"),
    ("exposed-tile", "objected"),
    ("conduct", "other"),
    ("collapse", "beyond-repair"),
)


class _Review(Listing):
    show: Literal["open", "confirmed", "dismissed", "held", "withdrawn", "all"] = "open"
    rule: Name | None = None
    certainty: Literal["sure", "review"] | None = None


@router.get("/")
def floor_page(visit: Staff) -> HTMLResponse:
    since = time.time() - WAITS_FOR_S
    waiting = visit.incidents(status="open", since=since, limit=_ON_THE_FLOOR)
    return render(visit, "floor", tables=floor(visit), incidents=waiting)


@router.get("/tables/{table}")
def table_page(visit: Staff, table: str) -> HTMLResponse:
    game = visit.latest_game(visit.table(table).id)
    earlier = game_before(visit, game)
    return render(
        visit,
        "table",
        table=floor_table(visit, visit.table(table)),
        game=game,
        undecided=visit.undecided(game),
        earlier=earlier,
        # The next game may begin before anyone has answered for the last hand.
        earlier_questions=open_questions(visit.game(earlier)) if earlier else [],
        hands=map(public_hand, visit.archive.hands.page(Filter(table=table, limit=5))),
        incidents=visit.incidents(table=table, status="open", limit=_ON_THE_FLOOR),
    )


@router.get("/review")
def review_page(visit: Staff, query: Annotated[_Review, Query()]) -> HTMLResponse:
    incidents = visit.incidents(
        **query.wanted(),
        status=None if query.show in ("held", "all") else query.show,
        held=query.show == "held" or None,
        rule=query.rule,
        certainty=query.certainty,
        limit=_INCIDENTS_ON_A_PAGE + 1,
    )
    older = incidents[-2].id if len(incidents) > _INCIDENTS_ON_A_PAGE else None
    shown, rules = incidents[:_INCIDENTS_ON_A_PAGE], [*CAUSES, BOOKMARK]
    return render(visit, "review", incidents=shown, query=query, older=older, rules=rules)


@router.get("/incidents/{incident}")
def incident_page(visit: Staff, incident: int) -> HTMLResponse:
    return render(visit, "incident", incident=visit.opened_incident(incident))


@router.get("/sheets/incidents/{incident}/{sheet}")
def incident_sheet(visit: Staff, incident: int, sheet: Literal["change", "note"]) -> HTMLResponse:
    stored = visit.incident(incident)
    seats = visit.hand(stored.hand_id).seats if stored.hand_id else range(4)
    return render(visit, f"sheets/{sheet}", incident=stored, seats=seats)


@router.get("/sheets/tables/{table}/foul")
def foul_sheet(visit: Staff, table: str) -> HTMLResponse:
    status, game = visit.table(table), visit.latest_game(table)
    last = game.hands[-1] if game and game.hands and game.hands[-1].finished else None
    if last and status.t > last.end + _BETWEEN_HANDS_S:
        last = None
    # Between two hands, the players and their repeats may depend on which hand staff choose.
    offer = partial(visit.archive.incidents.offer, table, status.t, visit.shop.table_rules(table))
    return render(
        visit,
        "sheets/foul",
        table=status,
        last=last,
        offer=offer("last" if last else None),
        next_offer=offer("next") if last else None,
        heard=_HEARD,
    )


@router.get("/sheets/tables/{table}/{sheet}")
def table_sheet(
    visit: Staff, table: str, sheet: Literal["standing", "start", "players", "chairs"]
) -> HTMLResponse:
    shown, game = floor_table(visit, visit.table(table)), visit.latest_game(table)
    if game and sheet == "standing":
        return scores_sheet(visit, game.id)
    if game and not game.ended and sheet == "players":
        return players_sheet(visit, game.id)
    if sheet == "standing":
        book = parse_rule_book(visit.shop.table_rules(table).text)
        seats = range(max(book.game.players))
        total = len(seats) * book.for_players(len(seats)).game.start_points
        return render(visit, "sheets/standing", table=table, game=None, seats=seats, total=total)
    if sheet == "players":
        return render(visit, "sheets/players", table=table, game=None)
    return render(visit, f"sheets/{sheet}", table=shown, game=game)
