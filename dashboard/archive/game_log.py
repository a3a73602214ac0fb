"""Reads and adds to a game's log."""

import time
from functools import lru_cache
from sqlite3 import Connection, Row

from dashboard.archive.tellings import stored_telling
from dashboard.errors import NotFound
from referee import EditedHands, GameLog, of_hand
from referee.ledger.entries import ENTRY, Began, Entry


def read_log(db: Connection, game: int) -> GameLog:
    """A game's log. The result is cached and shared, so callers must not change it."""
    # One string is several times quicker to fetch and look up than a long game's rows.
    query = "SELECT group_concat(id || ' ' || body, char(10)) FROM entries WHERE game = ?"
    (lines,) = db.execute(query, [game]).fetchone()
    if lines is None:
        raise NotFound("no-game")
    return _parsed(lines)


@lru_cache(maxsize=64)
def _parsed(lines: str) -> GameLog:
    """Cached, because every page and every update of a hand reads the log, which seldom changes."""
    rows = sorted((int(id_), body) for id_, body in (x.split(" ", 1) for x in lines.split("\n")))
    return GameLog(ENTRY.validate_json(body).model_copy(update={"id": id_}) for id_, body in rows)


def edited_hands(db: Connection, log: GameLog) -> EditedHands:
    return EditedHands(log.in_force, lambda hand: of_hand(hand, stored_telling(db, hand)))


def append(db: Connection, game: int, entry: Entry) -> int:
    body = entry.model_copy(update={"at": time.time()}).model_dump_json(exclude={"id"})
    query = "INSERT INTO entries VALUES (NULL, ?, ?) RETURNING id"
    return int(db.execute(query, [game, body]).fetchall()[0][0])


def new_game(
    db: Connection, table: str, now: float, began: Began, book: int, source: str | None = None
) -> int:
    query = """INSERT INTO games (table_id, source, at, kept, rule_book)
               VALUES (?, ?, ?, ?, ?) RETURNING id"""
    game = int(db.execute(query, [table, source, time.time(), now, book]).fetchall()[0][0])
    append(db, game, began)
    return game


def game_row(db: Connection, game: int) -> Row:
    row: Row | None = db.execute("SELECT * FROM games WHERE id = ?", [game]).fetchone()
    if row is None:
        raise NotFound("no-game")
    return row


def latest_game(db: Connection, table: str) -> Row | None:
    query = "SELECT * FROM games WHERE table_id = ? AND source IS NULL ORDER BY id DESC LIMIT 1"
    row: Row | None = db.execute(query, [table]).fetchone()
    return row


def last_hand(db: Connection, game: int) -> Row | None:
    query = "SELECT * FROM hands WHERE game = ? AND listed ORDER BY number DESC LIMIT 1"
    row: Row | None = db.execute(query, [game]).fetchone()
    return row


def hand_over(db: Connection, log: GameLog, hands: list[int], game: int) -> None:
    """Move these hands, with the entries that are about them, to another game's log."""
    moved = {entry.id for entry in log.entries if getattr(entry, "hand", None) in hands}
    for entry in log.entries:
        if getattr(entry, "entry", None) in moved:
            moved.add(entry.id)
    db.executemany("UPDATE entries SET game = ? WHERE id = ?", [(game, id_) for id_ in moved])
    db.executemany("UPDATE hands SET game = ? WHERE id = ?", [(game, hand) for hand in hands])
