"""Customers, the league table, and the list of games."""

from datetime import date, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from dashboard.archive.business_day import day_start
from dashboard.archive.customers import Customer
from dashboard.archive.results import LeagueLine, ListedGame, SeatResult
from dashboard.archive.types import Filter
from dashboard.shop import Name
from dashboard.web.api.hands import Wanted
from dashboard.web.form_query import FormQuery
from dashboard.web.spreadsheet import as_csv, as_text
from dashboard.web.visit import Manager, Refusal, Staff, Visit

router = APIRouter(prefix="/api", tags=["customers"])
_Day = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2999, 1, 1))]


class Dates(FormQuery):
    """Business days, as in the closing report. Both are included, and either may be left out."""

    first: _Day | None = None
    last: _Day | None = None

    def filter(self, visit: Visit) -> Filter:
        return Filter(
            since=day_start(self.first) if self.first else None,
            until=day_start(self.last + timedelta(1)) if self.last else None,
            hidden_tables=visit.hidden_tables,
        )


class Record(Customer):
    games: int
    average_rank: float | None
    ranks: list[int]  # How often first, second, third and fourth.
    result: float
    chips: int
    fouls: dict[str, int]  # Confirmed ones, by kind.
    results: list[SeatResult]  # Oldest first.


class Naming(BaseModel):
    name: Name


class Renaming(Naming):
    merge: Annotated[bool, Field(description="If it is another's name, they are one person.")] = (
        False
    )


def _opponents(visit: Visit) -> set[str]:
    """The visitor's current opponents, whose records are hidden from them while they play."""
    games = (visit.site.pulse.game(table) for table in visit.hidden_tables)
    return {name for game in games if game and not game.ended for name in game.players}


@router.get("/players")
def list_players(
    visit: Staff, q: Name = "", limit: Annotated[int, Query(ge=1, le=5000)] = 50
) -> list[Customer]:
    """List the customers whose name contains `q`, most recently seated first."""
    opponents = _opponents(visit)
    return [each for each in visit.archive.customers.listed(q, limit) if each.name not in opponents]


@router.post("/players", status_code=201)
def add_player(visit: Staff, given: Naming) -> Customer:
    """Add a customer, or return the one with that name. Seating a new name also adds a customer."""
    return visit.archive.customers.add(given.name)


@router.get("/players/{player}")
def get_player(visit: Staff, player: int, dates: Annotated[Dates, Query()]) -> Record:
    customer, wanted = visit.archive.customers.get(player), dates.filter(visit)
    if customer.name in _opponents(visit):
        raise Refusal(403, "playing")
    results = visit.archive.results.seats(wanted, customer.name)
    ranks = [each.rank for each in results]
    return Record(
        **dict(customer),
        games=len(results),
        average_rank=round(sum(ranks) / len(ranks), 2) if ranks else None,
        ranks=[ranks.count(rank) for rank in (1, 2, 3, 4)],
        result=round(sum(each.result for each in results), 1),
        chips=sum(each.chips for each in results),
        fouls=visit.archive.customers.fouls(customer.name, wanted),
        results=results,
    )


@router.patch("/players/{player}")
def rename_player(visit: Manager, player: int, given: Renaming) -> Customer:
    """Rename a customer in all their games.

    The access log gets no name, so an erasure misses none.
    """
    renamed = visit.archive.customers.rename(player, given.name, merge=given.merge)
    visit.log("rename-customer", subject=player)
    return renamed


@router.get("/league")
def league_table(visit: Staff, dates: Annotated[Dates, Query()]) -> list[LeagueLine]:
    """Everyone named who finished a game in those days, best total first."""
    opponents = _opponents(visit)
    lines = visit.archive.results.league(dates.filter(visit))
    return [line for line in lines if line.name not in opponents]


@router.get("/games")
def list_games(visit: Staff, wanted: Annotated[Wanted, Query()]) -> list[ListedGame]:
    """List games, newest first. For the next page, give the last id as `before`."""
    return visit.archive.results.games(Filter(**dict(wanted), hidden_tables=visit.hidden_tables))


@router.get("/games.csv", response_class=Response)
def games_as_csv(visit: Staff, dates: Annotated[Dates, Query()]) -> Response:
    """A line for each seat of each game that is over."""
    say = visit.say
    columns = (
        "game",
        "began",
        "table",
        "rank",
        "player",
        "score",
        "result",
        "chips",
        "provisional",
    )
    rows = [
        [
            *(each.game, f"{datetime.fromtimestamp(each.at):%Y-%m-%d %H:%M}"),
            *(as_text(visit.table_name(each.table)), each.rank, as_text(each.player)),
            *(
                each.score,
                each.result,
                each.chips,
                say("league.provisional") if each.provisional else "",
            ),
        ]
        for each in visit.archive.results.seats(dates.filter(visit))
    ]
    visit.log("export-results")
    saved_as = {"Content-Disposition": 'attachment; filename="tenkame-games.csv"'}
    body = as_csv([[say(f"league.{column}") for column in columns], *rows])
    return Response(body, headers=saved_as, media_type="text/csv")
