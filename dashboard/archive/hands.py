"""Hands: storing each version that a camera reports, listing them, and reading them back."""

import json
from sqlite3 import Connection, Row

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.game_log import append, edited_hands, last_hand, latest_game, read_log
from dashboard.archive.hand_rows import (
    HANDS,
    MADE_BY_STAFF,
    hand_of,
    hand_row,
    insert_hand,
    result_kind,
)
from dashboard.archive.judging import case_of, judge_game, judge_hand
from dashboard.archive.listing import where
from dashboard.archive.table_games import open_game
from dashboard.archive.tellings import save_rules, save_telling
from dashboard.archive.types import Filter, Rules, SeenHand, StoredHand
from referee import Discard, Event, Hand, HandEnd, HandStart, RuleBook
from referee.ledger.entries import Changed, Dealt

_PLAYED_ON_DISCARDS = 2  # A single one may only be a tile that was knocked over.


class Hands:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def store(self, seen: SeenHand) -> None:
        """Take in a live table's hand. A revision that is repeated or late changes nothing."""
        with self._database.writing() as db:
            _store(db, seen, self._clock.now())

    def page(self, wanted: Filter) -> list[StoredHand]:
        condition, values = where(wanted, "hands")
        page = f"SELECT id FROM hands WHERE {condition} ORDER BY id DESC LIMIT :limit"
        with self._database.reading() as db:
            query = f"{HANDS} WHERE hands.id IN ({page}) ORDER BY hands.id DESC"
            rows = db.execute(query, values).fetchall()
            logs = {game: read_log(db, game) for game in {row["game"] for row in rows}}
            return [hand_of(row, logs[row["game"]]) for row in rows]

    def get(self, hand: int) -> StoredHand:
        with self._database.reading() as db:
            row = hand_row(db, hand)
            return hand_of(row, read_log(db, row["game"]))

    def events(self, hand: int, *, struck: bool = False) -> dict[int, Event]:
        """A hand's corrected events by index, or with `struck` the struck-out ones. Not masked."""
        with self._database.reading() as db:
            edited = edited_hands(db, read_log(db, hand_row(db, hand)["game"]))
            events = enumerate(edited.with_struck(hand))
            return {index: each for index, each in events if (each.id in edited.struck) == struck}

    def judged(self, hand: int) -> tuple[Hand, RuleBook]:
        """A hand as judged with only its confirmed penalties, for export. Not masked."""
        with self._database.reading() as db:
            log = read_log(db, hand_row(db, hand)["game"])
            case = case_of(db, log, edited_hands(db, log), log.hands.index(hand))[1]
            return case.as_decided()[0], case.book

    def observations(self, hand: int) -> bytes | None:
        """The gzipped log of what the camera saw. It is as secret as the hand."""
        with self._database.reading() as db:
            query = "SELECT observations FROM logs WHERE hand = ?"
            packed: bytes | None = db.execute(query, [hand]).fetchone()[0]
            return packed

    def open(self, hand: int) -> None:
        """Mark a hand as over, for a manager, when the camera missed the tiles being swept away.

        Another discard makes it secret again.
        """
        with self._database.writing() as db:
            hand_row(db, hand)
            db.execute("UPDATE hands SET finished = TRUE, over = TRUE WHERE id = ?", [hand])
            judge_hand(db, hand, self._clock.now())

    def latest_rules(self, table: str) -> Rules | None:
        query = """SELECT name, text FROM hands JOIN rule_books ON rule_books.id = rule_book
                   WHERE table_id = ? ORDER BY hands.id DESC LIMIT 1"""
        with self._database.reading() as db:
            row = db.execute(query, [table]).fetchone()
        return Rules(*row) if row else None

    def corrected(self) -> list[tuple[int, int, Discard]]:
        """The discards that staff renamed: the entry's id, the hand, and the discard as it is."""
        query = "SELECT DISTINCT game FROM entries WHERE json_extract(body, '$.kind') = 'changed'"
        found = []
        with self._database.reading() as db:
            for (game,) in db.execute(query).fetchall():
                log = read_log(db, game)
                renamed = {
                    entry.event: entry.id
                    for entry in log.in_force
                    if isinstance(entry, Changed) and "pai" in (entry.changes or {})
                }
                edited = edited_hands(db, log)
                found += [
                    (renamed[event.id], hand, event)
                    for hand in log.hands
                    for event in edited.events(hand)
                    if isinstance(event, Discard) and event.id in renamed
                ]
        return found


