"""Judges one stored hand: its incidents, staff's decisions on them, and its result."""

import json
from copy import deepcopy
from sqlite3 import Connection, Row
from typing import Any

from dashboard.archive.repeats import times_before
from dashboard.archive.tellings import stored_book
from referee import (
    Event,
    Game,
    GameLog,
    Hand,
    HandStart,
    Incident,
    Ruling,
    StaffEntry,
    When,
    chombo_payments,
    dismissals,
    play_hand,
)

_RUN_UP_S, _AFTERMATH_S, _LONGEST_RUN_UP_S = 4.0, 2.5, 20.0
_DECIDED = ("confirmed", "dismissed")
_NO_TIME = When.at(0)


class Case:
    """One hand to judge. `before` is the state of the game at its start."""

    def __init__(
        self, db: Connection, hand: Row, events: list[Event], log: GameLog, before: Game
    ) -> None:
        self._db, self._hand, self._events, self._log = db, hand, events, log
        self._before = before
        self.book = stored_book(db, log.books[hand["id"]])
        self._finished = bool(hand["finished"]) or log.ended or hand["id"] != log.hands[-1]
        self._played: dict[tuple[object, ...], tuple[Hand, Game]] = {}

    def _play(self, words: list[Event]) -> tuple[Hand, Game]:
        """Play the hand with these entries and rulings by staff. The result is cached."""
        memo = tuple((word.id, word) for word in words)
        if memo not in self._played:
            game, counted = deepcopy(self._before), self._log.counted.get(self._hand["id"])
            options = {"finished": self._finished, "counted": counted}
            hand = play_hand(game, self._hand["number"], self._events, words, self.book, **options)
            self._played[memo] = hand, game
        return self._played[memo]

    def _rows(self) -> list[Row]:
        query = "SELECT * FROM incidents WHERE hand = ? AND origin != 'bookmark' ORDER BY id"
        return self._db.execute(query, [self._hand["id"]]).fetchall()

    def staff_words(self, supposed: int | None = None) -> list[Event]:
        """Staff's entries and rulings as events, treating `supposed` as confirmed too."""
        rows = self._rows()
        decided = [row for row in rows if row["status"] in _DECIDED or row["id"] == supposed]
        words = [_entry(row) for row in rows if row["origin"] == "staff"]
        words += [_ruling(row, _key(row)) for row in decided]
        confirmed = [r for r in decided if r["status"] == "confirmed" and r["origin"] != "staff"]
        found = {each.key for each in self._play(words)[0].incidents} if confirmed else set()
        # A confirmed incident stands, even if the camera's latest version of the hand lacks it.
        for row in confirmed:
            if _key(row) not in found:
                words += [_entry(row), _ruling(row, _entry_key(row))]
        return words

    def as_decided(self, supposed: int | None = None) -> tuple[Hand, Game]:
        """The hand and the game after it, counting only confirmed incidents."""
        words = self.staff_words(supposed)
        while undecided := dismissals(self._play(words)[0].incidents, words):
            words += undecided
        return self._play(words)

    def file_incidents(self, now: float) -> None:
        """Store new incidents, update undecided ones, and withdraw those no longer found."""
        rows, hand = self._rows(), self._hand
        found = {each.key: each for each in self._play(self.staff_words())[0].incidents}
        for row in sorted(rows, key=lambda row: row["status"] not in _DECIDED):
            found.pop(_entry_key(row), None)
            incident = found.pop(_key(row), None)
            if row["status"] in _DECIDED or row["origin"] == "staff":
                continue  # Its card stays as it was when it was decided.
            changes: dict[str, Any] = {"status": "withdrawn"}
            if incident:
                changes = self._columns(incident, row["raised_t"], row["at"]) | {"status": "open"}
                changes |= _window(incident) if row["clip"] == "wanted" else {}
                # A new version makes a decision on the outdated card fail, so that staff never
                # confirm a seat or a penalty that they did not see.
                differs = any(changes[key] != row[key] for key in ("seat", "penalty"))
                changes["version"] = row["version"] + differs
            settings = ", ".join(f"{column} = :{column}" for column in changes)
            self._db.execute(
                f"UPDATE incidents SET {settings} WHERE id = :id", changes | {"id": row["id"]}
            )
        for incident in found.values():
            if hand["judged_after"] is None or incident.t > hand["judged_after"]:
                self._raise(incident, now)
        for row in self._rows():
            payments = json.dumps(self._payments(row))
            if payments != row["payments"]:
                query = "UPDATE incidents SET payments = ? WHERE id = ?"
                self._db.execute(query, [payments, row["id"]])

    def _raise(self, incident: Incident, now: float) -> None:
        hand = self._hand
        at = hand["at"] + (incident.t - hand["start"] if hand["footage"] else 0)
        insert_incident(
            self._db,
            **self._columns(incident, incident.t, at),
            **_window(incident),
            hand=hand["id"],
            table_id=hand["table_id"],
            origin="referee",
            rule=incident.rule,
            key=incident.key,
            raised_t=incident.t,
            players=json.dumps(self._log.players_at(incident.t)),
            at=at,
            kept=now,
            footage=hand["footage"],
            clip="wanted" if hand["footage"] else "missing",
        )

    def _columns(self, incident: Incident, raised_t: float, at: float) -> dict[str, Any]:
        told = incident.to_json(timed=self._hand["footage"] is not None)
        evidence = incident.finding.evidence or [incident.finding.event]
        for entry, event in zip(told["evidence"], evidence, strict=True):
            entry["place"] = event.place
        detail = {key: told[key] for key in ("mended_at", "evidence")}
        columns = {key: told[key] for key in ("cause", "seat", "certainty", "penalty")}
        columns["penalty"] = self._for_a_repeat(incident, raised_t, at)
        return columns | {"t": incident.t, "detail": json.dumps(detail)}

    def _for_a_repeat(self, incident: Incident, raised_t: float, at: float) -> str:
        """The incident's penalty, raised if the player has committed this foul before.

        A penalty other than the foul's usual one, such as that for a barred win, is never raised.
        """
        start, cause = self._events[0], incident.finding.cause
        assert isinstance(start, HandStart)
        foul = self.book.for_players(len(start.seats)).foul(incident.rule)
        if incident.seat is None or incident.penalty != foul.penalty_for(cause):
            return incident.penalty
        earlier = times_before(
            self._db, foul, incident.rule, incident.seat, self._hand["game"], raised_t, at
        )
        return foul.penalty_for(cause, earlier)

    def _payments(self, row: Row) -> list[int] | None:
        """The points that an incident moves, or would move if confirmed.

        A win can cancel a chombo.
        """
        seat, penalty = _seat(row), _penalty(row)
        stands = row["status"] in ("open", "confirmed") and penalty in ("chombo", "deposit")
        if seat is None or not stands:
            return None
        hand = self.as_decided(row["id"])[0]
        book = self.book.for_players(len(hand.start.seats))
        if penalty == "deposit" and hand.result.deposits[seat]:
            return [-book.scoring.deposit * (other == seat) for other in range(4)]
        if penalty == "chombo" and seat in hand.result.offenders:
            return chombo_payments([seat], hand.start.seats, hand.position.dealer, book)
        return None


