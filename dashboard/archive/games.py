"""Games: starting and ending them, who plays, and staff's word on where they stand."""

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

        `adopt` makes the hand being played its first. Left open, that is done only for a hand
        that is plainly still being played and in which nobody has been accused.
        `after` is the latest game that the caller knows of. If staff have begun a later one
        since, that raises Conflict and is not ended.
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
        """This hand and those after it were a new game, which nobody had started."""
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
        if first:  # So that ending its old game does not close it.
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
        """With `game`, only if that is still the table's: a second tap must not end the next."""
        with self._database.writing() as db:
            row = latest_game(db, table)
            if row and not row["ended"] and game in (None, row["id"]):
                self._attend(db, row["id"])
                end_game(db, row["id"], self._clock.now(), who)

    def end_idle(self) -> None:
        """Otherwise tomorrow's first hand would be played under tonight's names and scores."""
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
        """The table's game, or the next if that is over."""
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
        """From `t` on the table's clock. What happened before keeps its names, unless `rename`.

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
        """The table's game, also if it has just ended; or a new one if the table has been idle."""
        with self._database.writing() as db:
            now, row = self._clock.now(), latest_game(db, table)
            hand = last_hand(db, row["id"]) if row else None
            if row and max(row["kept"], hand["kept"] if hand else 0) > now - _IDLE_S:
                return int(row["id"])
            return int(open_game(db, table, rules, now, seen_whole=False)["id"])

    def correct(self, game: int, given: Correction, who: str) -> None:
        """Put the round and the totals right, as they are now."""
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
        """Staff are attending to it, so it is not idle."""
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
