"""The SQLite file: transactions, and room to write on a full disk."""

import os
import shutil
import sqlite3
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from dashboard.archive.errors import ArchiveError
from dashboard.archive.schema import migrate

_RESERVE_BYTES = 16_000_000
_LOW_BYTES = 2_000_000  # More than any one transaction writes.
_MOST_SPARE = 6
_DAMAGED = "the archive is damaged; `tenkame restore` a backup into a new folder"


def _unusable(error: sqlite3.DatabaseError) -> ArchiveError:
    if isinstance(error, sqlite3.OperationalError):  # Locked, read-only or out of room.
        return ArchiveError(f"the archive cannot be opened: {error}")
    return ArchiveError(_DAMAGED)


def _use_wal(db: sqlite3.Connection) -> None:
    """SQLite refuses this at once, with no waiting, while another connection is asking for it."""
    for tries_left in reversed(range(100)):
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not tries_left:
                raise
            time.sleep(0.02)


class Database:
    """Safe across threads and processes, since each use has a connection to itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._reserve = path.with_name("reserve")
        # Reading the schema afresh costs many times what most uses do.
        self._spare: deque[sqlite3.Connection] = deque()
        try:
            self._make_room()
            migrate(path)
            # While one connection stays open, the others close without a checkpoint.
            self._keeper = self._connect()
            _use_wal(self._keeper)
        except sqlite3.DatabaseError as error:
            raise _unusable(error) from error

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, 20, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA synchronous = FULL")  # At closing time someone pulls the plug.
        return db

    @contextmanager
    def _transaction(self, begin: str, end: str) -> Iterator[sqlite3.Connection]:
        try:
            db = self._spare.pop()
        except IndexError:
            db = self._connect()
        try:
            db.execute(begin)
            yield db
            db.execute(end)
        except BaseException:
            db.close()  # Which rolls back, whatever state it is in.
            raise
        if len(self._spare) < _MOST_SPARE:
            self._spare.append(db)
        else:
            db.close()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN", "ROLLBACK")

    @contextmanager
    def writing(self, *, news: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. `news` is whether open pages should hear of it."""
        self._make_room()
        with self._transaction("BEGIN IMMEDIATE", "COMMIT") as db:
            yield db
            if news:
                db.execute("UPDATE meta SET value = value + 1 WHERE key = 'revision'")

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self.path.parent).free

    def _make_room(self) -> None:
        """Give up part of the reserve when something has filled the disk."""
        if self._free_bytes() < _LOW_BYTES:
            with suppress(FileNotFoundError):
                os.truncate(self._reserve, max(self._reserve.stat().st_size - _LOW_BYTES, 0))

    def keep_reserve(self) -> None:
        if self._free_bytes() > 2 * _RESERVE_BYTES:
            with self._reserve.open("ab") as file:
                # Zeros would take no room on a disk that compresses.
                file.write(os.urandom(max(_RESERVE_BYTES - file.tell(), 0)))

    def check(self) -> None:
        """Opening reads only the first page, and this reads them all."""
        try:
            with self.reading() as db:
                if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                    raise ArchiveError(_DAMAGED)
        except sqlite3.DatabaseError as error:
            raise _unusable(error) from error

    def copy_to(self, path: Path) -> None:
        """A consistent copy, also while others write."""
        with closing(self._connect()) as db:
            db.execute("VACUUM INTO ?", [str(path)])

    def close(self) -> None:
        spare, self._spare = self._spare, deque()
        for db in (*spare, self._keeper):
            db.close()
