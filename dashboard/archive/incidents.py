"""Incidents: listing them, deciding on them, and the ones that staff enter."""

import json
import time
from sqlite3 import Connection, Row
from typing import Any

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.errors import ArchiveError, Conflict, NotFound
from dashboard.archive.judging import insert_incident, judge_from
from dashboard.archive.listing import where
from dashboard.archive.types import BOOKMARK, Decision, IncidentFilter, Rules, StoredIncident
from referee import CAUSES, NAMES, chombo_payments, parse_rule_book

_INCIDENTS = """
    SELECT incidents.*, summary, number, rule_books.name AS rules, rule_books.text AS book, players
    FROM incidents LEFT JOIN hands ON hands.id = hand
    LEFT JOIN games ON games.id = game LEFT JOIN rule_books ON rule_books.id = rule_book
"""
_LAST_MINUTE_S = 60.0
_HEARD_WITHIN_S = 30.0
_SAME_HAND_S = 300.0  # After this long with no move, an entry is not about the last hand.


class Incidents:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def page(self, wanted: IncidentFilter) -> list[StoredIncident]:
        condition, values = where(wanted, "incidents")
        page = f"SELECT id FROM incidents WHERE {condition} ORDER BY id DESC LIMIT :limit"
        with self._database.reading() as db:
            query = f"{_INCIDENTS} WHERE incidents.id IN ({page}) ORDER BY incidents.id DESC"
            return [_incident_of(db, row) for row in db.execute(query, values).fetchall()]

    def count_by_table(self, wanted: IncidentFilter) -> dict[str, int]:
        condition, values = where(wanted, "incidents")
        query = f"SELECT table_id, count(*) FROM incidents WHERE {condition} GROUP BY table_id"
        with self._database.reading() as db:
            return dict(db.execute(query, values).fetchall())

    def get(self, incident: int) -> StoredIncident:
        with self._database.reading() as db:
            return _incident_of(db, _row(db, incident))

    def decide(self, incident: int, decision: Decision, who: str, version: int) -> StoredIncident:
        """`version` is the one that the decider was looking at; any other raises Conflict."""
        with self._database.writing() as db:
            row = _row(db, incident)
            if row["version"] != version:
                raise Conflict("this incident has just been decided or revised")
            record_decision(db, incident, decision, who)
            if row["hand"] and decision.action in ("confirm", "dismiss", "undo"):
                judge_from(db, row["hand"], self._clock.now())
            return _incident_of(db, _row(db, incident))

    def enter(
        self,
        table: str,
        t: float,
        rules: Rules,
        *,
        rule: str,
        seat: int,
        who: str,
        cause: str | None = None,
        tile: str | None = None,
    ) -> StoredIncident:
        """A foul that staff saw or heard by `t` on the table's clock. It is confirmed at once."""
        causes = CAUSES.get(rule, ())
        if not causes or cause not in (None, *causes) or tile not in (None, *NAMES):
            raise ArchiveError("there is no such foul, cause or tile")
        with self._database.writing() as db:
            hand = _hand_at(db, table, t)
            seats = json.loads(hand["summary"])["seats"] if hand else range(4)
            book = parse_rule_book(rules.text).for_players(len(seats))
            penalty = book.foul(rule).penalty_for(cause or causes[0])
            if penalty == "allowed":
                raise ArchiveError("this table's rule book allows that")
            if seat not in seats:
                raise ArchiveError("nobody sits there")
            told = {"rule": rule, "cause": cause or causes[0], "seat": seat, "penalty": penalty}
            incident = self._add(db, table, t, hand, _HEARD_WITHIN_S, tile, origin="staff", **told)
            record_decision(db, incident, Decision(action="confirm"), who)
            if hand:
                judge_from(db, hand["id"], self._clock.now())
            return _incident_of(db, _row(db, incident))

    def bookmark(self, table: str, t: float, who: str) -> StoredIncident:
        """Keep the minute before `t` as a clip."""
        with self._database.writing() as db:
            hand = _hand_at(db, table, t)
            incident = self._add(
                db, table, t, hand, _LAST_MINUTE_S, None, origin=BOOKMARK, rule=BOOKMARK
            )
            record_decision(db, incident, Decision(action="note"), who)
            return _incident_of(db, _row(db, incident))

    def _add(
        self,
        db: Connection,
        table: str,
        t: float,
        hand: Row | None,
        run_up: float,
        tile: str | None,
        **columns: Any,
    ) -> int:
        return insert_incident(
            db,
            **columns,
            hand=hand["id"] if hand else None,
            table_id=table,
            t=t,
            at=time.time(),
            kept=self._clock.now(),
            certainty="review" if columns["origin"] == BOOKMARK else "sure",
            detail=json.dumps({"mended_at": None, "evidence": [], "tile": tile}),
            footage=table,
            clip="wanted",
            clip_start=max(t - run_up, 0),
            clip_end=t,
            key_frames=json.dumps([max(t - 1, 0)]),
        )


