"""The results of games that are over: keeping them in step with the ledger, and adding them up."""

import json
from sqlite3 import Connection

from pydantic import BaseModel

from dashboard.archive.database import Database
from dashboard.archive.game_log import game_row, last_hand
from dashboard.archive.listing import where
from dashboard.archive.score_sheet import score_sheet
from dashboard.archive.types import Filter


class SeatResult(BaseModel):
    game: int
    seat: int
    player: str  # Empty for someone who stayed anonymous.
    table: str
    at: float  # When the game began.
    rank: int  # From 1.
    score: int
    result: float  # In thousands, with uma.
    chips: int
    provisional: bool  # The game has an open question.


class LeagueLine(BaseModel):
    id: int
    name: str
    games: int
    average_rank: float
    result: float
    chips: int
    provisional: bool


class ListedGame(BaseModel):
    id: int
    table: str
    source: str | None
    at: float
    hands: int
    results: list[SeatResult]  # Best first. Empty until it is over, and for an upload.


def record_results(db: Connection, game: int) -> None:
    row, last = game_row(db, game), last_hand(db, game)
    if row["source"] is not None:
        return
    db.execute("DELETE FROM results WHERE game = ?", [game])
    if not (row["ended"] or (last and last["finished"])):
        return
    sheet = score_sheet(db, row)
    if not (sheet.ranking and sheet.results and sheet.standing.scores):
        return
    for rank, seat in enumerate(sheet.ranking, 1):
        figures = [sheet.standing.scores[seat], sheet.results[seat], sheet.shop_points[seat]]
        db.execute(
            "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [game, seat, sheet.owner(seat), sheet.table, sheet.at, rank, *figures, sheet.stale],
        )


class Results:
    def __init__(self, database: Database) -> None:
        self._database = database

    def seats(self, wanted: Filter, player: str | None = None) -> list[SeatResult]:
        """Every matching result, oldest first. The filter's limit is ignored."""
        condition, values = where(wanted, "results")
        own = "" if player is None else "AND player = :player"
        query = f"""SELECT *, table_id AS "table" FROM results WHERE {condition} {own}
                    ORDER BY game, rank"""
        with self._database.reading() as db:
            return [SeatResult(**row) for row in db.execute(query, values | {"player": player})]

    def league(self, wanted: Filter) -> list[LeagueLine]:
        """Everyone named who finished a game, best total first."""
        condition, values = where(wanted, "results")
        query = f"""
            SELECT id, name, games, average_rank, result, chips, provisional FROM (
              SELECT player, count(*) AS games, avg(rank) AS average_rank, sum(chips) AS chips,
                round(sum(result), 1) AS result, max(provisional) AS provisional
              FROM results WHERE {condition} GROUP BY +player
            ) JOIN customers ON name = player ORDER BY result DESC, average_rank, id
        """
        with self._database.reading() as db:
            return [LeagueLine(**row) for row in db.execute(query, values)]

    def games(self, wanted: Filter) -> list[ListedGame]:
        """Newest first, without those in which nothing was played."""
        condition, values = where(wanted, "games")
        query = f"""
            SELECT * FROM (
              SELECT id, table_id AS "table", source, at,
                (SELECT count(*) FROM hands WHERE game = games.id AND listed) AS hands
              FROM games WHERE {condition}
            ) AS listed WHERE hands OR EXISTS (SELECT 1 FROM results WHERE game = listed.id)
            ORDER BY id DESC LIMIT :limit
        """
        own = """SELECT *, table_id AS "table" FROM results
                 WHERE game IN (SELECT value FROM json_each(?)) ORDER BY rank"""
        with self._database.reading() as db:
            games = {row["id"]: ListedGame(**row, results=[]) for row in db.execute(query, values)}
            for row in db.execute(own, [json.dumps(list(games))]):
                games[row["game"]].results.append(SeatResult(**row))
        return list(games.values())
