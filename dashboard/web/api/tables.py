"""The floor, its live updates, its games and the closing report."""

from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from dashboard.archive.types import Standing, StoredGame
from dashboard.shop import Name
from dashboard.web.floor import FloorTable, Live, floor, floor_table, live
from dashboard.web.live_updates import LOOK_EVERY_S
from dashboard.web.report import Period, Report, as_csv, report
from dashboard.web.visit import Staff, Visit

router = APIRouter(prefix="/api", tags=["floor"])
# Short, so that shutting down, signing out and a lost connection are each noticed by then.
_LONGEST_WAIT_S = 1.0


class Players(BaseModel):
    players: Annotated[list[Name], Field(max_length=4, description="For seats 0 to 3.")] = []


class NewGame(Players):
    winds: Literal[1, 2] | None = None  # 1 is East only; None leaves it to the rule book.


@router.get("/tables")
def list_tables(visit: Staff) -> list[FloorTable]:
    return floor(visit)


@router.get("/tables/{table}")
def get_table(visit: Staff, table: str) -> FloorTable:
    return floor_table(visit, visit.table(table))


@router.get("/live")
async def wait_for_news(visit: Staff, after: str = "") -> Live:
    """A long poll. It answers as soon as `urgent` differs from `after`, or else in a second."""
    pulse, deadline = visit.site.pulse, anyio.current_time() + _LONGEST_WAIT_S
    told = None
    while True:
        if (beat := await run_in_threadpool(pulse.beat)) != told:
            told, news = beat, await run_in_threadpool(live, Visit(visit.request))
        if news.urgent != after or anyio.current_time() >= deadline:
            return news
        await anyio.sleep(LOOK_EVERY_S)


@router.post("/tables/{table}/game", status_code=201)
def start_game(visit: Staff, table: str, game: NewGame) -> StoredGame:
    """It ends the one before. A hand that is being played becomes its first."""
    started = visit.archive.games.start(visit.table(table).id, game.players, game.winds)
    visit.log("start-game", table, started)
    return visit.game(started)


@router.delete("/tables/{table}/game")
def end_game(visit: Staff, table: str) -> StoredGame | None:
    """It is settled on the scores as they stand."""
    visit.archive.games.end(visit.table(table).id)
    visit.log("end-game", table)
    return visit.latest_game(table)


@router.put("/tables/{table}/players", status_code=204)
def name_players(visit: Staff, table: str, given: Players) -> None:
    visit.archive.games.name_players(visit.table(table).id, given.players)
    visit.log("name-players", table)


@router.patch("/tables/{table}/standing", status_code=204)
def correct_standing(visit: Staff, table: str, standing: Standing) -> None:
    """As at the start of the hand being played, or else of the next."""
    visit.archive.games.state(visit.table(table).id, standing)
    visit.log("correct-standing", table, standing.model_dump_json(exclude_none=True))


@router.get("/report")
def closing_report(visit: Staff, period: Annotated[Period, Query()]) -> Report:
    return report(visit, period)


@router.get("/report.csv", response_class=Response)
def closing_report_as_csv(visit: Staff, period: Annotated[Period, Query()]) -> Response:
    closing = report(visit, period)
    saved_as = f'attachment; filename="tenkame-{closing.since:%Y-%m-%d}.csv"'
    return Response(as_csv(visit, closing), 200, {"Content-Disposition": saved_as}, "text/csv")
