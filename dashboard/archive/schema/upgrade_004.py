"""Turns each game's columns and corrections into a log, and ties them to events by id.

Version 3 matched corrections and incidents to events by their times. That is done one last time
here. This writes plain JSON, so that it goes on giving version 4 whatever the code becomes.
"""

import json
import zlib
from collections import Counter
from sqlite3 import Connection, Row
from typing import Any

_Plain = dict[str, Any]
_DRIFT_S = 1.5
_ONCE_A_HAND = (
    "tile-count",
    "riichi-hand-change",
    "last-tile-kan",
    "furiten-riichi",
    "noten-riichi",
)


def upgrade(db: Connection) -> None:
    for game in db.execute("SELECT * FROM games ORDER BY id").fetchall():
        for entry in _entries(db, game):
            body = json.dumps({"at": game["at"]} | entry)
            db.execute("INSERT INTO entries VALUES (NULL, ?, ?)", [game["id"], body])
    db.execute("UPDATE games SET outdated = TRUE")
    db.execute("UPDATE incidents SET raised_t = t")
    db.execute("DROP TABLE corrections")
    for table, column in (
        *(("games", name) for name in ("stated", "players", "winds", "from_start")),
        ("hands", "stated"),
    ):
        db.execute(f"ALTER TABLE {table} DROP COLUMN {column}")


def _entries(db: Connection, game: Row) -> list[_Plain]:
    hands = db.execute("SELECT * FROM hands WHERE game = ? ORDER BY id", [game["id"]]).fetchall()
    start: _Plain = {"wind": 0, "kyoku": 1, "honba": 0, "pot": 0} if game["from_start"] else {}
    began = {"kind": "began", "start": start, "opened": bool(game["from_start"])}
    began |= {"winds": game["winds"], "seats": [0, 1, 2, 3]}
    entries = [began, {"kind": "seated", "players": json.loads(game["players"])}]
    for hand in hands:
        events = _name_events(db, hand["id"])
        if hand is hands[0] and (scores := events[0].get("scores")):
            start |= {"scores": scores, "pot": 1000 * events[0].get("kyotaku", 0)}
            began["opened"] = True
        entries.append({"kind": "dealt", "hand": hand["id"], "book": hand["rule_book"]})
        if hand["stated"]:
            entries.append({"kind": "corrected", "hand": hand["id"], "said": _said(hand)})
        entries += _corrections(db, hand["id"], events)
        _name_incidents(db, hand["id"], events, game["players"])
    if game["stated"]:
        entries.append({"kind": "corrected", "said": _said(game)})
    if game["ended"]:
        entries.append({"kind": "ended"})
    return entries


def _said(row: Row) -> _Plain:
    return {key: value for key, value in json.loads(row["stated"]).items() if value is not None}


def _name_events(db: Connection, hand: int) -> list[_Plain]:
    """A hand's stored events, with the ids that they get when they are read."""
    (packed,) = db.execute("SELECT events FROM logs WHERE hand = ?", [hand]).fetchone()
    events: list[_Plain] = json.loads(zlib.decompress(packed))
    counts: Counter[str] = Counter()
    for event in events:
        kind = f"{event['type']}{event.get('actor', '')}"
        counts[kind] += 1
        event["id"] = f"{hand}/{kind}#{counts[kind]}"
    return events


def _nearest(events: list[_Plain], kind: str, actor: int | None, t: float) -> _Plain | None:
    alike = [event for event in events if (event["type"], event.get("actor")) == (kind, actor)]
    event = min(alike, key=lambda each: abs(each["when"]["t"] - t), default=None)
    return event if event and abs(event["when"]["t"] - t) < _DRIFT_S else None


def _corrections(db: Connection, hand: int, events: list[_Plain]) -> list[_Plain]:
    entries = []
    for row in db.execute("SELECT * FROM corrections WHERE hand = ? ORDER BY id", [hand]):
        # A correction that no longer matches an event is kept, and is listed as lapsed.
        lost = {"type": row["type"], "actor": row["actor"], "id": f"{hand}/lost"}
        was = _nearest(events, row["type"], row["actor"], row["t"]) or lost
        entry = {"kind": "changed", "hand": hand, "event": was["id"], "was": was}
        entries.append(
            entry | {"changes": json.loads(row["changes"]), "who": row["who"], "at": row["at"]}
        )
    return entries


def _name_incidents(db: Connection, hand: int, events: list[_Plain], players: str) -> None:
    for row in db.execute("SELECT * FROM incidents WHERE hand = ?", [hand]).fetchall():
        key = _key(row, events) if row["origin"] == "referee" else None
        query = "UPDATE incidents SET key = ?, players = ? WHERE id = ?"
        db.execute(query, [key, players, row["id"]])
    # An incident that follows from a staff-entered foul takes its key from that entry.
    db.execute(
        """UPDATE incidents SET key = rule || ' incident' || (
             SELECT id FROM incidents AS entered
             WHERE hand = ?1 AND origin = 'staff' AND abs(entered.t - incidents.t) < 0.011)
           WHERE hand = ?1 AND origin = 'referee' AND key IS NULL""",
        [hand],
    )


def _key(incident: Row, events: list[_Plain]) -> str | None:
    rule, t = incident["rule"], incident["t"]
    if rule in _ONCE_A_HAND:
        return f"{rule} {events[0]['id']} seat {incident['seat']}"
    evidence = json.loads(incident["detail"])["evidence"]
    if not evidence or "t" not in evidence[0]:  # In a record, an event's time is its number.
        event = next((each for each in events if each["when"]["t"] == t), None)
    else:
        about = min(
            evidence, key=lambda told: abs(told["t"] - t) + (told["type"] == "console-touch")
        )
        about = evidence[-1] if rule == "premature-draw" else about
        event = _nearest(events, about["type"], about.get("actor"), about["t"])
    return f"{rule} {event['id']}" if event else None
