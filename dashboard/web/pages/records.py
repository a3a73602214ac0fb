"""The pages that look back: hands, games and the closing report."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from dashboard.archive.types import Filter
from dashboard.web.pages.query import Listing
from dashboard.web.render import render
from dashboard.web.report import Period, report
from dashboard.web.secrecy import public_hand
from dashboard.web.visit import Staff

router = APIRouter(include_in_schema=False)
_ON_A_PAGE = 30


@router.get("/hands")
def hands_page(visit: Staff, query: Annotated[Listing, Query()]) -> HTMLResponse:
    wanted = Filter(**query.wanted(), hidden_tables=visit.hidden_tables, limit=_ON_A_PAGE + 1)
    hands = [public_hand(hand) for hand in visit.archive.hands.page(wanted)]
    older = hands[-2].id if len(hands) > _ON_A_PAGE else None
    return render(visit, "hands", hands=hands[:_ON_A_PAGE], query=query, older=older)


@router.get("/hands/{hand}")
def replay_page(visit: Staff, hand: int) -> HTMLResponse:
    stored = visit.hand(hand)
    game = visit.game(stored.game)
    return render(
        visit,
        "replay",
        hand=stored,
        game=game,
        earlier=max((each.id for each in game.hands if each.id < hand), default=None),
        later=min((each.id for each in game.hands if each.id > hand), default=None),
        incidents=visit.incidents(hand_id=hand)[::-1],
    )


@router.get("/games/{game}")
def game_page(visit: Staff, game: int) -> HTMLResponse:
    return render(visit, "game", game=visit.game(game))


@router.get("/report")
def report_page(visit: Staff, period: Annotated[Period, Query()]) -> HTMLResponse:
    closing = report(visit, period)
    return render(visit, "report", report=closing, period=period, step=timedelta(period.days))
