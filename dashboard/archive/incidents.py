"""Incidents: listing them, deciding on them, and the ones that staff enter."""

import json
import math
import time
from sqlite3 import Connection, Row
from typing import Any, Literal

from dashboard.archive.case import insert_incident
from dashboard.archive.clock import Clock
from dashboard.archive.customers import nth_this_month
from dashboard.archive.database import Database
from dashboard.archive.game_log import append, last_hand, latest_game, read_log
from dashboard.archive.hand_rows import empty_hand, hand_row
from dashboard.archive.judging import judge_game, judge_hand, recount_repeats
from dashboard.archive.listing import where
from dashboard.archive.repeats import times_before
from dashboard.archive.score_sheet import score_sheet
from dashboard.archive.table_games import is_open, open_game
from dashboard.archive.tellings import save_rules, stored_book
from dashboard.archive.types import BOOKMARK, Decision, IncidentFilter, Rules, StoredIncident
from dashboard.errors import ArchiveError, Conflict, NotFound
from referee import CAUSES, NAMES
from referee.ledger.entries import Dealt

_INCIDENTS = """
    SELECT incidents.*, summary, number, rule_books.name AS rules
    FROM incidents LEFT JOIN hands ON hands.id = hand
    LEFT JOIN rule_books ON rule_books.id = rule_book
"""
_LAST_MINUTE_S = 60.0
_HEARD_WITHIN_S = 30.0
_SAME_HAND_S = 60.0  # For this long after its sweep, a foul is still about the last hand.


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
                raise Conflict("conflict")
            record_decision(db, incident, decision, who)
            if row["hand"] and decision.action in ("confirm", "dismiss", "undo"):
                judge_hand(db, row["hand"], self._clock.now())
                recount_repeats(db, row["at"], self._clock.now())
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
        hand: Literal["last", "next"] | None = None,
    ) -> StoredIncident:
        """A foul that staff saw or heard by `t` on the table's clock. It is confirmed at once.

        Between two hands, `hand` says which it belongs to.
        """
        causes = CAUSES.get(rule, ())
        if not causes or cause not in (None, *causes) or tile not in (None, *NAMES):
            raise ArchiveError("no-foul")
        with self._database.writing() as db:
            row = _hand_for_foul(db, table, t, rules, hand, self._clock.now())
            seats = json.loads(row["summary"])["seats"]
            book = stored_book(db, row["rule_book"]).for_players(len(seats))
            foul = book.foul(rule)
            if foul.penalty_for(cause or causes[0]) == "allowed":
                raise ArchiveError("allowed")
            if seat not in seats:
                raise ArchiveError("empty-seat")
            earlier = times_before(db, foul, rule, seat, row["game"], math.inf, time.time())
            penalty = foul.penalty_for(cause or causes[0], earlier)
            told = {"rule": rule, "cause": cause or causes[0], "seat": seat, "penalty": penalty}
            incident = self._add(db, table, t, row, _HEARD_WITHIN_S, tile, origin="staff", **told)
            record_decision(db, incident, Decision(action="confirm"), who)
            judge_hand(db, row["id"], self._clock.now())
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
        log = read_log(db, hand["game"]) if hand else None
        # It is about those who sit there now, even if they have only just sat down.
        raised_t = math.nextafter(max(t, (log and log.seatings[-1][0]) or 0), math.inf)
        return insert_incident(
            db,
            **columns,
            hand=hand["id"] if hand else None,
            table_id=table,
            t=t,
            raised_t=raised_t,
            players=json.dumps(log.players if log else [""] * 4),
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
    """The hand that is being played, or was a moment ago."""
    game = latest_game(db, table)
    hand = last_hand(db, game["id"]) if game else None
    return hand if hand and (not hand["finished"] or t < hand["end"] + _SAME_HAND_S) else None


def _hand_for_foul(
    db: Connection, table: str, t: float, rules: Rules, which: str | None, now: float
) -> Row:
    """Before a hand's first discard the camera has told nothing, so its row is made here."""
    game = latest_game(db, table)
    last = last_hand(db, game["id"]) if game else None
    if last and (which == "last" or not last["finished"]):
        return last
    if game and which is None and is_open(db, game) and (hand := _hand_at(db, table, t)):
        return hand
    game, book = open_game(db, table, rules, now), save_rules(db, rules)
    seats = tuple(score_sheet(db, game).seats)
    made = empty_hand(
        db, game, seats, t, footage=table, rule_book=book, kept=now, finished=False, over=False
    )
    append(db, game["id"], Dealt(hand=made, book=book))
    judge_game(db, game["id"], now, since=made)
    return hand_row(db, made)


def _row(db: Connection, incident: int) -> Row:
    row: Row | None = db.execute(f"{_INCIDENTS} WHERE incidents.id = ?", [incident]).fetchone()
    if row is None:
        raise NotFound("no-incident")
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
