"""Games from files: videos and game records."""

import json
import time
from collections.abc import Sequence
from hashlib import sha256
from sqlite3 import Connection

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.game_log import append, new_game
from dashboard.archive.hand_rows import insert_hand
from dashboard.archive.hands import told_columns
from dashboard.archive.judging import judge_game
from dashboard.archive.tellings import save_rules, save_telling
from dashboard.archive.types import ImportedGame, Rules, SeenHand
from referee import HandStart, store_events
from referee.ledger.entries import Began, Dealt, Ended, Seated

IMPORTS = "imports"  # The table that imported hands are listed under.


class Imports:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def add(
        self, source: str, games: Sequence[ImportedGame], rules: Rules, footage: str | None
    ) -> list[int]:
        """Store a file's games, all or none.

        The same hands under the same rules are stored once, and their games are given again.
        """
        hands = [store_events(events) for game in games for events in game.hands]
        key = sha256(json.dumps([rules.text, hands]).encode()).hexdigest()
        with self._database.writing() as db:
            known = "SELECT DISTINCT game FROM hands WHERE key GLOB ? ORDER BY game"
            return [row[0] for row in db.execute(known, [f"{key}-*"])] or [
                self._add(db, f"{key}-{number}", source, game, rules, footage)
                for number, game in enumerate(games)
            ]

    def _add(
        self,
        db: Connection,
        key: str,
        source: str,
        given: ImportedGame,
        rules: Rules,
        footage: str | None,
    ) -> int:
        now, book, first = self._clock.now(), save_rules(db, rules), given.hands[0][0]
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
            append(db, game, Dealt(hand=hand, book=book))
        append(db, game, Ended())
        judge_game(db, game, now)
        return game
