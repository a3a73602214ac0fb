"""The SQLite file: transactions, and room to write on a full disk."""

import os
import shutil
import sqlite3
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from dashboard.archive.schema import migrate
from dashboard.errors import ArchiveError

_RESERVE_BYTES = 16_000_000
_LOW_BYTES = 2_000_000  # More than any one transaction writes.
_MOST_SPARE = 6


@contextmanager
def explained() -> Iterator[None]:
    """Turns SQLite's errors into an ArchiveError that says what to do."""
    try:
        yield
    except sqlite3.OperationalError as error:  # Locked, read-only or out of room.
        raise ArchiveError("archive-unusable", error) from error
    except sqlite3.DatabaseError as error:
        raise ArchiveError("archive-damaged") from error


def check_pages(db: sqlite3.Connection) -> None:
    """Check every page for damage. Opening a database reads only its first."""
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise ArchiveError("archive-damaged")


def refuse_if_empty(path: Path) -> None:
    """Refuse an empty file, which SQLite would treat as new, deleting its write-ahead log."""
    if not path.stat().st_size:
        raise ArchiveError("archive-empty")


def _refuse_if_read_only(path: Path) -> None:
    """Refuse a read-only archive now, since SQLite would fail only at the first write."""
    for file in (path.parent, path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        # The last two come and go as others open the archive, and a missing file has no access.
        with suppress(FileNotFoundError):
            before = file.stat().st_ctime_ns
            if not os.access(file, os.W_OK) and file.stat().st_ctime_ns == before:
                raise ArchiveError("archive-read-only", file.absolute().name)


def _create_if_missing(path: Path) -> None:
    """Create the archive atomically, so that a kill cannot leave an empty file behind."""
    if path.exists():
        return
    with FileLock(f"{path}.lock"):
        if not path.exists():
            part = Path(f"{path}.part")
            for stale in (part, Path(f"{path}-wal")):  # An old log would corrupt the new file.
                stale.unlink(missing_ok=True)
            migrate(part)
            part.rename(path)


def _use_wal(db: sqlite3.Connection) -> None:
    """Switch to WAL mode. SQLite ignores its busy timeout for this, so we retry."""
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
        # Connections are reused, because a new one must parse the schema, which is slower than most
        # queries.
        self._spare: deque[sqlite3.Connection] = deque()
        _refuse_if_read_only(path)
        with explained():
            self._make_room()
            _create_if_missing(path)
            refuse_if_empty(path)
            migrate(path)
            # While one connection stays open, the others close without a checkpoint.
            self._keeper = self._connect()
            _use_wal(self._keeper)

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, 20, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA synchronous = FULL")  # Shops switch the PC off at the wall.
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
            db.close()  # Closing rolls back, whatever state the connection is in.
            raise
        if len(self._spare) < _MOST_SPARE:
            self._spare.append(db)
        else:
            db.close()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN", "ROLLBACK")

    @contextmanager
    def writing(self, *, news: bool = True) -> Iterator[sqlite3.Connection]:
        """A write transaction. With `news`, open pages are told to refresh."""
        self._make_room()
        with self._transaction("BEGIN IMMEDIATE", "COMMIT") as db:
            yield db
            if news:
                db.execute("UPDATE meta SET value = value + 1 WHERE key = 'revision'")

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self.path.parent).free

    def _make_room(self) -> None:
        """If the disk is full, shrink the reserve file to make room for a write."""
        if self._free_bytes() < _LOW_BYTES:
            with suppress(FileNotFoundError):
                os.truncate(self._reserve, max(self._reserve.stat().st_size - _LOW_BYTES, 0))

    def keep_reserve(self) -> None:
        if self._free_bytes() > 2 * _RESERVE_BYTES:
            with self._reserve.open("ab") as file:
                # Zeros would take no room on a disk that compresses.
                file.write(os.urandom(max(_RESERVE_BYTES - file.tell(), 0)))

    def check(self) -> None:
        with explained(), self.reading() as db:
            check_pages(db)

    def close(self) -> None:
        spare, self._spare = self._spare, deque()
        for db in (*spare, self._keeper):
            db.close()
