"""Everyone who was named in a game becomes a customer."""

from sqlite3 import Connection

from referee.typed import look_alike_key


def upgrade(db: Connection) -> None:
    named = """SELECT name.value, max(kept) FROM games JOIN entries ON game = games.id,
               json_each(body, '$.players') AS name
               WHERE source IS NULL AND name.value != '' GROUP BY name.value"""
    customers = [(name, look_alike_key(name), kept) for name, kept in db.execute(named)]
    db.executemany("INSERT INTO customers VALUES (NULL, ?, ?, ?)", customers)
    db.execute("UPDATE games SET outdated = TRUE WHERE source IS NULL")
