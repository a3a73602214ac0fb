"""A table's silent trial, staff's spot checks, and the counts that the trial is judged on."""

import random
import time
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from dashboard.archive.database import Database
from dashboard.archive.tellings import stored_telling
from dashboard.errors import NotFound
from referee import UNREAD, Discard

CAMERA_FOULS = ("premature-draw", "six-per-row", "button-press")  # What a trial tests.
# An SQL condition for `incidents` or `hands`. It leaves out drills, whose fouls are deliberate.
NOT_IN_A_DRILL = """NOT EXISTS (SELECT 1 FROM drills WHERE drills.table_id = {0}.table_id
                    AND {0}.at BETWEEN drills.at AND drills.until)"""
SPOT_CHECKS_A_DAY = 3
_DAY_S = 24 * 3600
_SAME_FOUL_S = 60.0  # Staff enter a foul a while after it happened.


@dataclass(frozen=True)
class Moment:
    hand: int
    t: float
    seat: int
    tile: str


@dataclass(frozen=True)
class TrialCounts:
    hands: int
    raised: Counter[tuple[str, str, str]]  # The camera's incidents, by certainty, status and rule.
    entered: Counter[str]  # Fouls that staff entered and the camera missed, by rule.
    spot_checks: Counter[str]  # By verdict.


class Trials:
    def __init__(self, database: Database) -> None:
        self._database = database

    def began(self, table: str) -> float | None:
        """The date at which the table's silent trial began, if it is in one."""
        with self._database.reading() as db:
            row = db.execute("SELECT at FROM trials WHERE table_id = ?", [table]).fetchone()
        return float(row["at"]) if row else None

    def set_silent(self, table: str, silent: bool) -> None:
        with self._database.writing() as db:
            if silent:
                db.execute("INSERT OR IGNORE INTO trials VALUES (?, ?)", [table, time.time()])
            else:
                db.execute("DELETE FROM trials WHERE table_id = ?", [table])

    def moment_to_check(self, table: str) -> Moment | None:
        """A random discard from the last day's hands, or None once today's quota is met."""
        answered = """SELECT count(*) FROM spot_checks
                      WHERE table_id = ? AND at > ? AND verdict IN ('right', 'wrong')"""
        unchecked = """SELECT id FROM hands WHERE table_id = ? AND at > ? AND over AND listed
                       AND footage IS NOT NULL
                       AND NOT EXISTS (SELECT 1 FROM spot_checks WHERE hand = hands.id)"""
        values = [table, time.time() - _DAY_S]
        with self._database.reading() as db:
            if db.execute(answered, values).fetchone()[0] >= SPOT_CHECKS_A_DAY:
                return None
            hands = [hand for (hand,) in db.execute(unchecked, values)]
            # Seeded by the hand, so that the offer stays the same while staff look at it.
            for hand in sorted(hands, key=lambda hand: random.Random(hand).random()):
                events = stored_telling(db, hand)
                if named := [e for e in events if isinstance(e, Discard) and e.pai != UNREAD]:
                    chosen = random.Random(f"discard of {hand}").choice(named)
                    return Moment(hand, chosen.when.t, chosen.actor, chosen.pai)
        return None

    def answer(self, table: str, hand: int, verdict: Literal["right", "wrong", "unclear"]) -> None:
        """A second answer about a hand takes the place of the first."""
        query = """INSERT OR REPLACE INTO spot_checks (table_id, at, hand, verdict)
                   SELECT table_id, ?, id, ? FROM hands WHERE id = ? AND table_id = ? AND over"""
        with self._database.writing() as db:
            if not db.execute(query, [time.time(), verdict, hand, table]).rowcount:
                raise NotFound("no-hand")

    def add_miss(self, table: str, rule: str) -> None:
        """Note a foul that the camera missed. It counts in the trial, and nobody is penalised."""
        query = "INSERT INTO spot_checks (table_id, at, verdict, rule) VALUES (?, ?, 'missed', ?)"
        with self._database.writing() as db:
            db.execute(query, [table, time.time(), rule])

    def remove_last_miss(self, table: str) -> None:
        query = """DELETE FROM spot_checks WHERE id =
                   (SELECT max(id) FROM spot_checks WHERE table_id = ? AND verdict = 'missed')"""
        with self._database.writing() as db:
            db.execute(query, [table])

    def counts(self, table: str, since: float) -> TrialCounts:
        own = f"table_id = ?1 AND at >= ?2 AND {NOT_IN_A_DRILL}"
        hands = f"""SELECT count(*) FROM hands
                    WHERE {own.format("hands")} AND listed AND finished AND revision >= 0"""
        raised = f"""SELECT certainty, status, rule FROM incidents WHERE {own.format("incidents")}
                     AND origin = 'referee' AND status != 'withdrawn'"""
        entered = f"""
            SELECT rule FROM incidents WHERE {own.format("incidents")}
            AND origin = 'staff' AND status = 'confirmed'
            AND NOT EXISTS (SELECT 1 FROM incidents AS seen WHERE seen.hand = incidents.hand
              AND seen.origin = 'referee' AND seen.status != 'withdrawn'
              AND seen.rule = incidents.rule AND abs(seen.t - incidents.t) < {_SAME_FOUL_S})"""
        checked = "SELECT verdict FROM spot_checks WHERE table_id = ?1 AND at >= ?2"
        values = [table, since]
        with self._database.reading() as db:
            return TrialCounts(
                db.execute(hands, values).fetchone()[0],
                Counter((a, b, c) for a, b, c in db.execute(raised, values)),
                Counter(rule for (rule,) in db.execute(entered, values)),
                Counter(verdict for (verdict,) in db.execute(checked, values)),
            )
