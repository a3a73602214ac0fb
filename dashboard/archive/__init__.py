"""What a shop keeps: hands, games, incidents, decisions and evidence."""

from pathlib import Path
from types import TracebackType
from typing import Self

from dashboard.archive.access_log import Accesses
from dashboard.archive.accounts import Accounts
from dashboard.archive.changes import Changes
from dashboard.archive.clock import Clock
from dashboard.archive.customers import Customers
from dashboard.archive.database import Database
from dashboard.archive.drills import Drills
from dashboard.archive.erasures import Erasures
from dashboard.archive.evidence import Evidence
from dashboard.archive.games import Games
from dashboard.archive.hands import Hands
from dashboard.archive.imports import Imports
from dashboard.archive.incidents import Incidents
from dashboard.archive.judging import judge_game, judge_hand
from dashboard.archive.relay import Relay
from dashboard.archive.results import Results
from dashboard.archive.self_checks import SelfChecks
from dashboard.archive.spells import Spells
from dashboard.archive.tallies import Tallies
from dashboard.archive.trials import Trials

ARCHIVE_FILE, EVIDENCE_FOLDER = "archive.sqlite3", "evidence"
_LONGEST_PAUSE_S = 3600.0


class Archive:
    """Opens or creates the archive in a folder.

    Several threads and processes may use it at once.
    """

    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / ARCHIVE_FILE)
        self.clock = Clock(self.database)
        self.hands = Hands(self.database, self.clock)
        self.games = Games(self.database, self.clock)
        self.changes = Changes(self.database, self.clock)
        self.incidents = Incidents(self.database, self.clock)
        self.spells = Spells(self.database, self.clock)
        self.relay = Relay(self.database, self.clock)
        self.evidence = Evidence(self.database, folder / EVIDENCE_FOLDER)
        self.imports = Imports(self.database, self.clock, self.evidence)
        self.customers = Customers(self.database, self.clock)
        self.results = Results(self.database)
        self.erasures = Erasures(self.database, self.evidence)
        self.tallies = Tallies(self.database)
        self.self_checks = SelfChecks(self.database)
        self.trials = Trials(self.database)
        self.drills = Drills(self.database, self.clock)
        self.accounts = Accounts(self.database, self.clock)
        self.accesses = Accesses(self.database)
        self._judge_outdated_games()

    def _judge_outdated_games(self) -> None:
        """Judge the games that an upgrade marked as outdated.

        Each has its own transaction, so a power cut loses little work.
        """
        query = "SELECT id FROM games WHERE outdated"
        with self.database.reading() as db:
            games = db.execute(query).fetchall()
        for (game,) in games:
            with self.database.writing() as db:
                if db.execute(f"{query} AND id = ?", [game]).fetchone():
                    judge_game(db, game, self.clock.now())

    def revision(self) -> int:
        """A counter that rises whenever a hand, a game or an incident changes."""
        with self.database.reading() as db:
            return int(db.execute("SELECT value FROM meta WHERE key = 'revision'").fetchone()[0])

    def close_abandoned_hands(self) -> None:
        """Close each hand whose end was never seen, an hour after its last move."""
        query = "SELECT id FROM hands WHERE NOT over AND kept + end - start < ?"
        now = self.clock.now()
        with self.database.reading() as db:
            if not db.execute(query, [now - _LONGEST_PAUSE_S]).fetchone():
                return
        with self.database.writing() as db:
            for (hand,) in db.execute(query, [now - _LONGEST_PAUSE_S]).fetchall():
                db.execute("UPDATE hands SET finished = TRUE, over = TRUE WHERE id = ?", [hand])
                judge_hand(db, hand, now)

    def forget(self, kept_before: float) -> None:
        """Delete older games and everything in them, unless they have a held incident."""
        with self.database.writing(news=False) as db:
            db.execute(
                """DELETE FROM games WHERE id IN (
                     SELECT id FROM games WHERE kept < ?1
                     AND NOT EXISTS (SELECT 1 FROM hands WHERE game = games.id AND (kept >= ?1
                       OR EXISTS (SELECT 1 FROM incidents WHERE hand = hands.id AND held)))
                     LIMIT 200)""",
                [kept_before],
            )
            db.execute(
                "DELETE FROM incidents WHERE hand IS NULL AND kept < ? AND NOT held", [kept_before]
            )
            db.execute(
                """DELETE FROM customers WHERE kept < ?
                   AND NOT EXISTS (SELECT 1 FROM results WHERE player = name)""",
                [kept_before],
            )
            db.execute("DELETE FROM spells WHERE kept < ?", [kept_before])
        self.evidence.delete_strays()

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()
