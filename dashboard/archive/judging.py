"""Keeps each game's stored results in step with its log.

A hand's row caches its summary and the state of the game after it. Both follow from the log alone.
They are stored so that a change to one hand does not need the earlier hands to be judged again.
"""

import json
from dataclasses import asdict, replace
from sqlite3 import Connection, Row
from typing import Any

from dashboard.archive.case import Case
from dashboard.archive.game_log import edited_hands, read_log
from dashboard.archive.repeats import hands_that_count_repeats
from dashboard.archive.results import record_results
from dashboard.archive.tellings import stored_book
from referee import (
    Call,
    Discard,
    Draw,
    DrawnHand,
    EditedHands,
    Game,
    GameLog,
    Hand,
    HandEnd,
    HandStart,
    Signal,
    Win,
    restore_game,
    store_game,
)
from referee.ledger.entries import Joined, Split


def judge_hand(db: Connection, hand: int, now: float) -> None:
    """Judge a hand again after an update or a decision, and later hands until nothing changes."""
    (game,) = db.execute("SELECT game FROM hands WHERE id = ?", [hand]).fetchone()
    log = read_log(db, game)
    if hand in log.books:
        _judge(db, log, edited_hands(db, log), log.hands.index(hand), now, to_the_end=False)
        record_results(db, game)


def judge_game(db: Connection, game: int, now: float, since: int | None = None) -> None:
    """Judge a game again after a change to its log. `since` is the first hand affected."""
    log = read_log(db, game)
    edited = edited_hands(db, log)
    _list_hands(db, game, log)
    _recut(db, log, edited)
    db.execute("UPDATE games SET ended = ?, outdated = FALSE WHERE id = ?", [log.ended, game])
    first = log.hands.index(since) if since in log.books else 0
    _judge(db, log, edited, first, now, to_the_end=True)
    record_results(db, game)


def recount_repeats(db: Connection, game: int, since: float, now: float) -> None:
    """Update penalties for repeated fouls, after a decision on an incident at Unix time `since`."""
    for hand in hands_that_count_repeats(db, game, since):
        judge_hand(db, hand, now)


def name_incidents(db: Connection, game: int, now: float) -> None:
    """Update the players' names on a game's incidents, after a change of seating."""
    log = read_log(db, game)
    query = """SELECT incidents.id, raised_t FROM hands JOIN incidents ON hand = hands.id
               WHERE game = ?"""
    names = [(json.dumps(log.players_at(t)), id_) for id_, t in db.execute(query, [game])]
    db.executemany("UPDATE incidents SET players = ? WHERE id = ?", names)
    (began,) = db.execute("SELECT min(at) FROM hands WHERE game = ?", [game]).fetchone()
    if names:
        recount_repeats(db, game, began, now)


def case_of(db: Connection, log: GameLog, edited: EditedHands, index: int) -> tuple[Row, Case]:
    """The row and the Case of the game's hand at `index`. Earlier hands must be judged already."""
    hand = log.hands[index]
    row, events = (
        db.execute("SELECT * FROM hands WHERE id = ?", [hand]).fetchone(),
        edited.events(hand),
    )
    if index:
        (after,) = db.execute(
            "SELECT after FROM hands WHERE id = ?", [log.hands[index - 1]]
        ).fetchone()
        game = restore_game(after)
    else:
        assert isinstance(events[0], HandStart)
        game = log.opening(stored_book(db, log.books[hand]), events[0].seats)
    log.restate(game, before=hand)
    return row, Case(db, row, events, log, game)


def _judge(
    db: Connection, log: GameLog, edited: EditedHands, first: int, now: float, *, to_the_end: bool
) -> None:
    for index in range(first, len(log.hands)):
        row, case = case_of(db, log, edited, index)
        case.file_incidents(now)
        hand, game = case.as_decided()
        summary, after = json.dumps(_summary(hand, game)), store_game(replace(game, rows=[]))
        db.execute(
            "UPDATE hands SET summary = ?, after = ? WHERE id = ?", [summary, after, row["id"]]
        )
        if after == row["after"] and not to_the_end:
            return


def _list_hands(db: Connection, game: int, log: GameLog) -> None:
    numbers = {hand: number for number, hand in enumerate(log.hands)}
    query = "SELECT id, listed, number, rule_book FROM hands WHERE game = ?"
    for hand, *stored in db.execute(query, [game]).fetchall():
        wanted = [hand in numbers, numbers.get(hand, stored[1]), log.books.get(hand, stored[2])]
        if wanted != stored:
            query = "UPDATE hands SET listed = ?, number = ?, rule_book = ? WHERE id = ?"
            db.execute(query, [*wanted, hand])


def _recut(db: Connection, log: GameLog, edited: EditedHands) -> None:
    """Give split or joined hands their new end times, and move their incidents to match."""
    cuts = (entry for entry in log.entries if isinstance(entry, Split | Joined))
    touched = {hand for entry in cuts for hand in (entry.hand, entry.into)}
    listed = [hand for hand in log.hands if hand in touched]
    for hand in listed:
        events = edited.events(hand)
        end = next((event for event in events if isinstance(event, HandEnd)), events[-1])
        db.execute("UPDATE hands SET end = ? WHERE id = ?", [end.when.t, hand])
        db.execute(
            """UPDATE incidents SET hand = ? WHERE hand IN (SELECT value FROM json_each(?))
               AND (? OR t >= ?)""",
            [hand, json.dumps(list(touched)), hand == listed[0], events[0].when.t],
        )


def _summary(hand: Hand, game: Game) -> dict[str, Any]:
    seats, turn, result = hand.start.seats, hand.start.oya, hand.result
    for event in hand.events:
        if isinstance(event, Draw | Call):
            turn = event.actor
        elif isinstance(event, Discard) and event.actor in seats:
            turn = seats[(seats.index(event.actor) + 1) % len(seats)]
    # Use only the camera's events, whose ids hold a "/". Otherwise staff could unmask a hand in
    # play by entering a result for it.
    seen = [event for event in hand.events if "/" in (event.id or "")]
    standing = asdict(hand.position)
    del standing["provisional"]
    return {
        "seats": seats,
        "standing": standing,
        "turn": None if result.kind else turn,
        "deltas": result.deltas,
        "deposits": result.deposits,
        "result": result.to_json(),
        "typed": result.typed,
        "seen_to_end": bool(result.kind) and any(isinstance(e, Win | DrawnHand) for e in seen),
        "centre_opened": any(isinstance(e, Signal) and e.kind == "centre-open" for e in seen),
        "rows": [asdict(row) for row in game.rows],
    }
