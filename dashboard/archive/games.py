"""Games: where each table stands, and staff's word on that."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from sqlite3 import Connection, Row

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.errors import NotFound
from dashboard.archive.game_rows import latest_game, new_game
from dashboard.archive.hands import HANDS, hand_of, store_hand
from dashboard.archive.judging import judge_from
from dashboard.archive.log import book_of
from dashboard.archive.types import Rules, SeenHand, Standing, StoredGame
from referee import Event, Game, GameStart, HandStart, restore_game, store_events

IMPORTS = "imports"  # The table that imported hands are listed under.
_IDLE_S = 2 * 3600.0
_HANDS_AT_MOST = 100  # Of a table whose games nobody ends, only the latest are given.


class Games:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def get(self, game: int) -> StoredGame:
        with self._database.reading() as db:
            row = db.execute("SELECT * FROM games WHERE id = ?", [game]).fetchone()
            if row is None:
                raise NotFound("there is no such game")
            return _game_of(db, row)

    def hand_ids(self, game: int) -> list[int]:
        with self._database.reading() as db:
            rows = db.execute("SELECT id FROM hands WHERE game = ? ORDER BY id", [game])
            return [row[0] for row in rows]

    def latest(self, table: str) -> StoredGame | None:
        with self._database.reading() as db:
            row = latest_game(db, table)
            return _game_of(db, row) if row else None

    def start(self, table: str, players: Sequence[str], winds: int | None = None) -> int:
        """A hand that is being played becomes its first. `players` are for seats 0 to 3."""
        with self._database.writing() as db:
            db.execute("UPDATE games SET ended = TRUE WHERE table_id = ? AND NOT ended", [table])
            game = new_game(db, table, self._clock.now(), from_start=True, winds=winds)
            _name(db, game, players)
            hand = hand_in_play(db, table)
            # The last hand of a game lies there for a while after it has been won.
            if hand and not json.loads(hand["summary"])["result"]["kind"]:
                query = "UPDATE hands SET game = ?, number = 0, stated = NULL WHERE id = ?"
                db.execute(query, [game, hand["id"]])
                judge_from(db, hand["id"], self._clock.now())
            return game

    def end(self, table: str) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE games SET ended = TRUE WHERE table_id = ? AND NOT ended", [table])

    def end_idle(self) -> None:
        """Otherwise tomorrow's first hand would be played under tonight's names and scores."""
        idle = """NOT ended AND kept < ?1 AND coalesce(
            (SELECT kept FROM hands WHERE game = games.id ORDER BY id DESC LIMIT 1), 0) < ?1"""
        since = [self._clock.now() - _IDLE_S]
        with self._database.reading() as db:
            if not db.execute(f"SELECT 1 FROM games WHERE {idle}", since).fetchone():
                return
        with self._database.writing() as db:
            db.execute(f"UPDATE games SET ended = TRUE WHERE {idle}", since)

    def name_players(self, table: str, players: Sequence[str]) -> None:
        with self._database.writing() as db:
            _name(db, self._open_game(db, table)["id"], players)

    def state(self, table: str, standing: Standing) -> None:
        """Correct the start of the hand being played, or else of the next."""
        with self._database.writing() as db:
            game = self._open_game(db, table)
            hand = hand_in_play(db, table)
            if hand and hand["game"] != game["id"]:
                hand = None
            name, row = ("hands", hand) if hand else ("games", game)
            stated = standing.over(_stated(row)).model_dump_json()
            db.execute(f"UPDATE {name} SET stated = ? WHERE id = ?", [stated, row["id"]])
            if hand:
                judge_from(db, hand["id"], self._clock.now())

    def _open_game(self, db: Connection, table: str) -> Row:
        game = latest_game(db, table)
        if game is None or game["ended"]:
            new_game(db, table, self._clock.now(), from_start=False)
        else:  # Staff are attending to it, so it is not idle.
            db.execute("UPDATE games SET kept = ? WHERE id = ?", [self._clock.now(), game["id"]])
        return latest_game(db, table)  # type: ignore[return-value]

    def add_import(
        self, source: str, hands: Sequence[list[Event]], rules: Rules, footage: str | None
    ) -> list[int]:
        """Store a file's hands, all or none. A hand that begins a game has that event first.

        The same hands under the same rules are stored once, and their games are given again.
        """
        now, date = self._clock.now(), time.time()
        content = json.dumps([rules.text, [store_events(events) for events in hands]])
        key = sha256(content.encode()).hexdigest()
        with self._database.writing() as db:
            known = "SELECT DISTINCT game FROM hands WHERE key GLOB ? ORDER BY game"
            if games := [row[0] for row in db.execute(known, [f"{key}-*"])]:
                return games
            for number, events in enumerate(hands):
                begins = events[0] if isinstance(events[0], GameStart) else None
                if begins or not games:
                    winds = begins.winds if begins else None
                    games.append(
                        new_game(
                            db, IMPORTS, now, from_start=bool(begins), winds=winds, source=source
                        )
                    )
                own = events[1:] if begins else events
                assert isinstance(own[0], HandStart)
                seen = SeenHand(f"{key}-{number}", 0, IMPORTS, footage, rules, own, True, date)
                store_hand(db, seen, now, games[-1])
        return games


def hand_in_play(db: Connection, table: str) -> Row | None:
    query = "SELECT * FROM hands WHERE table_id = ? ORDER BY id DESC LIMIT 1"
    row: Row | None = db.execute(query, [table]).fetchone()
    return row if row and not row["finished"] else None


def _name(db: Connection, game: int, players: Sequence[str]) -> None:
    names = json.dumps([*players, "", "", "", ""][:4])
    db.execute("UPDATE games SET players = ? WHERE id = ?", [names, game])


def _stated(row: Row) -> Standing | None:
    return Standing.model_validate_json(row["stated"]) if row["stated"] else None


def _game_of(db: Connection, row: Row) -> StoredGame:
    query = f"{HANDS} WHERE game = ? ORDER BY hands.id DESC LIMIT {_HANDS_AT_MOST}"
    rows = db.execute(query, [row["id"]]).fetchall()[::-1]
    hands = [hand_of(hand) for hand in rows]
    game = restore_game(rows[-1]["after"]) if rows else Game()
    standing = Standing.model_construct(**asdict(game.position))
    if hands and not hands[-1].finished:
        standing = hands[-1].standing
    elif not hands and row["from_start"]:
        standing = Standing(wind=0, kyoku=1, honba=0, pot=0)
    if stated := _stated(row):
        standing = stated.over(standing)
    stale = standing.scores is None and any(hand.standing.scores for hand in hands)
    for hand in reversed(hands if stale else []):
        standing = standing.over(hand.standing)
    if row["ended"] and rows:
        if stated and stated.scores:  # They were corrected after the last hand.
            game.position = replace(game.position, scores=stated.scores, pot=standing.pot)
            game.over = False
        game.cut_short(book_of(db, rows[-1]))
    return StoredGame(
        id=row["id"],
        table=row["table_id"],
        source=row["source"],
        at=row["at"],
        ended=bool(row["ended"]) or (game.over and hands[-1].finished and not stated),
        players=json.loads(row["players"]),
        standing=standing,
        stale=stale,
        ranking=game.ranking,
        results=game.results,
        shop_points=game.shop_points,
        hands=hands,
    )
