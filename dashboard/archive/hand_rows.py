"""The rows of hands: reading them, and making new ones."""

import json
import time
from sqlite3 import Connection, Row
from typing import Any
from uuid import uuid4

from dashboard.archive.tellings import save_telling
from dashboard.archive.types import StoredHand
from dashboard.errors import NotFound
from referee import GameLog, HandStart, When

HANDS = """
    SELECT hands.*, games.source, rule_books.name AS rules,
      (SELECT count(*) FROM incidents WHERE hand = hands.id AND +status != 'withdrawn') AS incidents
    FROM hands JOIN games ON games.id = game JOIN rule_books ON rule_books.id = hands.rule_book
"""
MADE_BY_STAFF = "staff "  # The key prefix of a hand that staff made, not a camera or a file.


def hand_row(db: Connection, hand: int) -> Row:
    row: Row | None = db.execute(f"{HANDS} WHERE hands.id = ? AND listed", [hand]).fetchone()
    if row is None:
        raise NotFound("no-hand")
    return row


def hand_of(row: Row, log: GameLog) -> StoredHand:
    told = dict(row) | json.loads(row["summary"])
    players = log.players_at(max(row["start"], row["end"]))
    own = {"table": row["table_id"], "rule_book": row["rules"], "players": players}
    return StoredHand.model_validate(told | own)


def result_kind(row: Row) -> str | None:
    kind: str | None = json.loads(row["summary"])["result"]["kind"]
    return kind


def insert_hand(db: Connection, **columns: Any) -> int:
    names, marks = ", ".join(columns), ", ".join(f":{column}" for column in columns)
    query = f"INSERT INTO hands ({names}) VALUES ({marks}) RETURNING id"
    return int(db.execute(query, columns).fetchall()[0][0])


def empty_hand(
    db: Connection,
    game: Row,
    seats: tuple[int, ...],
    t: float,
    dealer: int | None = None,
    **columns: Any,
) -> int:
    """Insert a hand that staff make, holding only its start. The caller adds it to the log."""
    own = {"key": MADE_BY_STAFF + uuid4().hex, "revision": -1, "start": t, "end": t}
    own |= {"game": game["id"], "table_id": game["table_id"], "at": time.time()}
    hand = insert_hand(db, **own | columns)
    save_telling(db, hand, [HandStart(when=When.at(t), seats=seats, oya=dealer)])
    return hand
