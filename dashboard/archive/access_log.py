"""The access log: who signed in, watched footage or changed something."""

import json
import time
from collections.abc import Sequence

from pydantic import BaseModel

from dashboard.archive.database import Database

_LINES_KEPT = 200_000


class Access(BaseModel):
    id: int
    at: float
    who: str
    address: str
    action: str
    table: str | None
    subject: str


class Accesses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, who: str, address: str, action: str, table: str | None = None, subject: str = ""
    ) -> None:
        with self._database.writing(news=False) as db:
            values = [time.time(), who, address, action, table, subject]
            added = db.execute("INSERT INTO accesses VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)
            db.execute("DELETE FROM accesses WHERE id <= ? - ?", [added.lastrowid, _LINES_KEPT])

    def page(self, before: int | None, hidden_tables: Sequence[str], limit: int) -> list[Access]:
        """Newest first."""
        query = """
            SELECT *, table_id AS "table" FROM accesses WHERE id < ?
            AND coalesce(table_id, '') NOT IN (SELECT value FROM json_each(?))
            ORDER BY id DESC LIMIT ?
        """
        with self._database.reading() as db:
            rows = db.execute(query, [before or 2**62, json.dumps(hidden_tables), limit])
            return [Access.model_validate(dict(row)) for row in rows]

    def tables(self) -> set[str]:
        """Every table that the log mentions, including those that have been removed."""
        with self._database.reading() as db:
            return {
                row[0] for row in db.execute("SELECT DISTINCT table_id FROM accesses") if row[0]
            }

    def left_during(self, table: str, hand: int) -> list[str]:
        """Who stopped being marked as playing while this hand was still a secret."""
        query = """SELECT DISTINCT who FROM accesses
                   WHERE action = 'left-in-mid-hand' AND table_id = ? AND subject = ?"""
        with self._database.reading() as db:
            return [row[0] for row in db.execute(query, [table, str(hand)])]
