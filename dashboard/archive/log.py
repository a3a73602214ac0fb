"""A stored hand's events, with what staff have said about them."""

import json
import zlib
from dataclasses import replace
from sqlite3 import Connection, Row
from typing import Any

from dashboard.archive.types import Rules, Standing
from referee import WINDS, Event, HandStart, RuleBook, parse_rule_book, restore_events, store_events

# A live hand is told afresh as more is seen, which can move an event by this much.
DRIFT_S = 1.5
_GUESSED = 0.5


def save_log(db: Connection, hand: int, events: list[Event]) -> None:
    packed = zlib.compress(json.dumps(store_events(events), separators=(",", ":")).encode())
    db.execute("REPLACE INTO logs VALUES (?, ?)", [hand, packed])


def seen_events(db: Connection, hand: int) -> list[Event]:
    (packed,) = db.execute("SELECT events FROM logs WHERE hand = ?", [hand]).fetchone()
    return restore_events(json.loads(zlib.decompress(packed)))


def corrected_events(db: Connection, hand: Row) -> list[Event | None]:
    """In the order seen, which starts with the hand's start. None was struck out."""
    seen = seen_events(db, hand["id"])
    events: list[Event | None] = list(seen)
    for row in db.execute("SELECT * FROM corrections WHERE hand = ? ORDER BY id", [hand["id"]]):
        if (index := index_of(seen, row)) is not None:
            changes = json.loads(row["changes"])
            events[index] = (
                None if changes is None else changed(events[index] or seen[index], changes)
            )
    if hand["stated"] and isinstance(start := events[0], HandStart):
        events[0] = _as_stated(start, Standing.model_validate_json(hand["stated"]))
    return events


def index_of(seen: list[Event], correction: Row) -> int | None:
    gaps = [
        (abs(event.when.t - correction["t"]), index)
        for index, event in enumerate(seen)
        if (event.type, getattr(event, "actor", None)) == (correction["type"], correction["actor"])
    ]
    return min(gaps)[1] if gaps and min(gaps)[0] < DRIFT_S else None


def changed(event: Event, changes: dict[str, Any]) -> Event:
    """Staff have looked, so its tiles are no longer in doubt."""
    return restore_events([store_events([event])[0] | changes | {"reading": 1.0}])[0]


def _as_stated(start: HandStart, stated: Standing) -> HandStart:
    said: dict[str, Any] = {
        "bakaze": None if stated.wind is None else WINDS[stated.wind],
        "kyoku": stated.kyoku,
        "honba": stated.honba,
        "kyotaku": None if stated.pot is None else stated.pot // 1000,
        "scores": stated.scores,
    }
    if stated.dealer in start.seats and stated.dealer != start.oya:
        # The hand was not seen from this dealer's first move, so its tiles cannot be counted.
        said |= {"oya": stated.dealer, "confidence": _GUESSED}
    return replace(start, **{key: value for key, value in said.items() if value is not None})


def save_rules(db: Connection, rules: Rules) -> int:
    values = [rules.name, rules.text]
    db.execute("INSERT OR IGNORE INTO rule_books (name, text) VALUES (?, ?)", values)
    return int(
        db.execute("SELECT id FROM rule_books WHERE name = ? AND text = ?", values).fetchone()[0]
    )


def book_of(db: Connection, hand: Row) -> RuleBook:
    query = "SELECT text FROM rule_books WHERE id = ?"
    return parse_rule_book(db.execute(query, [hand["rule_book"]]).fetchone()[0])