def _hand_at(db: Connection, table: str, t: float) -> Row | None:
    query = "SELECT * FROM hands WHERE table_id = ? ORDER BY id DESC LIMIT 1"
    row: Row | None = db.execute(query, [table]).fetchone()
    return row if row and row["start"] < t < row["end"] + _SAME_HAND_S else None


def _row(db: Connection, incident: int) -> Row:
    row: Row | None = db.execute(f"{_INCIDENTS} WHERE incidents.id = ?", [incident]).fetchone()
    if row is None:
        raise NotFound("there is no such incident")
    return row


def decisions_on(db: Connection, incident: int) -> list[Row]:
    query = "SELECT * FROM decisions WHERE incident = ? ORDER BY id"
    return db.execute(query, [incident]).fetchall()


def record_decision(
    db: Connection, incident: int, decision: Decision, who: str, at: float | None = None
) -> None:
    """Decisions are only ever added, and the incident's state is read off them all."""
    row = _row(db, incident)
    seats = json.loads(row["summary"])["seats"] if row["hand"] else range(4)
    if decision.seat not in (None, *seats):
        raise ArchiveError("nobody sits there")
    db.execute(
        """INSERT INTO decisions
           VALUES (NULL, :incident, :action, :seat, :penalty, :note, :who, :at)""",
        decision.model_dump() | {"incident": incident, "who": who, "at": at or time.time()},
    )
    verdicts: list[Row] = []
    held, note = False, ""
    for past in decisions_on(db, incident):
        match past["action"]:
            case "confirm" | "dismiss":
                verdicts.append(past)
            case "undo" if verdicts:
                verdicts.pop()
            case "undo":
                raise ArchiveError("there is nothing to undo")
            case "hold" | "release":
                held = past["action"] == "hold"
        note = note if past["note"] is None else past["note"]
    status, seat, penalty = "open", None, None
    if verdicts and verdicts[-1]["action"] == "confirm":
        status, seat, penalty = "confirmed", verdicts[-1]["seat"], verdicts[-1]["penalty"]
        if row["origin"] != BOOKMARK and seat is None and row["seat"] is None:
            raise ArchiveError("the camera could not tell who; choose the seat")
    elif verdicts:
        status = "dismissed"
    elif row["status"] == "withdrawn":
        status = "withdrawn"
    db.execute(
        """UPDATE incidents SET status = ?, ruled_seat = ?, ruled_penalty = ?, held = ?, note = ?,
           version = version + 1 WHERE id = ?""",
        [status, seat, penalty, held, note, incident],
    )


def _incident_of(db: Connection, row: Row) -> StoredIncident:
    seat = row["seat"] if row["ruled_seat"] is None else row["ruled_seat"]
    penalty = row["ruled_penalty"] or row["penalty"]
    decisions = [
        {key: past[key] for key in ("action", "seat", "penalty", "note", "who", "at")}
        for past in decisions_on(db, row["id"])
    ]
    return StoredIncident.model_validate(
        dict(row)
        | json.loads(row["detail"])
        | {
            "table": row["table_id"],
            "hand": row["number"],
            "hand_id": row["hand"],
            "seat": seat,
            "players": json.loads(row["players"]) if row["hand"] else [""] * 4,
            "t": round(row["t"], 2) if row["footage"] else None,
            "penalty": penalty,
            "suggested_penalty": row["penalty"],
            "payments": _payments(row, seat, penalty),
            "rule_book": row["rules"],
            "decisions": decisions,
            "clip_state": row["clip"],
            "clip_start": round(row["clip_start"], 2),
            "key_frames": json.loads(row["key_frames"]),
        }
    )


def _payments(row: Row, seat: int | None, penalty: str | None) -> list[int] | None:
    if seat is None or row["hand"] is None or penalty not in ("chombo", "deposit"):
        return None
    hand = json.loads(row["summary"])
    book = parse_rule_book(row["book"]).for_players(len(hand["seats"]))
    if penalty == "deposit":
        return [-book.scoring.deposit * (other == seat) for other in range(4)]
    return chombo_payments([seat], tuple(hand["seats"]), hand["standing"]["dealer"], book)
