"""The archive's versions. A released one is never edited: a change is one more version.

Version N is made by `NNN-name.sql`, and then by `upgrade(db)` in `upgrade_NNN.py` if there is such
a module. Foreign keys are not enforced meanwhile, so a table can be rebuilt without its deletion
cascading. They are checked at the end.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from importlib import import_module
from pathlib import Path

from dashboard.errors import ArchiveError

_SCRIPTS = sorted(Path(__file__).parent.glob("*.sql"))
_UPGRADE_WAIT_S = 3600.0  # For another process that is upgrading the same archive.


def migrate(path: Path) -> None:
    """Create or upgrade the archive, in one transaction. If that fails, the file is unchanged."""
    with closing(sqlite3.connect(path, _UPGRADE_WAIT_S, isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        if _version(db) == len(_SCRIPTS):
            return
        db.execute("BEGIN IMMEDIATE")
        done = _version(db)  # Asked again, as another process may have held the lock first.
        for number, script in enumerate(_SCRIPTS[done:], done + 1):
            for statement in _statements(script.read_text(encoding="utf-8")):
                db.execute(statement)
            if script.with_name(f"upgrade_{number:03}.py").exists():
                import_module(f"{__name__}.upgrade_{number:03}").upgrade(db)
            db.execute(f"PRAGMA user_version = {number}")
        if broken := db.execute("PRAGMA foreign_key_check").fetchone():
            raise ArchiveError("archive-inconsistent", broken["table"], broken["parent"])
        db.execute("COMMIT")


def _version(db: sqlite3.Connection) -> int:
    version = int(db.execute("PRAGMA user_version").fetchone()[0])
    if version > len(_SCRIPTS):
        raise ArchiveError("archive-newer")
    return version


def _statements(script: str) -> Iterator[str]:
    """One at a time, since `executescript` would commit the transaction first."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
