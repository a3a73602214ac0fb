"""Incidents: listing them, deciding on them, and the ones that staff enter."""

import json
from sqlite3 import Connection, Row

from dashboard.archive.clock import Clock
from dashboard.archive.customers import nth_this_month
from dashboard.archive.database import Database
from dashboard.archive.decisions import decisions_on, record_decision
from dashboard.archive.drafts import edit_game
from dashboard.archive.judging import judge_hand, recount_repeats
from dashboard.archive.listing import where
from dashboard.archive.staff_entries import Offer, StaffEntries, WhichHand
from dashboard.archive.types import Decision, IncidentFilter, Rules, StoredIncident
from dashboard.errors import ArchiveError, Conflict, NotFound
from referee import CAUSES, NAMES

_INCIDENTS = """
    SELECT incidents.*, game, number, rule_books.name AS rules
    FROM incidents LEFT JOIN hands ON hands.id = hand
    LEFT JOIN rule_books ON rule_books.id = rule_book
"""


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
        """Record a decision.

        Raises Conflict unless `version`, the one that staff saw, is current.
        """
        with self._database.reading() as db:
            game = _row(db, incident)["game"]
        judges = game is not None and decision.action in ("confirm", "dismiss", "undo")

        def record(db: Connection) -> None:
            row = _row(db, incident)
            if row["version"] != version:
                raise Conflict("conflict")
            record_decision(db, incident, decision, who)
            if judges:
                judge_hand(db, row["hand"], self._clock.now())
                recount_repeats(db, row["game"], row["at"], self._clock.now())

        if judges:
            edit_game(self._database, game, record)
        else:
            with self._database.writing() as db:
                record(db)
        return self.get(incident)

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
        hand: WhichHand = None,
    ) -> StoredIncident:
        """A foul that staff saw or heard by `t` on the table's clock. It is confirmed at once.

        Between two hands, `hand` says which of them it belongs to.
        """
        causes = CAUSES.get(rule, ())
        if not causes or cause not in (None, *causes) or tile not in (None, *NAMES):
            raise ArchiveError("no-foul")
        with self._database.writing() as db:
            entries = StaffEntries(db, table, t, self._clock.now())
            incident = entries.add_foul(rules, hand, rule, cause or causes[0], seat, tile, who)
            return _incident_of(db, _row(db, incident))

    def offer(self, table: str, t: float, rules: Rules, hand: WhichHand = None) -> Offer:
        """What `enter` would charge each seat for each foul."""
        with self._database.reading() as db:
            return StaffEntries(db, table, t, self._clock.now()).offer(rules, hand)

    def bookmark(self, table: str, t: float, who: str) -> StoredIncident:
        """Keep the minute before `t` as a clip."""
        with self._database.writing() as db:
            incident = StaffEntries(db, table, t, self._clock.now()).add_bookmark(who)
            return _incident_of(db, _row(db, incident))


def _row(db: Connection, incident: int) -> Row:
    row: Row | None = db.execute(f"{_INCIDENTS} WHERE incidents.id = ?", [incident]).fetchone()
    if row is None:
        raise NotFound("no-incident")
    return row


def _incident_of(db: Connection, row: Row) -> StoredIncident:
    seat = row["seat"] if row["ruled_seat"] is None else row["ruled_seat"]
    penalty = row["ruled_penalty"] or row["penalty"]
    players = json.loads(row["players"])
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
            "players": players,
            "t": round(row["t"], 2) if row["footage"] else None,
            "penalty": penalty,
            "suggested_penalty": row["penalty"],
            "payments": json.loads(row["payments"] or "null"),
            "nth_this_month": nth_this_month(db, row, "" if seat is None else players[seat]),
            "rule_book": row["rules"],
            "decisions": decisions,
            "clip_state": row["clip"],
            "clip_start": round(row["clip_start"], 2),
            "key_frames": json.loads(row["key_frames"]),
        }
    )
