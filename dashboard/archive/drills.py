"""The drill: staff play one hand and commit fouls on cue, to test whether the camera sees them."""

import json
import time
from sqlite3 import Connection, Row
from typing import Literal

from pydantic import BaseModel

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.decisions import record_decision
from dashboard.archive.game_log import latest_game
from dashboard.archive.judging import judge_hand
from dashboard.archive.self_checks import Remedy, remedy_for
from dashboard.archive.table_games import end_game
from dashboard.archive.tellings import stored_telling
from dashboard.archive.types import Decision
from dashboard.errors import Conflict
from referee import Discard, RuleBook
from referee.self_check import SelfCheck, doubtful_discards

# Each step, with the foul that it asks for. The step before a foul is its innocent look-alike.
STEPS: dict[str, tuple[str, str] | None] = {
    "play": None,
    "quick-draw": None,
    "premature-draw": ("premature-draw", "early-draw"),
    "full-rows": None,
    "seventh-tile": ("six-per-row", "seventh-tile"),
    "touch": None,
    "press": ("button-press", "centre-opened"),
}
SETTLES_S = 15.0  # The wait after the last step, for the camera's last reports.
_LONGEST_S = 30 * 60
_LEAST_DISCARDS = 20  # The steps take about 30.
_MOST_DOUBTFUL_SHARE = 0.1
_BLIND_S = 3.0


class Raised(BaseModel):
    id: int
    rule: str
    seat: int | None
    certainty: Literal["sure", "review"]


class StepResult(BaseModel):
    name: str
    foul: str | None
    caught: list[Raised]  # Incidents of the foul that was asked for.
    false: list[Raised]  # Any others.


class Drill(BaseModel):
    id: int
    at: float
    state: Literal["running", "settling", "passed", "failed", "stopped"]
    steps: list[str]
    done: list[StepResult]
    discards: int
    doubtful: int  # Discards that were hidden or hard to read.
    blind: list[str]  # The causes for which the table was not seen meanwhile.
    remedy: Remedy | None  # What to try, if the camera did not follow the play.


class Drills:
    """In every method, `t` is the current time on the table's clock."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def begin(self, table: str, t: float, book: RuleBook) -> None:
        """Start a drill, unless one is running. It skips any foul that the rule book allows."""
        steps = [
            name
            for name, foul in STEPS.items()
            if not foul or book.foul(foul[0]).penalty_for(foul[1]) != "allowed"
        ]
        self.latest(table)  # This stores the previous drill's result.
        with self._database.writing() as db:
            now = time.time()
            if not _running(db, table):
                values = [table, now, now + _LONGEST_S, json.dumps(steps), json.dumps([t])]
                db.execute("INSERT INTO drills VALUES (NULL, ?, ?, ?, ?, ?, NULL)", values)

    def finish_step(self, table: str, step: str, t: float) -> None:
        """Mark a step as done. A second tap on the same step changes nothing."""
        with self._database.writing() as db:
            row = _latest(db, table)
            steps, marks = (json.loads(row[key]) for key in ("steps", "marks")) if row else ([], [])
            if step in steps[: len(marks) - 1]:
                return
            if not row or not _running(db, table) or steps[len(marks) - 1] != step:
                raise Conflict("drill-step")
            until = time.time() if step == steps[-1] else row["until"]
            query = "UPDATE drills SET marks = ?, until = ? WHERE id = ?"
            db.execute(query, [json.dumps([*marks, t]), until, row["id"]])

    def stop(self, table: str) -> None:
        with self._database.writing() as db:
            query = "UPDATE drills SET until = ?1 WHERE table_id = ?2 AND until > ?1"
            db.execute(query, [time.time(), table])

    def is_running(self, table: str) -> bool:
        with self._database.reading() as db:
            return _running(db, table)

    def latest(self, table: str) -> Drill | None:
        """The table's latest drill.

        Once it has finished, this also stores its result and dismisses the fouls that it asked for.
        """
        with self._database.reading() as db:
            if (row := _latest(db, table)) is None:
                return None
            drill = _marked(db, row)
        if row["result"] or drill.state in ("running", "settling"):
            return drill
        with self._database.writing() as db:
            query = "UPDATE drills SET result = ? WHERE id = ? AND result IS NULL"
            if db.execute(query, [drill.model_dump_json(), drill.id]).rowcount:
                for step in drill.done:
                    for incident in step.caught:
                        self._dismiss(db, incident.id)
                if drill.state != "stopped":
                    self._end_its_game(db, table, json.loads(row["marks"]))
        return drill

    def _end_its_game(self, db: Connection, table: str, marks: list[float]) -> None:
        """End the table's game if it holds only the drill, so that customers start a fresh one."""
        if (game := latest_game(db, table)) and not game["ended"]:
            query = "SELECT min(end >= ? AND start <= ?) FROM hands WHERE game = ? AND listed"
            if db.execute(query, [marks[0], marks[-1], game["id"]]).fetchone()[0]:
                end_game(db, game["id"], self._clock.now())

    def _dismiss(self, db: Connection, incident: int) -> None:
        query = "SELECT hand FROM incidents WHERE id = ? AND status = 'open'"
        if row := db.execute(query, [incident]).fetchone():
            record_decision(
                db, incident, Decision(action="dismiss", note="練習 / drill"), "Tenkame"
            )
            judge_hand(db, row["hand"], self._clock.now())


