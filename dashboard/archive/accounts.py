"""Staff's accounts and sessions, and the table at which each is playing."""

import hashlib
import secrets
import unicodedata
from functools import cache
from sqlite3 import Connection, IntegrityError, Row
from threading import Lock
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import BaseModel

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.errors import ArchiveError, Conflict, NotFound

Role = Literal["manager", "staff"]
SESSION_S = 30 * 24 * 3600
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 200
# Hashing uses modest settings and runs one at a time, because this PC also watches the tables.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_HASHING = Lock()
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


class Account(BaseModel):
    id: int
    name: str
    role: Role
    playing_at: str | None = None


class Accounts:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def all(self) -> list[Account]:
        with self._database.reading() as db:
            return [_account_of(row) for row in db.execute("SELECT * FROM accounts ORDER BY id")]

    def named(self, name: str) -> Account | None:
        row = self._row(name)
        return _account_of(row) if row else None

    def setup_code(self) -> str | None:
        """The code needed to make the first account, or None once an account exists."""
        with self._database.writing(news=False) as db:
            if db.execute("SELECT 1 FROM accounts").fetchone():
                return None
            fresh = "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in "12")
            db.execute("INSERT OR IGNORE INTO meta VALUES ('setup-code', ?)", [fresh])
            return str(db.execute("SELECT value FROM meta WHERE key = 'setup-code'").fetchone()[0])

    def claim(self, code: str, name: str, password: str) -> Account:
        """Make the first manager."""
        if (right := self.setup_code()) is None:
            raise Conflict("claimed")
        if not secrets.compare_digest(_letters(code), _letters(right)):
            raise ArchiveError("wrong-code", field="code")
        hashed = _hashed(password)
        with self._database.writing(news=False) as db:
            if not db.execute("DELETE FROM meta WHERE key = 'setup-code'").rowcount:
                raise Conflict("claimed")
            return _insert(db, name, hashed, "manager")

    def add(self, name: str, password: str, role: Role) -> Account:
        hashed = _hashed(password)
        with self._database.writing(news=False) as db:
            return _insert(db, name, hashed, role)

    def change(
        self, account: int, *, role: Role | None = None, password: str | None = None
    ) -> Account:
        """Change an account's role or password. A new password ends all of its sessions."""
        hashed = None if password is None else _hashed(password)
        query = """UPDATE accounts SET role = coalesce(?, role), password = coalesce(?, password)
                   WHERE id = ? RETURNING *"""
        with self._database.writing(news=False) as db:
            changed = _changed(db, query, [role, hashed, account])
            if hashed:
                db.execute("DELETE FROM sessions WHERE account = ?", [account])
            return changed

    def remove(self, account: int) -> Account:
        with self._database.writing(news=False) as db:
            return _changed(db, "DELETE FROM accounts WHERE id = ? RETURNING *", [account])

    def seat(self, account: int, table: str | None) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE accounts SET playing_at = ? WHERE id = ?", [table, account])

    def verified(self, name: str, password: str) -> Account | None:
        """The account, if the password is right.

        An unknown name takes as long as a wrong password, so the timing reveals no names.
        """
        row = self._row(name)
        hashed = row["password"] if row else _nobodys_password()
        try:
            with _HASHING:
                _HASHER.verify(hashed, unicodedata.normalize("NFKC", password))
        except VerificationError:
            return None
        return _account_of(row) if row else None

    def sign_in(self, account: Account) -> str:
        token, now = secrets.token_urlsafe(32), self._clock.now()
        with self._database.writing(news=False) as db:
            db.execute("DELETE FROM sessions WHERE kept < ?", [now - SESSION_S])
            db.execute("INSERT INTO sessions VALUES (?, ?, ?)", [_digest(token), account.id, now])
        return token

    def signed_in(self, token: str) -> Account | None:
        query = """SELECT accounts.* FROM sessions JOIN accounts ON accounts.id = account
                   WHERE token = ? AND kept >= ?"""
        with self._database.reading() as db:
            row = db.execute(query, [_digest(token), self._clock.now() - SESSION_S]).fetchone()
        return _account_of(row) if row else None

    def sign_out(self, token: str) -> None:
        with self._database.writing(news=False) as db:
            db.execute("DELETE FROM sessions WHERE token = ?", [_digest(token)])

    def _row(self, name: str) -> Row | None:
        with self._database.reading() as db:
            query = "SELECT * FROM accounts WHERE spelling = ?"
            row: Row | None = db.execute(query, [spelling(name)]).fetchone()
        return row


def spelling(name: str) -> str:
    """A name's normal form for comparing, which ignores case, width and extra spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _letters(code: str) -> bytes:
    return "".join(char for char in spelling(code) if char.isascii() and char.isalnum()).encode()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise ArchiveError("password", SHORTEST_PASSWORD, LONGEST_PASSWORD, field="password")
    with _HASHING:
        return _HASHER.hash(unicodedata.normalize("NFKC", password))


@cache
def _nobodys_password() -> str:
    return _hashed(secrets.token_urlsafe())


def _insert(db: Connection, name: str, hashed: str, role: Role) -> Account:
    if not spelling(name):
        raise ArchiveError("no-name", field="name")
    query = "INSERT INTO accounts VALUES (NULL, ?, ?, ?, ?, NULL) RETURNING *"
    try:
        rows = db.execute(query, [name.strip(), spelling(name), role, hashed]).fetchall()
    except IntegrityError as error:
        raise Conflict("name-taken", field="name") from error
    return _account_of(rows[0])


def _changed(db: Connection, query: str, values: list[object]) -> Account:
    if not (rows := db.execute(query, values).fetchall()):
        raise NotFound("no-account")
    if not db.execute("SELECT 1 FROM accounts WHERE role = 'manager'").fetchone():
        raise ArchiveError("last-manager")
    return _account_of(rows[0])


def _account_of(row: Row) -> Account:
    return Account.model_validate(dict(row))
