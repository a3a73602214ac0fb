"""Stores a hand's "telling" (its events as reported, without staff's edits) and its rule book."""

import json
import zlib
from sqlite3 import Connection

from dashboard.archive.types import Rules
from referee import Event, RuleBook, parse_rule_book, restore_events, store_events


def save_telling(db: Connection, hand: int, events: list[Event]) -> None:
    packed = zlib.compress(json.dumps(store_events(events), separators=(",", ":")).encode())
    query = "INSERT INTO logs (hand, events) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET events = ?2"
    db.execute(query, [hand, packed])


def stored_telling(db: Connection, hand: int) -> list[Event]:
    query = "SELECT coalesce(at_game_end, events) FROM logs WHERE hand = ?"
    (packed,) = db.execute(query, [hand]).fetchone()
    return restore_events(json.loads(zlib.decompress(packed)))


def save_rules(db: Connection, rules: Rules) -> int:
    values = [rules.name, rules.text]
    db.execute("INSERT OR IGNORE INTO rule_books (name, text) VALUES (?, ?)", values)
    return int(
        db.execute("SELECT id FROM rule_books WHERE name = ? AND text = ?", values).fetchone()[0]
    )


def stored_book(db: Connection, book: int) -> RuleBook:
    query = "SELECT text FROM rule_books WHERE id = ?"
    return parse_rule_book(db.execute(query, [book]).fetchone()[0])
