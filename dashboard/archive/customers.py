"""The shop's customers. Seating someone by a new name adds them."""

import json
from collections.abc import Sequence
from sqlite3 import Connection, Row

from pydantic import BaseModel

from dashboard.archive.business_day import business_day, day_start
from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.listing import where
from dashboard.archive.types import IMPORTS, Filter
from dashboard.errors import ArchiveError, NotFound
from referee.typed import look_alike_key

# The name of the player whom an incident accuses. The expression must match its index exactly, or
# SQLite will not use the index.
ACCUSED = "json_extract(players, '$[' || coalesce(ruled_seat, seat) || ']')"


class Customer(BaseModel):
    id: int
    name: str


def seated_names(
    db: Connection, typed: Sequence[str], now: float, *, enrol: bool = True
) -> tuple[str, str, str, str]:
    """The names for seats 0 to 3, each in its customer's own spelling. Blank seats stay blank.

    With `enrol`, a new name becomes a customer. An upload's players are not enrolled.
    """
    a, b, c, d = (_enrol(db, name, now) if enrol else name for name in [*typed, "", "", "", ""][:4])
    if enrol and (twice := next((x for x in (a, b, c) if x and (a, b, c, d).count(x) > 1), None)):
        raise ArchiveError("seated-twice", twice, field="players")
    return a, b, c, d


def _enrol(db: Connection, typed: str, now: float) -> str:
    if not (name := " ".join(typed.split())):
        return ""
    if known := _named(db, name):
        db.execute("UPDATE customers SET kept = ? WHERE id = ?", [now, known["id"]])
        return str(known["name"])
    db.execute("INSERT INTO customers VALUES (NULL, ?, ?, ?)", [name, look_alike_key(name), now])
    return name


def _named(db: Connection, name: str) -> Row | None:
    query = "SELECT * FROM customers WHERE spelling = ? ORDER BY name != ?, id"
    row: Row | None = db.execute(query, [look_alike_key(name), name]).fetchone()
    return row


def games_naming(db: Connection, name: str) -> list[int]:
    query = """SELECT DISTINCT game FROM entries, json_each(body, '$.players') AS seat
               WHERE instr(body, '"seated"') AND seat.value = ? ORDER BY game"""
    return [game for (game,) in db.execute(query, [name])]


def replace_name(db: Connection, games: Sequence[int], old: str, new: str) -> None:
    """Replace a name in these games. This is the only change ever made to existing log entries."""
    own = "SELECT value FROM json_each(:games)"
    values = {"games": json.dumps(list(games)), "old": old, "new": new}
    for seat in range(4):
        for table, column, path, rows in (
            ("entries", "body", f"$.players[{seat}]", f"game IN ({own})"),
            (
                "incidents",
                "players",
                f"$[{seat}]",
                f"hand IN (SELECT id FROM hands WHERE game IN ({own}))",
            ),
        ):
            db.execute(
                f"""UPDATE {table} SET {column} = json_set({column}, '{path}', :new)
                    WHERE {rows} AND json_extract({column}, '{path}') = :old""",
                values,
            )
    db.execute(f"UPDATE results SET player = :new WHERE player = :old AND game IN ({own})", values)


def nth_this_month(db: Connection, incident: Row, accused: str) -> int | None:
    """This incident's number among the customer's confirmed fouls of its kind this month.

    An open incident is counted as if it were confirmed.
    """
    if (
        not accused
        or incident["table_id"] == IMPORTS
        or incident["status"] not in ("open", "confirmed")
    ):
        return None
    month = day_start(business_day(incident["at"]).replace(day=1))
    query = f"""SELECT count(*) FROM incidents INDEXED BY incidents_by_player
                WHERE status = 'confirmed' AND {ACCUSED} = ? AND rule = ?
                AND at >= ? AND (at, id) < (?, ?) AND table_id != ?"""
    values = [accused, incident["rule"], month, incident["at"], incident["id"], IMPORTS]
    return 1 + int(db.execute(query, values).fetchone()[0])


class Customers:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def listed(self, containing: str = "", limit: int = 50) -> list[Customer]:
        """The customers whose names contain the text, most recently seated first."""
        query = """SELECT id, name FROM customers WHERE instr(spelling, ?)
                   ORDER BY kept DESC, id DESC LIMIT ?"""
        with self._database.reading() as db:
            return [
                Customer(**row) for row in db.execute(query, [look_alike_key(containing), limit])
            ]

    def get(self, customer: int) -> Customer:
        with self._database.reading() as db:
            row = db.execute("SELECT id, name FROM customers WHERE id = ?", [customer]).fetchone()
        if row is None:
            raise NotFound("no-customer")
        return Customer(**row)

    def add(self, typed: str) -> Customer:
        """Add a customer, or return the one who already has this name."""
        with self._database.writing() as db:
            if not (name := _enrol(db, typed, self._clock.now())):
                raise ArchiveError("no-name", field="name")
            return Customer(**dict(_named(db, name) or {}))

    def rename(self, customer: int, typed: str, *, merge: bool = False) -> Customer:
        """Rename a customer in all their games.

        With `merge`, taking another's name merges the two.
        """
        old, name = self.get(customer), " ".join(typed.split())
        if not name:
            raise ArchiveError("no-name", field="name")
        with self._database.writing() as db:
            other, games = _named(db, name), games_naming(db, old.name)
            if other and other["id"] != customer:
                if not merge:
                    raise ArchiveError("name-taken", field="name")
                if set(games) & set(games_naming(db, other["name"])):
                    raise ArchiveError("met", field="name")
                db.execute("DELETE FROM customers WHERE id = ?", [customer])
                customer, name = other["id"], other["name"]
            query = "UPDATE customers SET name = ?, spelling = ? WHERE id = ?"
            db.execute(query, [name, look_alike_key(name), customer])
            replace_name(db, games, old.name, name)
        return Customer(id=customer, name=name)

    def fouls(self, name: str, wanted: Filter) -> dict[str, int]:
        """Their confirmed fouls by kind, commonest first."""
        condition, values = where(wanted, "incidents")
        query = f"""SELECT rule, count(*) FROM incidents INDEXED BY incidents_by_player
                    WHERE status = 'confirmed' AND {ACCUSED} = :name AND table_id != :imports
                    AND origin != 'bookmark' AND {condition} GROUP BY rule ORDER BY count(*) DESC"""
        with self._database.reading() as db:
            return dict(db.execute(query, values | {"name": name, "imports": IMPORTS}).fetchall())
