"""Runs the referee on stored hands, and keeps their incidents and scores in step with it."""

import json
from dataclasses import asdict, replace
from sqlite3 import Connection, Row
from typing import Any

from dashboard.archive.log import DRIFT_S, book_of, corrected_events
from referee import (
    Call,
    Discard,
    Draw,
    Event,
    Game,
    GameStart,
    Hand,
    Incident,
    Judgement,
    RuleBook,
    Ruling,
    StaffEntry,
    When,
    judge,
    restore_game,
    store_game,
)

_RUN_UP_S, _AFTERMATH_S, _LONGEST_RUN_UP_S = 4.0, 2.5, 20.0
_DECIDED = ("confirmed", "dismissed")


def judge_from(db: Connection, hand: int, now: float) -> None:
    """Judge a hand, and the rest of its game for as long as that leaves the game changed."""
    row = db.execute("SELECT * FROM hands WHERE id = ?", [hand]).fetchone()
    following = "SELECT * FROM hands WHERE game = ? AND id > ? ORDER BY id LIMIT 1"
    while row:
        case = Case(db, row)
        case.file_incidents(now)
        judgement = case.as_decided()
        summary = json.dumps(_summary(judgement.hands[0]))
        after = store_game(judgement.latest)
        values = [summary, after, row["id"]]
        db.execute("UPDATE hands SET summary = ?, after = ? WHERE id = ?", values)
        if after == row["after"]:
            return
        row = db.execute(following, [row["game"], row["id"]]).fetchone()


class Case:
    """One hand with everything that bears on it."""

    def __init__(self, db: Connection, hand: Row) -> None:
        self._db, self._hand = db, hand
        self.book: RuleBook = book_of(db, hand)
        self.events: list[Event] = [event for event in corrected_events(db, hand) if event]
        earlier = db.execute(
            "SELECT after FROM hands WHERE game = ? AND id < ? ORDER BY id DESC LIMIT 1",
            [hand["game"], hand["id"]],
        ).fetchone()
        self._before: Game | None = restore_game(earlier[0]) if earlier else None
        game = db.execute("SELECT * FROM games WHERE id = ?", [hand["game"]]).fetchone()
        if game["from_start"] and not earlier:
            self.events.insert(0, GameStart(when=self.events[0].when, winds=game["winds"]))
        self._judged: dict[tuple[Event, ...], Judgement] = {}

    def _judge(self, *words: Event) -> Judgement:
        if words not in self._judged:
            self._judged[words] = judge([*self.events, *words], self.book, self._before)
        return self._judged[words]

    def _rows(self) -> list[Row]:
        query = "SELECT * FROM incidents WHERE hand = ? AND origin != 'bookmark' ORDER BY id"
        return self._db.execute(query, [self._hand["id"]]).fetchall()

    def _staff_words(self) -> list[Event]:
        """Staff's entries, and their rulings, each moved to where its incident is now found."""
        rows = self._rows()
        entries = [_entry(row) for row in rows if row["origin"] == "staff"]
        decided = [row for row in rows if row["status"] in _DECIDED]
        if not decided:
            return entries
        found = _paired(rows, self._judge(*entries).incidents)[0]
        rulings = [_ruling(row, found.get(row["id"])) for row in decided]
        # What staff confirmed stands, even if the camera no longer bears it out.
        found |= _paired(rows, self._judge(*entries, *rulings).incidents)[0]
        unfound = [
            _entry(row)
            for row in decided
            if row["status"] == "confirmed"
            and row["origin"] == "referee"
            and row["id"] not in found
        ]
        return [*entries, *unfound, *rulings]

    def file_incidents(self, now: float) -> None:
        rows = self._rows()
        found, fresh = _paired(rows, self._judge(*self._staff_words()).incidents)
        for row in rows:
            if row["status"] in _DECIDED or row["origin"] == "staff":
                continue  # Its card stays as it was when it was decided.
            changes = {"status": "withdrawn"}
            if incident := found.get(row["id"]):
                changes = self._columns(incident) | {"status": "open"}
                changes |= _window(incident) if row["clip"] == "wanted" else {}
                # Staff must not confirm one seat or penalty while they are looking at another.
                differs = any(changes[key] != row[key] for key in ("seat", "penalty"))
                changes["version"] = row["version"] + differs
            settings = ", ".join(f"{column} = :{column}" for column in changes)
            self._db.execute(
                f"UPDATE incidents SET {settings} WHERE id = :id", changes | {"id": row["id"]}
            )
        hand = self._hand
        for incident in fresh:
            insert_incident(
                self._db,
                **self._columns(incident),
                **_window(incident),
                hand=hand["id"],
                table_id=hand["table_id"],
                origin="referee",
                rule=incident.rule,
                at=hand["at"] + (incident.t - hand["start"] if hand["footage"] else 0),
                kept=now,
                footage=hand["footage"],
                clip="wanted" if hand["footage"] else "missing",
            )

    def _columns(self, incident: Incident) -> dict[str, Any]:
        told = incident.to_json(timed=self._hand["footage"] is not None)
        evidence = incident.finding.evidence or [incident.finding.event]
        for entry, event in zip(told["evidence"], evidence, strict=True):
            entry["place"] = event.place
        detail = {key: told[key] for key in ("mended_at", "evidence")}
        columns = {key: told[key] for key in ("cause", "seat", "certainty", "penalty")}
        return columns | {"t": incident.t, "detail": json.dumps(detail)}

    def as_decided(self) -> Judgement:
        """The referee suggests and staff decide, so only what they confirmed moves the score."""
        words = self._staff_words()
        confirmed = {(w.rule, w.on) for w in words if isinstance(w, Ruling)}
        while True:
            judgement = self._judge(*words)
            undecided = [
                Ruling(when=When.at(found.t), rule=found.rule, on=found.t, verdict="dismiss")
                for found in judgement.incidents
                if (found.rule, found.t) not in confirmed
            ]
            if not undecided:
                return judgement
            words += undecided


