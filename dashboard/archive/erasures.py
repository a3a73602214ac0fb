"""What the shop holds of one customer, or of one table for a time, and erasing it."""

import json
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from sqlite3 import Connection

from pydantic import BaseModel

from dashboard.archive.customers import games_naming
from dashboard.archive.database import Database
from dashboard.archive.evidence import Evidence
from dashboard.archive.game_log import game_row, read_log
from dashboard.archive.name_erasure import erase_name
from referee import GameLog
from referee.ledger.entries import Ended, Seated

_WAIT_S = 60.0
_SITTING_DOWN_S = 30.0  # People are in the picture a little before a hand and after it.


@dataclass(frozen=True)
class Span:
    """A stretch of one recording, on its own clock."""

    table: str
    footage: str
    start: float
    end: float


@dataclass
class Holding:
    name: str | None = None  # The customer's name. With None, every name in `games` is erased.
    games: list[int] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    hands: list[int] = field(default_factory=list)
    clips: list[int] = field(default_factory=list)  # The ids of their incidents.
    held: list[int] = field(default_factory=list)  # Incidents in dispute, whose clips stay.
    in_play: bool = False  # One of `hands` is still being played.


class Summary(BaseModel):
    games: int
    hands: int
    clips: int
    footage_s: int
    held: list[int]
    tables: list[str]

    @classmethod
    def of(cls, holding: Holding) -> "Summary":
        return cls(
            games=len(holding.games),
            hands=len(holding.hands),
            clips=len(holding.clips),
            footage_s=round(sum(span.end - span.start for span in holding.spans)),
            held=holding.held,
            tables=sorted({span.table for span in holding.spans}),
        )


class Erasure(Summary):
    id: int
    at: float
    who: str


class Erasures:
    def __init__(self, database: Database, evidence: Evidence) -> None:
        self._database, self._evidence = database, evidence

    def of_customer(self, name: str) -> Holding:
        with self._database.reading() as db:
            games = games_naming(db, name)
            spans = [span for game in games for span in _sat(db, game, name)]
            return _holding(db, spans, name, games)

    def of_table(self, table: str, since: float, until: float) -> Holding:
        """What is held of a table between two Unix times."""
        query = """SELECT footage, max(start, start + ?2 - at), min(end, start + ?3 - at) FROM hands
                   WHERE table_id = ?1 AND footage NOT NULL
                   AND at + end - start >= ?2 AND at <= ?3"""
        with self._database.reading() as db:
            spans = [Span(table, *row) for row in db.execute(query, [table, since, until])]
            return _holding(db, spans + _recorded(db, table, since, until))

    def erase_span(self, table: str, start: float, end: float) -> None:
        """Erase a span on a table box, as ordered by the dashboard's PC.

        A box is never told customers' names, so it clears the notes that might hold one.
        """
        own = "SELECT id FROM incidents WHERE table_id = ? AND clip_end >= ? AND clip_start <= ?"
        with self._database.writing() as db:
            db.execute(f"UPDATE incidents SET note = '' WHERE id IN ({own})", [table, start, end])
            query = f"UPDATE decisions SET note = NULL WHERE incident IN ({own})"
            db.execute(query, [table, start, end])
            holding = _holding(db, [Span(table, table, start, end)])
        self.erase(holding, "dashboard")

    def erase(self, holding: Holding, who: str) -> Erasure:
        """Erase all but the footage, which the service deletes.

        Moves and scores stay, with no name.
        """
        summary = Summary.of(holding)
        with self._database.writing() as db:
            for name in [holding.name] if holding.name else _names(db, holding.games):
                erase_name(db, name, holding.games, everywhere=bool(holding.name))
            own = "SELECT value FROM json_each(?)"
            hands, clips = [json.dumps(holding.hands)], [json.dumps(holding.clips)]
            db.execute(f"UPDATE logs SET observations = NULL WHERE hand IN ({own})", hands)
            db.execute(f"UPDATE incidents SET clip = 'expired' WHERE id IN ({own})", clips)
            values = [time.time(), who, summary.model_dump_json()]
            made = db.execute(
                "INSERT INTO erasures VALUES (NULL, ?, ?, ?) RETURNING id, at", values
            )
            number, at = made.fetchall()[0]
        self._evidence.delete_strays()
        # SQLite leaves what was deleted in free pages, and in its write-ahead log.
        with closing(sqlite3.connect(self._database.path, _WAIT_S, isolation_level=None)) as db:
            db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return Erasure(id=number, at=at, who=who, **dict(summary))

    def listed(self) -> list[Erasure]:
        """The latest hundred, newest first."""
        with self._database.reading() as db:
            rows = db.execute("SELECT * FROM erasures ORDER BY id DESC LIMIT 100").fetchall()
        return [Erasure(**dict(row) | json.loads(row["summary"])) for row in rows]


