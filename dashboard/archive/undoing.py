"""Lists a game's entries, and takes them back."""

from sqlite3 import Connection
from typing import Any

from dashboard.archive.game_log import (
    append,
    edited_hands,
    game_row,
    hand_over,
    latest_game,
    read_log,
)
from dashboard.archive.judging import judge_game, name_incidents
from dashboard.errors import ArchiveError, Conflict, NotFound
from referee import GameLog
from referee.ledger.entries import Began, Dealt, Ended, Entry, Undone


def listed_entries(db: Connection, game: int) -> list[dict[str, Any]]:
    log = read_log(db, game)
    lapsed, uploaded = edited_hands(db, log).lapsed, game_row(db, game)["source"] is not None
    return [
        entry.model_dump(mode="json")
        | {"undone": entry.id in log.undone, "lapsed": entry.id in lapsed}
        | {"undoable": entry.id not in log.undone and _may_be_undone(entry, log, uploaded)}
        for entry in log.entries
        if entry.who or not isinstance(entry, Dealt)
    ]


def _may_be_undone(entry: Entry, log: GameLog, uploaded: bool) -> bool:
    if isinstance(entry, Ended):
        return not uploaded
    if isinstance(entry, Began):
        return entry is not next(each for each in log.entries if isinstance(each, Began))
    if isinstance(entry, Undone):  # A game that was opened again is ended in the usual way.
        return not any(e.id == entry.entry and isinstance(e, Ended) for e in log.entries)
    return bool(entry.who) or not isinstance(entry, Dealt)


def undo(db: Connection, game: int, number: int, who: str, now: float) -> None:
    log = read_log(db, game)
    entry = next((each for each in log.entries if each.id == number), None)
    if entry is None:
        raise NotFound("no-entry")
    if number in log.undone:
        return
    if not _may_be_undone(entry, log, game_row(db, game)["source"] is not None):
        raise ArchiveError("no-undo")
    if isinstance(entry, Ended):
        _reopen(db, game, now)
    append(db, game, Undone(entry=number, who=who))
    judge_game(db, game, now)
    name_incidents(db, game, now)


def _reopen(db: Connection, game: int, now: float) -> None:
    """Reopen an ended game, and move the hands played since its end back into it."""
    row = game_row(db, game)
    latest = latest_game(db, row["table_id"])
    assert latest
    query = "SELECT count(*) FROM games WHERE table_id = ? AND source IS NULL AND id > ?"
    (later,) = db.execute(query, [row["table_id"], game]).fetchone()
    if later > 1 or (later and latest["ended"]):
        raise Conflict("game-since")
    if later:
        hands = [
            hand for (hand,) in db.execute("SELECT id FROM hands WHERE game = ?", [latest["id"]])
        ]
        hand_over(db, read_log(db, latest["id"]), hands, game)
        db.execute("DELETE FROM games WHERE id = ?", [latest["id"]])
    own = "SELECT id FROM hands WHERE game = ?"
    db.execute(f"UPDATE logs SET at_game_end = NULL WHERE hand IN ({own})", [game])
    db.execute("UPDATE games SET kept = ? WHERE id = ?", [now, game])