def insert_incident(db: Connection, **columns: Any) -> int:
    names, marks = ", ".join(columns), ", ".join(f":{column}" for column in columns)
    query = f"INSERT INTO incidents ({names}) VALUES ({marks}) RETURNING id"
    return int(db.execute(query, columns).fetchall()[0][0])


def _seat(row: Row) -> int | None:
    seat: int | None = row["seat"] if row["ruled_seat"] is None else row["ruled_seat"]
    return seat


def _penalty(row: Row) -> Any:
    return row["ruled_penalty"] or row["penalty"]


def _key(row: Row) -> str:
    return row["key"] or _entry_key(row)


def _entry_key(row: Row) -> str:
    """The key of the incident that the referee raises for `_entry(row)`."""
    return f"{row['rule']} incident{row['id']}"


def _entry(row: Row) -> Event:
    return StaffEntry(
        when=When.at(row["t"]),
        id=f"incident{row['id']}",
        actor=_seat(row) or 0,
        rule=row["rule"],
        cause=row["cause"],
        pai=json.loads(row["detail"]).get("tile"),
        penalty=_penalty(row),
    )


def _ruling(row: Row, key: str) -> Event:
    """Staff's decision as an event, with the penalty that was on the card that they confirmed."""
    if row["status"] == "dismissed":
        return Ruling(when=_NO_TIME, on=key, verdict="dismiss")
    return Ruling(when=_NO_TIME, on=key, verdict="confirm", seat=_seat(row), penalty=_penalty(row))


def _window(incident: Incident) -> dict[str, Any]:
    """The start and end of an incident's clip, and the times of its key frames."""
    start = incident.t - _LONGEST_RUN_UP_S
    times = {round(event.when.t, 2) for event in incident.finding.evidence} or {incident.t}
    moments = sorted(t for t in times if start < t < incident.t + _LONGEST_RUN_UP_S) or [incident.t]
    return {
        "clip_start": max(moments[0] - _RUN_UP_S, 0),
        "clip_end": moments[-1] + _AFTERMATH_S,
        # The extra key frame shows the tiles after the player's hand has left them.
        "key_frames": json.dumps([*moments, round(moments[-1] + _AFTERMATH_S - 0.5, 2)]),
    }
