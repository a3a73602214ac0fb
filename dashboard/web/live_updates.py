"""Caches what open pages poll for, so that it is looked up once for all of them."""

import time
from dataclasses import dataclass
from threading import Lock

from dashboard.archive import Archive
from dashboard.archive.types import Alert, IncidentFilter, StoredGame
from dashboard.shop import Shop

LOOK_EVERY_S = 0.1
ALERTS_FOR_S = 3600  # An older incident no longer alerts, but stays in the review list.
WAITS_FOR_S = 24 * 3600  # An older open incident is not counted on the floor.


@dataclass(frozen=True)
class Beat:
    revision: int
    health: tuple[tuple[object, ...], ...]  # Of each table, its id first.


@dataclass(frozen=True)
class Waiting:
    counts: dict[tuple[str, str, str], int]  # Open incidents, by table, rule and status.
    alerts: list[Alert]
    uncut_clips: list[tuple[str, int]]  # How many, by table.


class Pulse:
    def __init__(self, archive: Archive, shop: Shop) -> None:
        self._archive, self._shop = archive, shop
        self._lock = Lock()
        self._beat, self._looked = Beat(-1, ()), -LOOK_EVERY_S
        self._games: dict[str, tuple[int, StoredGame | None]] = {}
        self._waiting: tuple[object, Waiting] = (None, Waiting({}, [], []))

    def beat(self) -> Beat:
        with self._lock:
            if time.monotonic() - self._looked >= LOOK_EVERY_S / 2:
                health = tuple(
                    (t.id, t.name, t.state, t.cause, t.link, t.recording, *t.signals[-1:])
                    for t in self._shop.tables()
                )
                self._beat, self._looked = Beat(self._archive.revision(), health), time.monotonic()
            return self._beat

    def game(self, table: str) -> StoredGame | None:
        revision = self._archive.revision()
        if (known := self._games.get(table)) is None or known[0] != revision:
            self._games[table] = known = (revision, self._archive.games.latest(table))
        return known[1]

    def waiting(self) -> Waiting:
        tallies = self._archive.tallies
        # Incidents age out without a new revision, so the cache also expires each minute.
        key = (self._archive.revision(), time.monotonic() // 60)
        if (known := self._waiting)[0] != key:
            now = time.time()
            alerts = tallies.alerts(now - ALERTS_FOR_S)
            counts = tallies.incidents(IncidentFilter(status="open", since=now - WAITS_FOR_S))
            waiting = Waiting(counts, alerts, self._archive.evidence.uncut())
            self._waiting = known = (key, waiting)
        return known[1]
