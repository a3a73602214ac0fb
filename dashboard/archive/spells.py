"""When each camera saw its table, where the mat then lay, and when it was blind."""

import json
from sqlite3 import Row

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.types import Spell


class Spells:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def store(self, spell: Spell) -> None:
        """Store a spell, or extend the stored one with the same start.

        Blindness is detected late, so a blind spell also shortens the spell before it.
        """
        values = spell.model_dump() | {
            "corners": spell.corners and json.dumps(spell.corners),
            "kept": self._clock.now(),
        }
        with self._database.writing(news=False) as db:
            db.execute(
                """INSERT INTO spells
                   VALUES (:footage, :start, :end, :table, :cause, :corners, :at, :kept)
                   ON CONFLICT DO UPDATE SET
                     end = max(end, :end), cause = :cause, corners = :corners, kept = :kept""",
                values,
            )
            if spell.cause:
                db.execute(
                    """UPDATE spells SET end = :start WHERE footage = :footage AND end > :start
                       AND start = (SELECT max(start) FROM spells
                                    WHERE footage = :footage AND start < :start)""",
                    values,
                )

    def forget(self, footage: str) -> None:
        with self._database.writing(news=False) as db:
            db.execute("DELETE FROM spells WHERE footage = ?", [footage])

    def between(self, footage: str, start: float, end: float) -> list[Spell]:
        query = """
            SELECT * FROM spells WHERE footage = ?1 AND end >= ?2 AND start <= ?3 AND start >=
              (SELECT coalesce(max(start), 0) FROM spells WHERE footage = ?1 AND start <= ?2)
            ORDER BY start
        """
        with self._database.reading() as db:
            return [_spell_of(row) for row in db.execute(query, [footage, start, end])]


def _spell_of(row: Row) -> Spell:
    corners = row["corners"] and json.loads(row["corners"])
    return Spell.model_validate(dict(row) | {"table": row["table_id"], "corners": corners})
