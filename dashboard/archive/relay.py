"""What passes between the dashboard's archive and a table box's, kept until it has arrived."""

import json
from collections.abc import Callable
from typing import Any

from dashboard.archive.case import insert_incident
from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.decisions import decisions_on, record_decision
from dashboard.archive.judging import judge_hand
from dashboard.archive.types import Decision

_TOLD = ("origin", "rule", "cause", "seat", "t", "at", "certainty", "penalty", "detail")
_CLIP = ("clip_start", "clip_end", "key_frames")
_DECISION = ("action", "seat", "penalty", "note")
_QUEUE = "INSERT INTO outbox VALUES (NULL, ?1, ?2, ?3) ON CONFLICT DO UPDATE SET message = ?3"


class Relay:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def queue(self, table: str, key: str, message: bytes) -> None:
        """Queue a message.

        It replaces any waiting message with this key, and takes its position.
        """
        with self._database.writing(news=False) as db:
            db.execute(_QUEUE, [table, key, message])

    def heads(self) -> dict[str, bytes]:
        """The oldest message that waits, for each table."""
        query = "SELECT table_id, message, min(id) FROM outbox GROUP BY table_id"
        with self._database.reading() as db:
            return {table: message for table, message, _ in db.execute(query)}

    def arrived(self, table: str, message: bytes) -> None:
        query = """DELETE FROM outbox WHERE message = ?2
                   AND id = (SELECT min(id) FROM outbox WHERE table_id = ?1)"""
        with self._database.writing(news=False) as db:
            db.execute(query, [table, message])

    def remote_tables(self) -> dict[str, str]:
        """The boxes' tables, as names by id.

        They are stored so that a box that stays off shows as silent.
        """
        query = "SELECT value FROM meta WHERE key = 'remote-tables'"
        with self._database.reading() as db:
            row = db.execute(query).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def set_remote_tables(self, names: dict[str, str]) -> None:
        with self._database.writing() as db:
            db.execute("REPLACE INTO meta VALUES ('remote-tables', ?)", [json.dumps(names)])

    def queue_rulings(self, message: Callable[[str, dict[str, Any]], bytes | None]) -> None:
        """Queue a message for each incident with new decisions.

        `message` builds it, or gives None.
        """
        query = """
            SELECT incidents.*, hands.key AS hand_key, max(decisions.id) AS latest
            FROM decisions JOIN incidents ON incidents.id = incident
            LEFT JOIN hands ON hands.id = hand
            WHERE decisions.id > coalesce((SELECT value FROM meta WHERE key = 'relayed'), 0)
            GROUP BY +incident ORDER BY latest
        """
        with self._database.reading() as db:
            if not db.execute(query).fetchone():
                return
        with self._database.writing(news=False) as db:
            for row in db.execute(query).fetchall():
                told = {key: row[key] for key in (*_TOLD, *_CLIP)}
                # An event's id starts with its hand's id, which differs between the PCs, so leave
                # that out.
                name = row["key"] and row["key"].replace(f" {row['hand']}/", " /")
                told |= {"key": row["hand_key"], "name": name}
                # A note may name a customer, so it stays on this PC.
                told["decisions"] = [
                    {key: past[key] for key in (*_DECISION, "who", "at")} | {"note": None}
                    for past in decisions_on(db, row["id"])
                ]
                if made := message(row["table_id"], told):
                    db.execute(_QUEUE, [row["table_id"], f"incident {row['id']}", made])
                db.execute("REPLACE INTO meta VALUES ('relayed', ?)", [row["latest"]])

    def take_ruling(self, table: str, told: dict[str, Any]) -> None:
        """On a box, store a ruling from `queue_rulings`. Storing one twice changes nothing."""
        now = self._clock.now()
        with self._database.writing() as db:
            hand = db.execute("SELECT id FROM hands WHERE key = ?", [told["key"]]).fetchone()
            key = hand and told.get("name") and told["name"].replace(" /", f" {hand[0]}/")
            own = db.execute(
                """SELECT id FROM incidents WHERE table_id = :table AND origin = :origin AND
                   (key = :name
                    OR (rule = :rule AND round(t, 2) = round(:t, 2) AND seat IS :seat))""",
                told | {"table": table, "name": key},
            ).fetchone()
            incident = own[0] if own else None
            if incident is None:
                incident = insert_incident(
                    db,
                    **{key: told[key] for key in (*_TOLD, *_CLIP)},
                    hand=hand and hand[0],
                    key=key,
                    raised_t=told["t"],
                    table_id=table,
                    kept=now,
                    footage=table,
                    clip="wanted",
                )
            known = {(past["who"], past["at"]) for past in decisions_on(db, incident)}
            for past in told["decisions"]:
                if (past["who"], past["at"]) not in known:
                    decision = Decision(**{key: past[key] for key in _DECISION})
                    record_decision(db, incident, decision, past["who"], past["at"])
            if hand:
                judge_hand(db, hand[0], now)
