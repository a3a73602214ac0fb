"""Checks that each table's hands add up, and says what to try when they stop doing so."""

import time
from collections import Counter
from collections.abc import Sequence
from sqlite3 import Connection, Row
from typing import Literal, TypeAlias

from pydantic import TypeAdapter

from dashboard.archive.database import Database
from dashboard.archive.tellings import stored_book, stored_telling
from dashboard.archive.types import IMPORTS
from referee import UNREAD, HandStart, kind_of
from referee.self_check import SelfCheck, check_hand

Remedy: TypeAlias = Literal["glare", "learn", "focus", "view"]

TREND_DAYS = 14
_DAY_S = 24 * 3600
_NEXT_HAND_WITHIN_S = 20 * 60  # A hand waits this long for the next, whose dealer checks it.
_AT_A_TIME = 50
# A table is amber while fewer than two thirds of its latest hands add up.
_LATEST_HANDS, _LEAST_CHECKED, _LEAST_SHARE_ADDING_UP = 12, 5, 2 / 3
_NOTABLE_SHARE, _MOSTLY, _FEW_KINDS = 0.03, 0.7, 3
_A_PATTERN = 8  # With fewer doubtful discards, one river or three kinds may be chance.
_DETAIL = TypeAdapter(SelfCheck)


class SelfChecks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def catch_up(self) -> None:
        """Check the hands that have been finished since the last call, without staff's edits."""
        query = """
            SELECT hands.*, following.id AS next_hand,
              json_extract(following.summary, '$.standing.kyoku') AS next_kyoku
            FROM hands LEFT JOIN hands AS following ON following.game = hands.game
              AND following.number = hands.number + 1 AND following.listed
              AND following.revision >= 0
            WHERE hands.at > ? AND hands.table_id != ? AND hands.finished AND hands.revision >= 0
              AND (following.finished OR hands.at + hands.end - hands.start < ?)
              AND hands.id NOT IN (SELECT hand FROM self_checks)
            ORDER BY hands.id DESC LIMIT ?"""
        now = time.time()
        values = [now - TREND_DAYS * _DAY_S, IMPORTS, now - _NEXT_HAND_WITHIN_S, _AT_A_TIME]
        with self._database.reading() as db:
            checks = [(row, _check(db, row)) for row in db.execute(query, values).fetchall()]
        if checks:
            with self._database.writing() as db:
                db.executemany(
                    """INSERT OR IGNORE INTO self_checks
                       SELECT id, table_id, at, ?, ? FROM hands WHERE id = ?""",
                    [
                        (not check.faults, _DETAIL.dump_json(check).decode(), row["id"])
                        for row, check in checks
                    ],
                )

    def since(self, table: str, at: float, limit: int = -1) -> list[tuple[float, SelfCheck]]:
        """A table's checks with their hands' dates, newest first.

        Hands with no discard are skipped.
        """
        query = """SELECT at, detail FROM self_checks WHERE table_id = ? AND at >= ?
                   AND json_extract(detail, '$.discards') ORDER BY at DESC LIMIT ?"""
        with self._database.reading() as db:
            rows = db.execute(query, [table, at, limit]).fetchall()
        return [(date, _DETAIL.validate_json(detail)) for date, detail in rows]

    def remedy(self, table: str) -> Remedy | None:
        """What to try, if too few of the table's latest hands add up."""
        checks = [check for _, check in self.since(table, time.time() - _DAY_S, _LATEST_HANDS)]
        adding_up = sum(not check.faults for check in checks)
        if len(checks) < _LEAST_CHECKED or adding_up >= _LEAST_SHARE_ADDING_UP * len(checks):
            return None
        return remedy_for(checks)


def _check(db: Connection, hand: Row) -> SelfCheck:
    next_dealer = None
    if hand["next_hand"] and hand["next_kyoku"]:  # With no round, it may be another game's first.
        start = stored_telling(db, hand["next_hand"])[0]
        next_dealer = start.oya if isinstance(start, HandStart) else None
    return check_hand(
        stored_telling(db, hand["id"]), stored_book(db, hand["rule_book"]), next_dealer
    )


def remedy_for(checks: Sequence[SelfCheck]) -> Remedy:
    """Guess the cause from the pattern of doubtful discards, and return its remedy.

    Glare spoils one river, unfamiliar faces spoil a few kinds of tile, and blur spoils all of them.
    If few discards are doubtful, the tiles are read well and the camera's view must be missing
    moves.
    """
    doubtful = [each for check in checks for each in check.doubtful]
    if len(doubtful) <= _NOTABLE_SHARE * sum(check.discards for check in checks):
        return "view"
    if len(doubtful) < _A_PATTERN:
        return "focus"
    ((_, in_one_river),) = Counter(seat for seat, _ in doubtful).most_common(1)
    if in_one_river >= _MOSTLY * len(doubtful):
        return "glare"
    kinds = Counter(kind_of(name) for _, name in doubtful if name != UNREAD)
    in_few_kinds = sum(count for _, count in kinds.most_common(_FEW_KINDS))
    return "learn" if in_few_kinds >= _MOSTLY * len(doubtful) else "focus"
