"""Games: starting and ending them, seating players, and correcting the round and the scores."""

import json
from collections.abc import Sequence
from sqlite3 import Connection, Row

from dashboard.archive.clock import Clock
from dashboard.archive.customers import seated_names
from dashboard.archive.database import Database
from dashboard.archive.drafts import writing_game
from dashboard.archive.game_log import (
    append,
    game_row,
    hand_over,
    last_hand,
    latest_game,
    read_log,
)
from dashboard.archive.hand_rows import hand_row
from dashboard.archive.judging import judge_game, name_incidents
from dashboard.archive.restating import correction_of
from dashboard.archive.results import record_results
from dashboard.archive.score_sheet import score_sheet
from dashboard.archive.table_games import end_game, next_game, open_game
from dashboard.archive.tellings import save_rules
from dashboard.archive.types import Correction, Rules, Standing, StoredGame
from dashboard.errors import ArchiveError, Conflict
from referee import Position
from referee.ledger.entries import Began, Rebooked, Seated, Split

_IDLE_S = 2 * 3600.0
_STILL_PLAYED_S = 120.0  # A hand with no move for longer has been left on the table.


class Games:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    def get(self, game: int) -> StoredGame:
        with self._database.reading() as db:
            return score_sheet(db, game_row(db, game))

    def hand_ids(self, game: int) -> list[int]:
        with self._database.reading() as db:
            return list(read_log(db, game).hands)

    def latest(self, table: str) -> StoredGame | None:
        with self._database.reading() as db:
            row = latest_game(db, table)
            return score_sheet(db, row) if row else None

    def start(
        self,
        table: str,
        rules: Rules,
        players: Sequence[str] = (),
        winds: int | None = None,
        *,
        who: str = "",
        t: float | None = None,
        adopt: bool | None = None,
        after: int | None = None,
    ) -> int:
        """End the table's game and begin the next, at `t` on its clock.

        With `adopt`, the hand in play becomes the new game's first. With None, that happens only if
        the hand is clearly still being played and has no incident.

        `after` is the latest game that the caller knows of. If staff have started a later one,
        Conflict is raised and that game goes on.
        """
        with self._database.writing() as db:
            now, before = self._clock.now(), latest_game(db, table)
            if before and after is not None and before["id"] > after:
                _refuse_if_begun_by_staff(db, before["id"])
            hand = last_hand(db, before["id"]) if before else None
            if hand and (
                hand["finished"]
                or not (_belongs_to_new_game(db, hand, t) if adopt is None else adopt)
            ):
                hand = None
            return self._begin(db, table, rules, players, winds, who, now, hand)

    def start_at(self, hand: int, rules: Rules, who: str) -> int:
        """Move this hand and the later ones into a new game, for when staff forgot to start one."""
        with self._database.writing() as db:
            row = hand_row(db, hand)
            latest = latest_game(db, row["table_id"])
            if latest is None or latest["id"] != row["game"] or not row["number"]:
                raise Conflict("new-game-where")
            return self._begin(db, row["table_id"], rules, (), None, who, self._clock.now(), row)

    def _begin(
        self,
        db: Connection,
        table: str,
        rules: Rules,
        players: Sequence[str],
        winds: int | None,
        who: str,
        now: float,
        first: Row | None,
    ) -> int:
        # Mark the old game as ended now, so that `next_game` does not close the hand with it.
        if first:
            log = read_log(db, first["game"])
            hands = log.hands[first["number"] :]
            if any(isinstance(e, Split) and e.into == first["id"] for e in log.in_force):
                raise Conflict("new-game-split")
            was_ended = bool(game_row(db, first["game"])["ended"])
            db.execute("UPDATE games SET ended = TRUE WHERE id = ?", [first["game"]])
        game = next_game(
            db, table, rules, now, from_start=True, winds=winds, players=players, who=who
        )
        append(db, game, Seated(players=seated_names(db, players, now), who=who))
        if first:
            joined = [e.hand for e in log.entries if e.kind == "joined" and e.into in hands]
            hand_over(db, log, hands + joined, game)
            append(db, game, Rebooked(book=save_rules(db, rules), name=rules.name))
            judge_game(db, first["game"], now)
            if not was_ended:
                end_game(db, first["game"], now, who)
            judge_game(db, game, now)
            name_incidents(db, game, now)
            if was_ended:
                end_game(db, game, now, who)
        return game

    def end(self, table: str, who: str = "", game: int | None = None) -> None:
        """End the table's game.

        With `game`, end only that one, so a second tap cannot end the next.
        """
        with self._database.writing() as db:
            row = latest_game(db, table)
            if row and not row["ended"] and game in (None, row["id"]):
                self._attend(db, row["id"])
                end_game(db, row["id"], self._clock.now(), who)

    def end_idle(self) -> None:
        """End idle games, or tomorrow's first hand would have tonight's names and scores."""
        idle = """SELECT id FROM games WHERE NOT ended AND source IS NULL AND kept < ?1
                  AND coalesce((SELECT max(kept) FROM hands WHERE game = games.id), 0) < ?1"""
        now = self._clock.now()
        with self._database.reading() as db:
            if not db.execute(idle, [now - _IDLE_S]).fetchone():
                return
        with self._database.writing() as db:
            for (game,) in db.execute(idle, [now - _IDLE_S]).fetchall():
                end_game(db, game, now)

    def game_to_name(self, table: str, rules: Rules) -> int:
        """The game in which to seat players: the table's own, or a new one if that is over."""
        with self._database.writing() as db:
            return int(open_game(db, table, rules, self._clock.now())["id"])

    def seat(
        self,
        game: int,
        players: Sequence[str],
        who: str,
        t: float = 0.0,
        *,
        rename: bool = False,
        shown: Sequence[str] | None = None,
    ) -> None:
        """Seat players from time `t` on the table's clock.

        With `rename`, earlier play changes too.

        `shown` are the names that the form began with. A seat left as it was shown keeps its
        present player, whom a colleague may have seated meanwhile.
        """
        with writing_game(self._database, game) as db:
            log, row = read_log(db, game), game_row(db, game)
            if shown is not None:
                seats = zip(players, shown, log.players, strict=False)
                players = [present if typed == was else typed for typed, was, present in seats]
            names = seated_names(db, players, self._clock.now(), enrol=row["source"] is None)
            if names == log.players:
                return
            query = """SELECT max(max(end), coalesce(max(raised_t), 0))
                       FROM hands LEFT JOIN incidents ON hand = hands.id WHERE game = ?"""
            (latest,) = db.execute(query, [game]).fetchone()
            since = None if latest is None else max(t, latest, log.seatings[-1][0] or 0)
            rename |= bool(row["ended"])  # Nobody sits down at a game that is over.
            append(db, game, Seated(players=names, t=since, rename=rename, who=who))
            self._attend(db, game)
            if rename:
                name_incidents(db, game, self._clock.now())
            record_results(db, game)

    def game_to_correct(self, table: str, rules: Rules) -> int:
        """The game to correct: the table's latest, even if ended, or a new one if it is idle."""
        with self._database.writing() as db:
            now, row = self._clock.now(), latest_game(db, table)
            hand = last_hand(db, row["id"]) if row else None
            if row and max(row["kept"], hand["kept"] if hand else 0) > now - _IDLE_S:
                return int(row["id"])
            return int(open_game(db, table, rules, now, seen_whole=False)["id"])

    def correct(self, game: int, given: Correction, who: str) -> None:
        """Correct the current round and totals."""
        with writing_game(self._database, game) as db:
            sheet = score_sheet(db, game_row(db, game))
            if given.version not in (None, sheet.version):
                raise Conflict("game-moved-on")
            self._attend(db, game)
            if entry := correction_of(sheet, given, who):
                append(db, game, entry)
                touched = [
                    hand.id for hand in sheet.hands if hand.id in (entry.hand, *entry.covers)
                ]
                judge_game(
                    db,
                    game,
                    self._clock.now(),
                    next(iter(touched), sheet.hands[-1].id if sheet.hands else None),
                )

    def open_at(self, game: int, start: Standing, who: str, winds: int | None = None) -> None:
        """Say where the game stood at its first hand. Scores left out are the rule book's."""
        if start.wind is None or start.kyoku is None:
            raise ArchiveError("no-round", field="wind")
        position = Position(
            start.wind, start.kyoku, start.dealer, start.honba or 0, start.pot or 0, start.scores
        )
        with writing_game(self._database, game) as db:
            old = read_log(db, game).began
            began = Began(start=position, opened=True, winds=winds or old.winds, seats=old.seats)
            append(db, game, began.model_copy(update={"who": who}))
            judge_game(db, game, self._clock.now())

    def _attend(self, db: Connection, game: int) -> None:
        """Note that staff have touched the game, so that it is not ended as idle."""
        db.execute("UPDATE games SET kept = ? WHERE id = ?", [self._clock.now(), game])


def _refuse_if_begun_by_staff(db: Connection, game: int) -> None:
    if colleague := read_log(db, game).began.who:
        raise Conflict("just-started", colleague)


def _belongs_to_new_game(db: Connection, hand: Row, t: float | None) -> bool:
    summary = json.loads(hand["summary"])
    if summary["result"]["kind"] or summary["centre_opened"]:
        return False  # The last hand of a game lies there for a while after its end.
    if t is not None and t > hand["end"] + _STILL_PLAYED_S:
        return False
    accused = """SELECT 1 FROM incidents
                 WHERE hand = ? AND status != 'withdrawn' AND origin != 'bookmark'"""
    return not db.execute(accused, [hand["id"]]).fetchone()