def told_columns(seen: SeenHand) -> dict[str, object]:
    start, last = seen.events[0].when.t, max(event.when.t for event in seen.events)
    swept = next((event.when.t for event in seen.events if isinstance(event, HandEnd)), None)
    return {
        "key": seen.key,
        "revision": seen.revision,
        "footage": seen.footage,
        "start": start,
        "end": last if swept is None else swept,
        "at": seen.date + (start if seen.footage else 0),
        "finished": seen.finished,
        "over": seen.finished and swept is not None,
    }


def _store(db: Connection, seen: SeenHand, now: float) -> None:
    query = "SELECT hands.*, ended AS closed FROM hands JOIN games ON games.id = game WHERE key = ?"
    known = db.execute(query, [seen.key]).fetchone()
    if known and known["revision"] >= seen.revision:
        return
    columns = told_columns(seen)
    if known and known["closed"]:
        query = "UPDATE logs SET at_game_end = coalesce(at_game_end, events) WHERE hand = ?"
        db.execute(query, [known["id"]])
    if known and known["closed"] and len(_later_discards(known, seen)) >= _PLAYED_ON_DISCARDS:
        # Play went on after the game was ended. Either it was ended too soon, or this is the next
        # game's first hand. In both cases, the rest is stored as a new hand in the next game.
        db.execute(
            "UPDATE hands SET key = key || ' ' || id, over = FALSE WHERE id = ?", [known["id"]]
        )
        columns["judged_after"], known = known["end"], None
    elif known and not columns["over"]:
        played = bool(_later_discards(known, seen))
        if known["closed"] or (known["over"] and not played):
            columns |= {"finished": True, "over": known["over"] and not played, "end": known["end"]}
        elif (last := last_hand(db, known["game"])) and last["id"] != known["id"]:
            columns["finished"] = True  # Staff have entered a later hand.
    hand = known["id"] if known else _new_hand(db, seen, columns, now)
    settings = ", ".join(f"{column} = :{column}" for column in columns)
    db.execute(f"UPDATE hands SET {settings} WHERE id = :id", columns | {"id": hand})
    save_telling(db, hand, seen.events)
    if seen.observations:
        db.execute("UPDATE logs SET observations = ? WHERE hand = ?", [seen.observations, hand])
    # Earlier hands that were cut off may be parts of this one, so they are over too.
    if columns["over"]:
        query = (
            "UPDATE hands SET over = TRUE WHERE table_id = ? AND NOT over AND finished AND id < ?"
        )
        db.execute(query, [seen.table, hand])
    if known and not known["finished"]:
        judge_hand(db, hand, now)
    else:
        judge_game(db, hand_row(db, hand)["game"], now, since=hand)


def _later_discards(hand: Row, seen: SeenHand) -> list[Event]:
    return [e for e in seen.events if isinstance(e, Discard) and e.when.earliest > hand["end"]]


def _new_hand(db: Connection, seen: SeenHand, columns: dict[str, object], now: float) -> int:
    start = seen.events[0]
    seen_whole = isinstance(start, HandStart) and start.oya is not None
    seen_whole &= "judged_after" not in columns
    game = latest_game(db, seen.table)
    last = last_hand(db, game["id"]) if game else None
    if last and not last["finished"]:
        if last["key"].startswith(MADE_BY_STAFF) and not result_kind(last):
            # Reuse the placeholder for fouls entered before the first discard.
            return int(last["id"])
        db.execute("UPDATE hands SET finished = TRUE WHERE id = ?", [last["id"]])
        judge_hand(db, last["id"], now)
    if last and seen_whole and json.loads(last["summary"])["seen_to_end"]:
        # The camera saw the last hand end and this one dealt, so the last is over even if its sweep
        # was missed.
        db.execute("UPDATE hands SET over = TRUE WHERE id = ?", [last["id"]])
    game = open_game(db, seen.table, seen.rules, now, seen_whole)
    book = save_rules(db, seen.rules)
    hand = insert_hand(
        db, **columns, game=game["id"], table_id=seen.table, rule_book=book, kept=now
    )
    append(db, game["id"], Dealt(hand=hand, book=book))
    return hand
