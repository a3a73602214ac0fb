"""Counts for the floor and the closing report. Uploads are left out."""

import json
from sqlite3 import Row

from dashboard.archive.database import Database
from dashboard.archive.listing import where
from dashboard.archive.trials import NOT_IN_A_DRILL
from dashboard.archive.types import IMPORTS, Alert, Filter, IncidentFilter


class Tallies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def hands(self, wanted: Filter) -> dict[str, int]:
        """The number of hands at each table."""
        condition, values = where(_without_uploads(wanted), "hands")
        query = f"SELECT table_id, count(*) FROM hands WHERE {condition} GROUP BY +table_id"
        with self._database.reading() as db:
            return dict(db.execute(query, values).fetchall())

    def incidents(self, wanted: IncidentFilter) -> dict[tuple[str, str, str], int]:
        """The number of incidents, by table, rule and status."""
        condition, values = where(_without_uploads(wanted), "incidents")
        query = f"""SELECT table_id, rule, status, count(*)
                    FROM incidents INDEXED BY incidents_by_status WHERE {condition}
                    GROUP BY status, table_id, rule"""
        with self._database.reading() as db:
            return {(t, rule, status): n for t, rule, status, n in db.execute(query, values)}

    def seconds(self, since: float, until: float) -> dict[tuple[str, str | None], float]:
        """Seconds between two Unix times, by table and cause of blindness. None is time watched."""
        query = """
            SELECT table_id, cause, sum(min(at + end - start, ?2) - max(at, ?1)) FROM spells
            WHERE at + end - start > ?1 AND at < ?2 AND table_id != ?3 GROUP BY table_id, cause
        """
        with self._database.reading() as db:
            rows = db.execute(query, [since, until, IMPORTS])
            return {(table, cause): seconds for table, cause, seconds in rows}

    def alerts(self, since: float) -> list[Alert]:
        """The open incidents that the referee is sure of and that cost more than a warning.

        A table in a silent trial or a drill has none.
        """
        query = f"""
            SELECT incidents.id, incidents.table_id, rule, seat, players
            FROM incidents INDEXED BY incidents_open
            WHERE status = 'open' AND incidents.at >= ? AND table_id != ?
            AND origin = 'referee' AND certainty = 'sure' AND penalty != 'warning'
            AND table_id NOT IN (SELECT table_id FROM trials)
            AND {NOT_IN_A_DRILL.format("incidents")}
            ORDER BY incidents.at DESC LIMIT 100
        """
        with self._database.reading() as db:
            return [_alert(row) for row in db.execute(query, [since, IMPORTS])]

    def undecided(self, game: int, muted: list[str]) -> list[Alert]:
        """The latest open incidents that may change a game's scores: any but a warning."""
        query = """
            SELECT incidents.id, incidents.table_id, rule, seat, players
            FROM hands CROSS JOIN incidents ON hand = hands.id
            WHERE game = ? AND listed AND +status = 'open' AND penalty != 'warning'
            AND rule NOT IN (SELECT value FROM json_each(?)) ORDER BY number DESC LIMIT 10
        """
        with self._database.reading() as db:
            return [_alert(row) for row in db.execute(query, [game, json.dumps(muted)])]

    def secret_hands(self) -> dict[int, str]:
        """The hands that are not over, with their tables."""
        with self._database.reading() as db:
            return dict(db.execute("SELECT id, table_id FROM hands WHERE NOT over").fetchall())


def _alert(row: Row) -> Alert:
    return Alert(row["id"], row["table_id"], row["rule"], row["seat"], json.loads(row["players"]))


def _without_uploads(wanted: Filter) -> Filter:
    return wanted.model_copy(update={"hidden_tables": [*wanted.hidden_tables, IMPORTS]})