def _latest(db: Connection, table: str) -> Row | None:
    query = "SELECT * FROM drills WHERE table_id = ? ORDER BY id DESC LIMIT 1"
    row: Row | None = db.execute(query, [table]).fetchone()
    return row


def _running(db: Connection, table: str) -> bool:
    row = _latest(db, table)
    return row is not None and row["result"] is None and time.time() < row["until"]


def _marked(db: Connection, row: Row) -> Drill:
    if row["result"]:
        return Drill.model_validate_json(row["result"])
    table, steps, marks = row["table_id"], json.loads(row["steps"]), json.loads(row["marks"])
    done = [_step(db, table, *each) for each in zip(steps, marks, marks[1:], strict=False)]
    seen = _discards(db, table, marks[0], marks[-1])
    check = SelfCheck((), len(seen), doubtful_discards(seen))
    followed = len(seen) >= _LEAST_DISCARDS and len(check.doubtful) <= _MOST_DOUBTFUL_SHARE * len(
        seen
    )
    passed = followed and all(
        (step.caught or not step.foul) and all(each.certainty != "sure" for each in step.false)
        for step in done
    )
    state: Literal["running", "settling", "passed", "failed", "stopped"]
    if (since_end := time.time() - row["until"]) < 0:
        state = "running"
    elif len(done) < len(steps):
        state = "stopped"
    else:
        state = "settling" if since_end < SETTLES_S else "passed" if passed else "failed"
    blind = _blind_causes(db, table, marks[0], marks[-1])
    remedy = None
    if state == "failed" and len(seen) >= _LEAST_DISCARDS and not followed:
        remedy = remedy_for([check])
    elif state == "failed" and not followed and not blind:
        remedy = "focus"  # It saw the mat, and could make out hardly any tile on it.
    return Drill(
        id=row["id"],
        at=row["at"],
        state=state,
        steps=steps,
        done=done,
        discards=check.discards,
        doubtful=len(check.doubtful),
        blind=blind,
        remedy=remedy,
    )


def _step(db: Connection, table: str, name: str, start: float, end: float) -> StepResult:
    query = """SELECT id, rule, seat, certainty FROM incidents
               WHERE table_id = ? AND t > ? AND t <= ? AND origin = 'referee'
               AND status != 'withdrawn' ORDER BY t"""
    raised = [Raised(**row) for row in db.execute(query, [table, start, end])]
    foul = asked[0] if (asked := STEPS[name]) else None
    return StepResult(
        name=name,
        foul=foul,
        caught=[each for each in raised if each.rule == foul],
        false=[each for each in raised if each.rule != foul],
    )


def _discards(db: Connection, table: str, start: float, end: float) -> list[Discard]:
    query = """SELECT id FROM hands WHERE table_id = ? AND end >= ? AND start <= ?
               ORDER BY id DESC LIMIT 20"""
    return [
        event
        for (hand,) in db.execute(query, [table, start, end]).fetchall()
        for event in stored_telling(db, hand)
        if isinstance(event, Discard) and start < event.when.t <= end
    ]


def _blind_causes(db: Connection, table: str, start: float, end: float) -> list[str]:
    query = """SELECT cause FROM spells WHERE footage = ?1 AND cause IS NOT NULL
               AND end > ?2 AND start < ?3
               GROUP BY cause HAVING sum(min(end, ?3) - max(start, ?2)) >= ?4"""
    return [cause for (cause,) in db.execute(query, [table, start, end, _BLIND_S])]
