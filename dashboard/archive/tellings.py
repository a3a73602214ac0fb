"""A hand as it was told, and the rule book that it is judged under."""

import json
import zlib
from dataclasses import replace
from sqlite3 import Connection

from dashboard.archive.types import Rules
from referee import Event, RuleBook, parse_rule_book, restore_events, store_events, with_ids


def save_telling(db: Connection, hand: int, events: list[Event]) -> None:
    packed = zlib.compress(json.dumps(store_events(events), separators=(",", ":")).encode())
    query = "INSERT INTO logs (hand, events) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET events = ?2"
    db.execute(query, [hand, packed])


def told_events(db: Connection, hand: int) -> list[Event]:
    """In time order from its start. Their ids begin with the hand's, so hands can be joined."""
    query = "SELECT coalesce(at_game_end, events) FROM logs WHERE hand = ?"
    (packed,) = db.execute(query, [hand]).fetchone()
    events = with_ids(restore_events(json.loads(zlib.decompress(packed))))
    start, *rest = (replace(event, id=f"{hand}/{event.id}") for event in events)
    return [start, *sorted(rest, key=lambda event: event.when.t)]


def save_rules(db: Connection, rules: Rules) -> int:
    values = [rules.name, rules.text]
    db.execute("INSERT OR IGNORE INTO rule_books (name, text) VALUES (?, ?)", values)
    return int(
        db.execute("SELECT id FROM rule_books WHERE name = ? AND text = ?", values).fetchone()[0]
    )


def stored_book(db: Connection, book: int) -> RuleBook:
    query = "SELECT text FROM rule_books WHERE id = ?"
    return parse_rule_book(db.execute(query, [book]).fetchone()[0])
