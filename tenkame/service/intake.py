"""Stores what tables report, in order, and tries again for as long as the disk refuses it."""

import logging
import sqlite3
from collections.abc import Callable
from threading import Condition, Event, Thread

from dashboard import Archive, Rules, SeenHand, Spell
from referee import HandStart, restore_events
from tenkame.service.worker.messages import Play, Sight

_log = logging.getLogger(__name__)
_MOST_WAITING = 10_000
_STORE_SPELL_EVERY_S = 2.0  # Workers report a growing spell more often, but each write is synced.


def key_of(message: Play | Sight) -> str:
    """The key under which a message replaces earlier ones, which it contains in full."""
    own = message.key if isinstance(message, Play) else f"{message.start:.3f}"
    return f"{message.table} {own}"


def store(archive: Archive, message: Play | Sight) -> None:
    """Raises ValueError for a message that can never be stored."""
    if isinstance(message, Sight):
        archive.spells.store(Spell(**message.model_dump(), footage=message.table))
        return
    events = restore_events(message.events)
    if message.rules is None or not isinstance(events[0], HandStart):
        raise ValueError("a hand needs its start and its rule book")
    archive.hands.store(
        SeenHand(
            key=message.key,
            revision=message.revision,
            table=message.table,
            footage=message.table,
            rules=Rules(*message.rules),
            events=events,
            finished=message.finished,
            date=message.date,
            observations=message.observations,
        )
    )


def _is_the_disks(error: Exception) -> bool:
    """Whether the disk is at fault, and not the message.

    SQLite raises DatabaseError itself for a damaged file. Its subclasses, except OperationalError,
    mean bad data.
    """
    damaged = type(error) is sqlite3.DatabaseError
    return damaged or isinstance(error, sqlite3.OperationalError | OSError)


class Intake:
    """Queues reports so that no worker waits, keeping the newest on each hand or spell."""

    def __init__(self, keep: Callable[[Play | Sight], None]) -> None:
        self._stuck = False  # The last write failed because of the disk.
        self._refused: set[str] = set()  # Tables whose latest hand could not be judged.
        self._keep = keep
        self._waiting: dict[str, Play | Sight] = {}
        self._last_spells: dict[str, Sight] = {}  # Each table's latest in the queue or stored.
        self._held: dict[str, Sight] = {}  # The same spell, grown too little to store yet.
        self._changed, self._stopping = Condition(), Event()
        self._thread = Thread(target=self._run, name="intake")

    def start(self) -> None:
        self._thread.start()

    def keeps(self, table: str) -> bool:
        return not self._stuck and table not in self._refused

    def put(self, message: Play | Sight) -> None:
        with self._changed:
            if isinstance(message, Play):
                self._queue(message)
                return
            last = self._last_spells.get(message.table)
            goes_on = last and (last.start, last.cause) == (message.start, message.cause)
            if not goes_on:
                self.store_held(message.table)
            self._held[message.table] = message
            if not (last and goes_on and message.end < last.end + _STORE_SPELL_EVERY_S):
                self.store_held(message.table)

    def store_held(self, table: str) -> None:
        """Store the table's spell as far as it has been reported, as a clip is waiting for it."""
        with self._changed:
            if (spell := self._held.pop(table, None)) and len(self._waiting) < _MOST_WAITING:
                self._last_spells[table] = spell
                self._queue(spell)

    def _queue(self, message: Play | Sight) -> None:
        self._waiting[key_of(message)] = message
        self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            for table in list(self._held):
                self.store_held(table)
            self._stopping.set()
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._stopping.is_set())
                if not self._waiting:
                    return
                key, message = next(iter(self._waiting.items()))
            try:
                self._keep(message)
                if isinstance(message, Play):
                    self._refused.discard(message.table)
            except Exception as error:
                if not _is_the_disks(error):
                    _log.exception("table %s: a report could not be judged", message.table)
                    if isinstance(message, Play):
                        self._refused.add(message.table)
                else:
                    self._stuck = True
                    _log.error("the archive cannot be written (%s); trying again", error)
                    if not self._stopping.wait(2):
                        continue
            self._stuck = False
            with self._changed:
                if self._waiting[key] is message:
                    del self._waiting[key]
