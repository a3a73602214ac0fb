"""The pages that look back: hands, games and the closing report."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from dashboard.archive.types import Filter
from dashboard.web.change_list import change_list
from dashboard.web.floor import game_before, open_questions
from dashboard.web.pages.query import Listing
from dashboard.web.render import render
from dashboard.web.report import Period, report
from dashboard.web.score_layout import blocks_of, graph_of, sitters_of
from dashboard.web.secrecy import public_hand
from dashboard.web.visit import Staff

router = APIRouter(include_in_schema=False)
_HANDS_ON_A_PAGE = 30


@router.get("/hands")
def hands_page(visit: Staff, query: Annotated[Listing, Query()]) -> HTMLResponse:
    wanted = Filter(**query.wanted(), hidden_tables=visit.hidden_tables, limit=_HANDS_ON_A_PAGE + 1)
    hands = [public_hand(hand) for hand in visit.archive.hands.page(wanted)]
    older = hands[-2].id if len(hands) > _HANDS_ON_A_PAGE else None
    return render(visit, "hands", hands=hands[:_HANDS_ON_A_PAGE], query=query, older=older)


@router.get("/hands/{hand}")
def replay_page(visit: Staff, hand: int) -> HTMLResponse:
    stored = visit.hand(hand)
    game = visit.game(stored.game)
    by_number = {each.number: each.id for each in game.hands}
    latest = None if stored.source else visit.latest_game(stored.table)
    return render(
        visit,
        "replay",
        hand=stored,
        game=game,
        earlier=by_number.get(stored.number - 1),
        later=by_number.get(stored.number + 1),
        questions=[each for each in open_questions(game) if each.hand_id == hand],
        in_latest_game=latest is not None and latest.id == game.id,
        changes=[each for each in change_list(visit, game) if hand in each.hands],
        incidents=visit.incidents(hand_id=hand)[::-1],
    )


@router.get("/games/{game}")
def game_page(visit: Staff, game: int) -> HTMLResponse:
    stored = visit.game(game)
    changes, blocks = change_list(visit, stored), blocks_of(stored)
    return render(
        visit,
        "game",
        game=stored,
        questions=open_questions(stored),
        undecided=visit.undecided(stored),
        earlier=game_before(visit, stored),
        blocks=blocks,
        graph=graph_of(stored, blocks),
        sitters=sitters_of(stored),
        changes=changes,
        by_entry={each.id: each for each in changes},
    )


@router.get("/report")
def report_page(visit: Staff, period: Annotated[Period, Query()]) -> HTMLResponse:
    closing = report(visit, period)
    return render(visit, "report", report=closing, period=period, step=timedelta(period.days))
