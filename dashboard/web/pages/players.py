"""The pages about customers: the league table, each one's record, the games, and erasure."""

from itertools import accumulate
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from dashboard.archive.business_day import business_day
from dashboard.archive.types import Filter
from dashboard.errors import ArchiveError
from dashboard.shop import Name
from dashboard.web.api.erasures import Subject, list_erasures, preview_of
from dashboard.web.api.players import Dates, get_player, league_table, list_players
from dashboard.web.pages.query import Listing
from dashboard.web.render import render
from dashboard.web.visit import Manager, Staff

router = APIRouter(include_in_schema=False)
_GAMES_ON_A_PAGE = 30


class LeagueQuery(Dates):
    q: Name = ""
    everyone: bool = False


@router.get("/players")
def league_page(visit: Staff, query: Annotated[LeagueQuery, Query()]) -> HTMLResponse:
    if "first" not in visit.request.query_params:
        query.first = business_day().replace(day=1)
    found = list_players(visit, query.q) if query.q else None
    return render(visit, "league", lines=league_table(visit, query), query=query, found=found)


@router.get("/players/{player}")
def player_page(visit: Staff, player: int, dates: Annotated[Dates, Query()]) -> HTMLResponse:
    record = get_player(visit, player, dates)
    running = [0.0, *accumulate(each.result for each in record.results)]
    return render(visit, "player", record=record, query=dates, running=running)


@router.get("/games")
def games_page(visit: Staff, query: Annotated[Listing, Query()]) -> HTMLResponse:
    wanted = Filter(**query.wanted(), hidden_tables=visit.hidden_tables, limit=_GAMES_ON_A_PAGE + 1)
    games = visit.archive.results.games(wanted)
    older = games[-2].id if len(games) > _GAMES_ON_A_PAGE else None
    return render(visit, "games", games=games[:_GAMES_ON_A_PAGE], query=query, older=older)


@router.get("/settings/erasure")
def erasure_page(visit: Manager, subject: Annotated[Subject, Query()]) -> HTMLResponse:
    preview = problem = name = None
    if subject.model_fields_set:
        try:
            holding = subject.holding(visit)
            preview, name = preview_of(visit, holding), holding.name
        except ArchiveError as error:
            problem = visit.say.explain(error)
    erasures = list_erasures(visit)
    return render(
        visit,
        "settings/erasure",
        erasures=erasures,
        preview=preview,
        problem=problem,
        name=name,
        subject=subject,
    )
