"""Hands: taking them in, listing, correcting and judging them again."""

import json
import time
from dataclasses import fields
from sqlite3 import Connection, Row
from typing import Any

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.errors import ArchiveError, NotFound
from dashboard.archive.game_rows import game_for_next_hand
from dashboard.archive.judging import Case, judge_from
from dashboard.archive.listing import where
from dashboard.archive.log import (
    changed,
    corrected_events,
    save_log,
    save_rules,
    seen_events,
)
from dashboard.archive.types import Filter, Rules, SeenHand, StoredHand
from referee import NAMES, Event, HandEnd, Judgement, RuleBook

HANDS = """
    SELECT hands.*, games.source, rule_books.name AS rules,
      (SELECT count(*) FROM incidents WHERE hand = hands.id AND +status != 'withdrawn') AS incidents
    FROM hands JOIN games ON games.id = game JOIN rule_books ON rule_books.id = rule_book
"""
_TILE_FIELDS = ("pai", "consumed", "tiles", "dora_marker", "ura_markers")


class Hands:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def store(self, seen: SeenHand) -> None:
        """Take in a live table's hand. A revision that is repeated or late changes nothing."""
        with self._database.writing() as db:
            store_hand(db, seen, self._clock.now())

    def page(self, wanted: Filter) -> list[StoredHand]:
        condition, values = where(wanted, "hands")
        page = f"SELECT id FROM hands WHERE {condition} ORDER BY id DESC LIMIT :limit"
        with self._database.reading() as db:
            query = f"{HANDS} WHERE hands.id IN ({page}) ORDER BY hands.id DESC"
            return [hand_of(row) for row in db.execute(query, values)]

    def get(self, hand: int) -> StoredHand:
        with self._database.reading() as db:
            return hand_of(hand_row(db, hand))

    def events(self, hand: int) -> dict[int, Event]:
        """As corrected, in time order, by the index that `correct` takes. Not masked."""
        with self._database.reading() as db:
            events = corrected_events(db, hand_row(db, hand))
        return {index: event for index, event in enumerate(events) if event}

    def judgement(self, hand: int) -> tuple[Judgement, RuleBook]:
        """With confirmed penalties only, for export. Not masked."""
        with self._database.reading() as db:
            case = Case(db, hand_row(db, hand))
            return case.as_decided(), case.book

    def correct(self, hand: int, index: int, tiles: dict[str, Any] | None, who: str) -> None:
        """Rename an event's tiles, as in {"pai": "5m"}, or strike it out, and judge again."""
        with self._database.writing() as db:
            hand_row(db, hand)
            seen = seen_events(db, hand)
            if not 0 <= index < len(seen):
                raise NotFound("there is no such event")
            _check_correction(seen[index], tiles, is_start=index == 0)
            event = seen[index]
            db.execute(
                "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                [
                    hand,
                    event.type,
                    getattr(event, "actor", None),
                    event.when.t,
                    json.dumps(tiles),
                    who,
                    time.time(),
                ],
            )
            judge_from(db, hand, self._clock.now())

    def latest_rules(self, table: str) -> Rules | None:
        query = """SELECT name, text FROM hands JOIN rule_books ON rule_books.id = rule_book
                   WHERE table_id = ? ORDER BY hands.id DESC LIMIT 1"""
        with self._database.reading() as db:
            row = db.execute(query, [table]).fetchone()
        return Rules(*row) if row else None

    def corrected(self) -> list[tuple[int, int, float, str]]:
        """The discards that staff renamed: the correction's id, the hand, `t` and the tile."""
        query = """
            SELECT max(id), hand, t, json_extract(changes, '$.pai') AS tile FROM corrections
            WHERE type = 'dahai' GROUP BY hand, actor, t HAVING tile IS NOT NULL
        """
        with self._database.reading() as db:
            return [tuple(row) for row in db.execute(query)]

    def rejudge(self, hand: int, rules: Rules) -> None:
        """Under another rule book from now on. Staff's decisions stand."""
        with self._database.writing() as db:
            hand_row(db, hand)
            db.execute("UPDATE hands SET rule_book = ? WHERE id = ?", [save_rules(db, rules), hand])
            judge_from(db, hand, self._clock.now())


def store_hand(db: Connection, seen: SeenHand, now: float, game: int | None = None) -> None:
    """`game` is for an import; a live hand goes in its table's game."""
    known = db.execute("SELECT * FROM hands WHERE key = ?", [seen.key]).fetchone()
    if known and known["revision"] >= seen.revision:
        return
    start, last = seen.events[0].when.t, max(event.when.t for event in seen.events)
    swept = next((event.when.t for event in seen.events if isinstance(event, HandEnd)), None)
    over = game is not None or (seen.finished and swept is not None)
    values = {
        "key": seen.key,
        "revision": seen.revision,
        "start": start,
        "end": last if swept is None else swept,
        "at": seen.date + (start if seen.footage else 0),
        "finished": seen.finished,
        "over": over,
    }
    if known:
        hand = known["id"]
        settings = ", ".join(f"{column} = :{column}" for column in values)
        db.execute(f"UPDATE hands SET {settings} WHERE key = :key", values)
    else:
        game = game or game_for_next_hand(db, seen.table, now)
        earlier = "SELECT number FROM hands WHERE game = ? ORDER BY id DESC LIMIT 1"
        values |= {
            "game": game,
            "number": before[0] + 1 if (before := db.execute(earlier, [game]).fetchone()) else 0,
            "table_id": seen.table,
            "footage": seen.footage,
            "rule_book": save_rules(db, seen.rules),
            "kept": now,
            "stated": db.execute("SELECT stated FROM games WHERE id = ?", [game]).fetchone()[0],
        }
        marks = ", ".join(f":{column}" for column in values)
        query = f"INSERT INTO hands ({', '.join(values)}) VALUES ({marks})"
        hand = db.execute(query, values).lastrowid
        db.execute("UPDATE games SET stated = NULL WHERE id = ?", [game])
    # An earlier hand that was cut off may be this very one, so it stays secret until this is over.
    db.execute(
        "UPDATE hands SET finished = TRUE, over = ? WHERE table_id = ? AND NOT over AND id < ?",
        [over, seen.table, hand],
    )
    save_log(db, hand, seen.events)
    judge_from(db, hand, now)


def hand_row(db: Connection, hand: int) -> Row:
    row: Row | None = db.execute(f"{HANDS} WHERE hands.id = ?", [hand]).fetchone()
    if row is None:
        raise NotFound("there is no such hand")
    return row


def hand_of(row: Row) -> StoredHand:
    told = dict(row) | json.loads(row["summary"])
    return StoredHand.model_validate(told | {"table": row["table_id"], "rule_book": row["rules"]})


def _check_correction(event: Event, tiles: dict[str, Any] | None, *, is_start: bool) -> None:
    if tiles is None:
        if is_start:
            raise ArchiveError("a hand's start cannot be struck out")
        return
    allowed = {field.name for field in fields(event)} & set(_TILE_FIELDS)
    for key, value in tiles.items():
        if key not in allowed:
            raise ArchiveError(f"a {event.type} has no tiles under {key!r}")
        named = value if isinstance(value, list) else [value]
        if len(named) > 14 or not all(isinstance(tile, str) and tile in NAMES for tile in named):
            raise ArchiveError(f"{key}: not the names of tiles")
        if key == "consumed" and len(named) != len(getattr(event, key)):
            raise ArchiveError(f"{key}: give {len(getattr(event, key))} tiles")
    try:
        changed(event, tiles)
    except ValueError as error:
        raise ArchiveError("give one tile as a name, and several as a list") from error