def insert_incident(db: Connection, **columns: Any) -> int:
    names, marks = ", ".join(columns), ", ".join(f":{column}" for column in columns)
    query = f"INSERT INTO incidents ({names}) VALUES ({marks}) RETURNING id"
    return int(db.execute(query, columns).fetchall()[0][0])


def _paired(
    rows: list[Row], incidents: list[Incident]
) -> tuple[dict[int, Incident], list[Incident]]:
    """Each row's incident by the row's id, and the incidents that have no row."""
    gaps = sorted(
        (abs(row["t"] - incident.t), row["status"] == "withdrawn", row["id"], index)
        for row in rows
        for index, incident in enumerate(incidents)
        if row["rule"] == incident.rule
        and (
            incident.seat in (None, row["seat"], row["ruled_seat"])
            or row["seat"] is None
            or abs(row["t"] - incident.t) < 0.2
        )
    )
    found: dict[int, Incident] = {}
    fresh = dict(enumerate(incidents))
    for gap, _, row, index in gaps:
        if gap < DRIFT_S and row not in found and index in fresh:
            found[row] = fresh.pop(index)
    return found, list(fresh.values())


def _entry(row: Row) -> Event:
    seat = row["seat"] if row["ruled_seat"] is None else row["ruled_seat"]
    entry = StaffEntry(
        when=When.at(row["t"]), actor=seat or 0, rule=row["rule"], cause=row["cause"]
    )
    return replace(entry, pai=json.loads(row["detail"]).get("tile"))


def _ruling(row: Row, found: Incident | None) -> Event:
    t = found.t if found else row["t"]
    return Ruling(
        when=When.at(t),
        rule=row["rule"],
        on=t,
        verdict="confirm" if row["status"] == "confirmed" else "dismiss",
        seat=row["seat"] if row["ruled_seat"] is None else row["ruled_seat"],
        penalty=row["ruled_penalty"],
    )


def _window(incident: Incident) -> dict[str, Any]:
    """The stretch that its clip shows, and the moments that decide it."""
    start = incident.t - _LONGEST_RUN_UP_S
    times = {round(event.when.t, 2) for event in incident.finding.evidence} or {incident.t}
    moments = sorted(t for t in times if start < t < incident.t + _LONGEST_RUN_UP_S) or [incident.t]
    return {
        "clip_start": max(moments[0] - _RUN_UP_S, 0),
        "clip_end": moments[-1] + _AFTERMATH_S,
        # In the last, the hand that hid the tiles has gone.
        "key_frames": json.dumps([*moments, round(moments[-1] + _AFTERMATH_S - 0.5, 2)]),
    }


def _summary(hand: Hand) -> dict[str, Any]:
    seats, turn = hand.start.seats, hand.start.oya
    for event in hand.events:
        if isinstance(event, Draw | Call):
            turn = event.actor
        elif isinstance(event, Discard) and event.actor in seats:
            turn = seats[(seats.index(event.actor) + 1) % len(seats)]
    return {
        "seats": seats,
        "standing": asdict(hand.position),
        "turn": None if hand.result.kind else turn,
        "deltas": hand.result.deltas,
        "deposits": hand.result.deposits,
        "result": hand.result.to_json(),
    }
