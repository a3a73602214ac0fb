"""Takes a customer's name out of the archive: from its seats, and from whatever staff typed."""

import json
import re
from collections.abc import Callable, Sequence
from sqlite3 import Connection

from dashboard.archive.accounts import spelling
from dashboard.archive.customers import games_naming, replace_name
from referee.typed import look_alike_key

_MARK = "…"


def erase_name(db: Connection, name: str, games: Sequence[int], *, everywhere: bool) -> None:
    """Erase a name from these games and their notes, or with `everywhere` from all stored text.

    A customer who then has no games is deleted too.
    """
    replace_name(db, games, name, "")
    without_name = _name_remover(db, name)
    hands = "SELECT id FROM hands WHERE game IN (SELECT value FROM json_each(:games))"
    incidents = f"SELECT id FROM incidents WHERE :all OR hand IN ({hands})"
    for table, column, rows in (
        ("incidents", "note", f"id IN ({incidents})"),
        ("decisions", "note", f"incident IN ({incidents})"),
        ("games", "source", ":all"),
        # A subject of digits alone is an id. Others are uploads' file names and changed settings.
        ("accesses", "subject", ":all AND subject GLOB '*[^0-9]*'"),
    ):
        query = f"SELECT id, {column} FROM {table} WHERE {column} != '' AND {rows}"
        found = db.execute(query, {"games": json.dumps(list(games)), "all": everywhere}).fetchall()
        changes = [(new, id_) for id_, text in found if (new := without_name(text)) != text]
        db.executemany(f"UPDATE {table} SET {column} = ? WHERE id = ?", changes)
    if everywhere or not games_naming(db, name):
        db.execute("DELETE FROM customers WHERE name = ?", [name])


def _name_remover(db: Connection, name: str) -> Callable[[str], str]:
    """A function that removes the name from text. Longer names stay: erasing 林 keeps 小林."""
    query = "SELECT name FROM customers WHERE instr(spelling, ?1) AND spelling != ?1"
    found = db.execute(query, [look_alike_key(name)])
    longer = sorted((row[0] for row in found), key=len, reverse=True)
    own = "|".join(map(_as_typed, {name, spelling(name)}))
    pattern = re.compile("|".join([*map(_as_typed, longer), f"({own})"]), re.IGNORECASE)
    return lambda text: pattern.sub(lambda found: _MARK if found[1] else found[0], text)


def _as_typed(name: str) -> str:
    """A pattern for a name, however it is spaced. Ken is not found in "broken"."""
    pattern = r"\s*".join(map(re.escape, "".join(name.split())))
    return f"(?<![A-Za-z]){pattern}(?![A-Za-z])" if name.isascii() else pattern
