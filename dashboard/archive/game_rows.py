"""Which game a table is playing, and when the next begins."""

import time
from sqlite3 import Connection, Row

from referee import restore_game


def latest_game(db: Connection, table: str) -> Row | None:
    query = "SELECT * FROM games WHERE table_id = ? AND source IS NULL ORDER BY id DESC LIMIT 1"
    row: Row | None = db.execute(query, [table]).fetchone()
    return row


def new_game(
    db: Connection,
    table: str,
    now: float,
    *,
    from_start: bool,
    winds: int | None = None,
    source: str | None = None,
) -> int:
    query = """
        INSERT INTO games (table_id, source, at, kept, from_start, winds, ended)
        VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id
    """
    values = [table, source, time.time(), now, from_start, winds, source is not None]
    return int(db.execute(query, values).fetchall()[0][0])


def game_for_next_hand(db: Connection, table: str, now: float) -> int:
    """When one game ends the next is taken to start, until staff say otherwise."""
    game = latest_game(db, table)
    if game is None:
        return new_game(db, table, now, from_start=False)
    query = "SELECT after FROM hands WHERE game = ? ORDER BY id DESC LIMIT 1"
    last = db.execute(query, [game["id"]]).fetchone()
    if not game["ended"] and not (last and restore_game(last[0]).over and not game["stated"]):
        return int(game["id"])
    db.execute("UPDATE games SET ended = TRUE WHERE id = ?", [game["id"]])
    return new_game(db, table, now, from_start=True)