def _sat(db: Connection, game: int, name: str) -> list[Span]:
    """The spans in which a customer was seated: their hands, and any recording in between."""
    log, row = read_log(db, game), game_row(db, game)
    query = "SELECT footage, start, end FROM hands WHERE game = ? AND footage NOT NULL"
    spans = [
        Span(row["table_id"], footage, start - _SITTING_DOWN_S, end + _SITTING_DOWN_S)
        for footage, start, end in db.execute(query, [game])
        if _sat_between(log, name, start, end)
    ]
    changes = [entry for entry in log.in_force if isinstance(entry, Seated | Ended)]
    for entry, until in zip(
        changes, [*(each.at for each in changes[1:]), time.time()], strict=True
    ):
        if isinstance(entry, Seated) and name in entry.players and row["source"] is None:
            ended = any(isinstance(each, Ended) and each.id < entry.id for each in changes)
            spans += [] if ended else _recorded(db, row["table_id"], entry.at, until)
    return spans


def _sat_between(log: GameLog, name: str, start: float, end: float) -> bool:
    during = (names for t, names in log.seatings if t is not None and start <= t <= end)
    return any(name in names for names in (log.players_at(start), *during))


def _recorded(db: Connection, table: str, since: float, until: float) -> list[Span]:
    """The spans recorded between two Unix times.

    They come from the spells, which cover all of the recording and have both clocks' times.
    """
    query = """SELECT footage, max(start, start + ?2 - at), min(end, start + ?3 - at) FROM spells
               WHERE table_id = ?1 AND at + end - start >= ?2 AND at <= ?3"""
    return [Span(table, *row) for row in db.execute(query, [table, since, until])]


def _merged(spans: Sequence[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda each: (each.footage, each.start)):
        last = merged[-1] if merged else None
        if last and last.footage == span.footage and span.start <= last.end + 1:
            merged[-1] = Span(last.table, last.footage, last.start, max(last.end, span.end))
        else:
            merged.append(span)
    return merged


def _holding(
    db: Connection, spans: Sequence[Span], name: str | None = None, games: Sequence[int] = ()
) -> Holding:
    holding = Holding(name, list(games), _merged(spans))
    hands = """SELECT id, game, finished FROM hands
               WHERE table_id = :table AND footage = :footage AND end >= :start AND start <= :end"""
    clips = """SELECT id, held FROM incidents WHERE table_id = :table AND footage = :footage
               AND clip_end >= :start AND clip_start <= :end
               AND clip IN ('wanted', 'masked', 'open')"""
    for span in holding.spans:
        for hand, game, finished in db.execute(hands, vars(span)):
            holding.in_play |= not finished
            holding.hands.append(hand)
            if not name:
                holding.games.append(game)
        for incident, held in db.execute(clips, vars(span)):
            (holding.held if held else holding.clips).append(incident)
    for ids in (holding.games, holding.hands, holding.clips, holding.held):
        ids[:] = sorted(set(ids))
    return holding


def _names(db: Connection, games: Sequence[int]) -> set[str]:
    seated = (e for game in games for e in read_log(db, game).entries if isinstance(e, Seated))
    return {name for entry in seated for name in entry.players if name}
