"""Staff's decisions on an incident. They are only ever added, so its history can be shown."""

import json
import time
from sqlite3 import Connection, Row

from dashboard.archive.types import BOOKMARK, Decision
from dashboard.errors import ArchiveError


def decisions_on(db: Connection, incident: int) -> list[Row]:
    query = "SELECT * FROM decisions WHERE incident = ? ORDER BY id"
    return db.execute(query, [incident]).fetchall()


def record_decision(
    db: Connection, incident: int, decision: Decision, who: str, at: float | None = None
) -> None:
    """Add a decision, and work out the incident's status again from all of its decisions."""
    query = """SELECT hand, origin, seat, status, summary
               FROM incidents LEFT JOIN hands ON hands.id = hand WHERE incidents.id = ?"""
    row = db.execute(query, [incident]).fetchone()
    seats = json.loads(row["summary"])["seats"] if row["hand"] else range(4)
    if decision.seat not in (None, *seats):
        raise ArchiveError("empty-seat")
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
                raise ArchiveError("nothing-to-undo")
            case "hold" | "release":
                held = past["action"] == "hold"
        note = note if past["note"] is None else past["note"]
    status, seat, penalty = "open", None, None
    if verdicts and verdicts[-1]["action"] == "confirm":
        status, seat, penalty = "confirmed", verdicts[-1]["seat"], verdicts[-1]["penalty"]
        if row["origin"] != BOOKMARK and seat is None and row["seat"] is None:
            raise ArchiveError("seat-needed", field="seat")
    elif verdicts:
        status = "dismissed"
    elif row["status"] == "withdrawn":
        status = "withdrawn"
    db.execute(
        """UPDATE incidents SET status = ?, ruled_seat = ?, ruled_penalty = ?, held = ?, note = ?,
           version = version + 1 WHERE id = ?""",
        [status, seat, penalty, held, note, incident],
    )
