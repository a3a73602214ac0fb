import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier
from types import SimpleNamespace

import pytest

from dashboard import ArchiveError
from dashboard.archive import schema
from dashboard.archive.database import Database

FIRST = """
CREATE TABLE games (id INTEGER PRIMARY KEY, name TEXT);  -- A semicolon; in a comment.
CREATE TABLE hands (game REFERENCES games ON DELETE CASCADE);
CREATE TRIGGER dealt AFTER INSERT ON games BEGIN INSERT INTO hands VALUES (new.id); END;
INSERT INTO games VALUES (1, 'a;b')
"""
REBUILT = """
CREATE TABLE rebuilt (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO rebuilt SELECT * FROM games; DROP TABLE games; ALTER TABLE rebuilt RENAME TO games;
"""


@pytest.fixture
def upgraded_by(tmp_path, monkeypatch):
    """Makes an archive of version 1, and gives version 2 this Python step."""

    def prepare(upgrade):
        scripts = [tmp_path / "001-first.sql", tmp_path / "002-rebuilt.sql"]
        for script, text in zip(scripts, (FIRST, REBUILT), strict=True):
            script.write_text(text)
        (tmp_path / "upgrade_002.py").touch()
        module = SimpleNamespace(upgrade=upgrade)
        monkeypatch.setitem(sys.modules, f"{schema.__name__}.upgrade_002", module)
        monkeypatch.setattr(schema, "_SCRIPTS", scripts[:1])
        Database(tmp_path / "db").close()
        monkeypatch.setattr(schema, "_SCRIPTS", scripts)
        return tmp_path / "db"

    return prepare


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        queries = ("PRAGMA user_version", "SELECT name FROM games", "SELECT count(*) FROM hands")
        return [db.execute(query).fetchone()[0] for query in queries]


def open_at_once(path):
    start = Barrier(6)

    def open_it(_):
        start.wait()
        Database(path).close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(open_it, range(6)))


def test_an_archive_that_several_open_at_once_is_upgraded_once(upgraded_by):
    path = upgraded_by(lambda db: db.execute("UPDATE games SET name = name || '!'"))
    open_at_once(path)
    assert contents(path) == [2, "a;b!", 1]


def test_several_may_create_an_archive_at_once(tmp_path):
    for attempt in range(10):
        open_at_once(path := tmp_path / str(attempt))
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.parametrize("mistake", ["DELETE FROM games", "DELETE FROM no_such_table"])
def test_an_upgrade_that_fails_changes_nothing(upgraded_by, mistake):
    path = upgraded_by(lambda db: db.execute(mistake))
    with pytest.raises(ArchiveError):
        Database(path)
    assert contents(path) == [1, "a;b", 1]
