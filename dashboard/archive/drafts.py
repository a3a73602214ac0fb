"""Long work on games, done in memory so that the archive is locked only to save the result.

SQLite has one writer at a time. Judging 500 hands takes seconds, during which no staff decision or
live hand could be stored. So the judging is done on an in-memory copy, called a draft, and the
result is saved in one short transaction.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from sqlite3 import Connection
from typing import Any, TypeAlias

from dashboard.archive.database import Database
from dashboard.errors import Conflict

_Rows: TypeAlias = dict[int, tuple[Any, ...]]  # By their first column, which is the primary key.

_HAND_IDS = "SELECT id FROM hands WHERE game = ?1"
# How to select a game's rows in each table. A table comes after those that it refers to.
_OF_A_GAME = {
    "games": "id = ?1",
    "hands": "game = ?1",
    "logs": f"hand IN ({_HAND_IDS})",
    "entries": "game = ?1",
    "incidents": f"hand IN ({_HAND_IDS})",
    "decisions": f"incident IN (SELECT id FROM incidents WHERE hand IN ({_HAND_IDS}))",
}
_LONG_GAME_HANDS = 25
_ONE_EDIT = {"hands": 1, "entries": 4, "decisions": 1}
_MOST_DRAFTS = 4


class _Overtaken(Conflict):
    """The game was changed while its draft was being worked on."""


def writing_game(database: Database, game: int) -> AbstractContextManager[Connection]:
    """A transaction for one edit that judges a game again. A long upload is edited as a draft.

    A live game is never drafted, because the camera would keep changing it meanwhile.
    """
    query = """SELECT count(*) FROM hands JOIN games ON games.id = game
               WHERE game = ? AND source IS NOT NULL"""
    with database.reading() as db:
        (hands,) = db.execute(query, [game]).fetchone()
    return drafting(database, game, _ONE_EDIT) if hands > _LONG_GAME_HANDS else database.writing()


def edit_game(database: Database, game: int, edit: Callable[[Connection], None]) -> None:
    """Like `writing_game`, but try again if another write changes the game during the draft.

    Staff may decide two incidents of one upload at once, or while its clips are being stored.
    """
    for _ in range(_MOST_DRAFTS - 1):
        with suppress(_Overtaken), writing_game(database, game) as db:
            return edit(db)
    with writing_game(database, game) as db:
        return edit(db)


@contextmanager
def drafting(database: Database, game: int | None, new: dict[str, int]) -> Iterator[Connection]:
    """An in-memory archive with only the rule books and `game`. Its changes are saved on exit.

    `new` is the most rows that each table may gain. Their ids are set aside now, because summaries
    and keys quote them. New incidents are numbered as they are saved.
    Raises Conflict, and saves nothing, if the game is changed meanwhile.
    """
    with database.writing(news=False) as db:
        last_ids = dict(db.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
        _set_last_ids(db, {table: last_ids.get(table, 0) + more for table, more in new.items()})
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as draft:
        draft.row_factory = sqlite3.Row
        with database.reading() as db:
            schema = "SELECT sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*' ORDER BY rowid"
            for (statement,) in db.execute(schema):
                draft.execute(statement)
            original = _rows_of(db, game)
            before = {"rule_books": _rows(db, "rule_books")} | original
        for table, rows in before.items():
            _insert(draft, table, list(rows.values()))
        _set_last_ids(draft, last_ids)
        yield draft
        after = {table: _rows(draft, table) for table in before}
    try:
        with database.writing() as db:
            if _rows_of(db, game) != original:
                raise _Overtaken("game-moved-on")
            for table, rows in after.items():
                _save(db, table, before[table], rows)
    # Someone has stored the same hands, or a rule book with that id.
    except sqlite3.IntegrityError as error:
        raise _Overtaken("game-moved-on") from error


def _set_last_ids(db: Connection, last_ids: dict[str, int]) -> None:
    db.executemany("DELETE FROM sqlite_sequence WHERE name = ?", [[name] for name in last_ids])
    db.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_ids.items())


def _rows_of(db: Connection, game: int | None) -> dict[str, _Rows]:
    return {table: _rows(db, f"{table} WHERE {own}", game) for table, own in _OF_A_GAME.items()}


def _rows(db: Connection, source: str, *values: object) -> _Rows:
    return {row[0]: tuple(row) for row in db.execute(f"SELECT * FROM {source}", values)}


def _insert(db: Connection, table: str, rows: list[tuple[Any, ...]]) -> None:
    if rows:
        db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def _save(db: Connection, table: str, before: _Rows, after: _Rows) -> None:
    key, *others = (column["name"] for column in db.execute(f"PRAGMA table_info({table})"))
    settings = ", ".join(f'"{name}" = ?{number}' for number, name in enumerate(others, 2))
    changed = [row for id_, row in after.items() if before.get(id_, row) != row]
    db.executemany(f"UPDATE {table} SET {settings} WHERE {key} = ?1", changed)
    db.executemany(f"DELETE FROM {table} WHERE {key} = ?", [[id_] for id_ in before.keys() - after])
    added = [row for id_, row in after.items() if id_ not in before]
    _insert(db, table, [(None, *row[1:]) for row in added] if table == "incidents" else added)
