"""Games from files: videos and game records."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from sqlite3 import Connection

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.drafts import drafting
from dashboard.archive.evidence import Evidence
from dashboard.archive.game_log import append, game_row, new_game
from dashboard.archive.hand_rows import MADE_BY_STAFF, insert_hand
from dashboard.archive.hands import told_columns
from dashboard.archive.judging import judge_game
from dashboard.archive.tellings import save_rules, save_telling
from dashboard.archive.types import IMPORTS, ImportedGame, Rules, SeenHand
from dashboard.errors import Conflict
from referee import HandStart, store_events
from referee.ledger.entries import Began, Dealt, Ended, Seated

_ENTRIES_A_GAME = 3  # Its beginning, its players and its end. Each hand adds one more.


@dataclass(frozen=True)
class Deleted:
    """What is left to delete outside the archive."""

    hands: list[int]
    footage: list[str]  # Folders that no other game uses.


class Imports:
    """An imported hand's key is "<the file's digest>-<game number>-<hand number>"."""

    def __init__(self, database: Database, clock: Clock, evidence: Evidence) -> None:
        self._database, self._clock, self._evidence = database, clock, evidence

    def add(
        self,
        source: str,
        games: Sequence[ImportedGame],
        rules: Rules,
        footage: str | None,
        progress: Callable[[float], object] = lambda share: None,
    ) -> list[int]:
        """Store a file's games, all or none. `progress` is told the share done, and may raise.

        The same games under the same rules are stored once, and their ids are given again.
        """
        told = [
            (repr(game.start), game.players, [*map(store_events, game.hands)]) for game in games
        ]
        digest = sha256(json.dumps([rules.text, told]).encode()).hexdigest()
        keys = [f"{digest}-{number}" for number in range(len(games))]
        with self._database.writing(news=False) as db:
            book = save_rules(db, rules)
            missing = {
                key: game for key, game in zip(keys, games, strict=True) if not _game(db, key)
            }
        hands, done = sum(len(game.hands) for game in missing.values()), 0
        entries = hands + _ENTRIES_A_GAME * len(missing)
        new = {"games": len(missing), "hands": hands, "entries": entries}
        conflict = None
        try:
            with drafting(self._database, None, new) as draft:
                for key, game in missing.items():
                    self._add(draft, key, source, game, rules, book, footage)
                    done += len(game.hands)
                    progress(done / hands)
        except Conflict as error:  # Harmless if someone has stored the same file meanwhile.
            conflict = error
        with self._database.reading() as db:
            stored = [id_ for key in keys if (id_ := _game(db, key))]
        if conflict and len(stored) < len(keys):
            raise conflict
        return stored

    def _add(
        self,
        db: Connection,
        key: str,
        source: str,
        given: ImportedGame,
        rules: Rules,
        book: int,
        footage: str | None,
    ) -> None:
        now, first = self._clock.now(), given.hands[0][0]
        assert isinstance(first, HandStart)
        began = Began(start=given.start, opened=given.opened, winds=given.winds, seats=first.seats)
        game = new_game(db, IMPORTS, now, began, book, source)
        append(db, game, Seated(players=given.players))
        for number, events in enumerate(given.hands):
            seen = SeenHand(
                f"{key}-{number}", 0, IMPORTS, footage, rules, events, True, time.time()
            )
            columns = told_columns(seen) | {"over": True, "game": game, "table_id": IMPORTS}
            hand = insert_hand(db, **columns, rule_book=book, kept=now)
            save_telling(db, hand, events)
            if given.observations:
                query = "UPDATE logs SET observations = ? WHERE hand = ?"
                db.execute(query, [given.observations[number], hand])
            append(db, game, Dealt(hand=hand, book=book))
        append(db, game, Ended())
        judge_game(db, game, now)

    def uses(self, footage: str) -> bool:
        with self._database.reading() as db:
            return _uses(db, footage)

    def from_same_file(self, game: int) -> list[int]:
        """All the games that came from the same file as this one, including it."""
        own = "SELECT key FROM hands WHERE game = ? AND key NOT GLOB ? LIMIT 1"
        query = "SELECT DISTINCT game FROM hands WHERE key GLOB ? AND table_id = ? ORDER BY game"
        with self._database.reading() as db:
            row = db.execute(own, [game, f"{MADE_BY_STAFF}*"]).fetchone()
            pattern = f"{row['key'].partition('-')[0]}-*" if row else ""
            return [found for (found,) in db.execute(query, [pattern, IMPORTS])] or [game]

    def delete(self, games: Sequence[int]) -> Deleted:
        """Delete uploaded games with their incidents and clips.

        Raises Conflict for a live table's game, or for one with a held incident.
        """
        own = "SELECT id, footage FROM hands WHERE game IN (SELECT value FROM json_each(?))"
        held = f"SELECT 1 FROM incidents WHERE hand IN (SELECT id FROM ({own})) AND held"
        with self._database.writing() as db:
            if any(game_row(db, game)["source"] is None for game in games):
                raise Conflict("upload-only")
            if db.execute(held, [json.dumps(games)]).fetchone():
                raise Conflict("upload-held")
            hands = dict(db.execute(own, [json.dumps(games)]).fetchall())
            db.executemany("DELETE FROM games WHERE id = ?", [[game] for game in games])
            unused = [name for name in set(hands.values()) if name and not _uses(db, name)]
            db.executemany("DELETE FROM spells WHERE footage = ?", [[name] for name in unused])
        self._evidence.delete_strays()
        return Deleted(list(hands), unused)


def _game(db: Connection, key: str) -> int | None:
    row = db.execute("SELECT game FROM hands WHERE key = ?", [f"{key}-0"]).fetchone()
    return int(row["game"]) if row else None


def _uses(db: Connection, footage: str) -> bool:
    query = "SELECT 1 FROM hands WHERE table_id = ? AND footage = ?"
    return db.execute(query, [IMPORTS, footage]).fetchone() is not None
