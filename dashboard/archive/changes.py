"""Staff's changes to a game's hands. Each is an entry in the game's log, and can be undone."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from sqlite3 import Connection, Row
from typing import Any

from dashboard.archive.clock import Clock
from dashboard.archive.database import Database
from dashboard.archive.drafts import writing_game
from dashboard.archive.game_log import append, edited_hands, game_row, last_hand, read_log
from dashboard.archive.hand_rows import empty_hand, hand_row, result_kind
from dashboard.archive.judging import judge_game
from dashboard.archive.move_checks import check_answer, check_change, is_move, new_move
from dashboard.archive.restating import check_standing
from dashboard.archive.score_sheet import score_sheet
from dashboard.archive.tellings import save_rules, stored_book
from dashboard.archive.types import Rules, Standing
from dashboard.archive.undoing import listed_entries, undo
from dashboard.errors import ArchiveError, Conflict, NotFound
from referee import (
    FIRST_HAND,
    Answer,
    Call,
    Discard,
    Draw,
    Event,
    Restatement,
    SetAside,
    store_events,
)
from referee.ledger.entries import (
    Added,
    Answered,
    Began,
    Changed,
    Dealt,
    Entry,
    Joined,
    Moved,
    Rebooked,
    Split,
)


class Changes:
    """Moves are named by their ids in `Hands.events`.

    An id that no longer exists raises Conflict.
    """

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    @contextmanager
    def _editing(self, hand: int) -> Iterator["_Hand"]:
        with self._database.reading() as db:
            game = hand_row(db, hand)["game"]
        with writing_game(self._database, game) as db:
            yield _Hand(db, hand_row(db, hand), self._clock.now())

    def change(self, hand: int, event: str, changes: dict[str, Any] | None, who: str) -> int:
        """Give a move other values, as {"pai": "5m"}. None strikes it out, and {} puts it back."""
        with self._editing(hand) as own:
            was = own.event(event)
            check_change(was, changes, own.seats)
            stored = store_events([was])[0]
            return own.enter(Changed(hand=hand, event=event, changes=changes, was=stored, who=who))

    def add(self, hand: int, after: str, move: dict[str, Any], who: str) -> int:
        """Add a move, given in MJAI's terms.

        A discard also adds its draw, if that is missing too.
        """
        with self._editing(hand) as own:
            moves = [new := new_move(move, own.seats)]
            so_far = own.events[: own.events.index(own.event(after)) + 1]
            turns = [e for e in so_far if isinstance(e, Draw | Discard | Call | SetAside)]
            if isinstance(new, Discard) and turns:
                latest = [turn for turn in turns if turn.actor == new.actor][-1:]
                if not latest or isinstance(latest[0], Discard):
                    moves.insert(0, Draw(when=new.when, actor=new.actor))
            return own.enter(Added(hand=hand, after=after, events=store_events(moves), who=who))

    def move(self, hand: int, event: str, after: str, who: str) -> int:
        with self._editing(hand) as own:
            was = own.event(event)
            if not is_move(was) or was is own.event(after):
                raise ArchiveError("no-move")
            stored = store_events([was])[0]
            return own.enter(Moved(hand=hand, event=event, after=after, was=stored, who=who))

    def answer(
        self,
        hand: int,
        answer: Answer | None,
        standing: Standing | None,
        who: str,
        *,
        unwatched: bool = False,
    ) -> int:
        """Record how the hand ended, where the game stood at its start, or both.

        At an `unwatched` table no camera will see the tiles swept away, so an ending also finishes
        the hand. Otherwise the next hand's fouls and result would be entered into this one.
        """
        with self._editing(hand) as own:
            if unwatched and answer and answer.ending:
                own.db.execute("UPDATE hands SET finished = TRUE WHERE id = ?", [hand])
            return own.answer(answer, standing, who)

    def add_hand(
        self,
        game: int,
        before: int | None,
        answer: Answer,
        standing: Standing | None,
        who: str,
        newest: int | None = None,
    ) -> int:
        """Add a hand that no camera saw, by its result, and return its id.

        `newest` is the highest hand id that the caller knows of. If staff have added a hand since,
        this is probably the same one, so it raises Conflict.
        """
        if answer.ending is None:
            raise ArchiveError("no-ending", field="how")
        with writing_game(self._database, game) as db:
            row, now, last = game_row(db, game), self._clock.now(), last_hand(db, game)
            for entry in read_log(db, game).in_force if newest is not None else ():
                if isinstance(entry, Dealt) and entry.who and entry.hand > (newest or 0):
                    raise Conflict("just-added", entry.who)
            if before is None and last and not last["finished"]:
                if result_kind(last):
                    db.execute("UPDATE hands SET finished = TRUE WHERE id = ?", [last["id"]])
                else:
                    before = last["id"]
            beside = last if before is None else hand_row(db, before)
            if beside and beside["game"] != game:
                raise NotFound("no-hand")
            book = beside["rule_book"] if beside else row["rule_book"]
            t = max(beside["start"], 0 if before else beside["end"]) if beside else 0.0
            seats = tuple(score_sheet(db, row).seats)
            # Its end is set to zero, because footage is unmasked up to the end of any hand that is
            # over.
            hand = empty_hand(
                db, row, seats, t, end=0, rule_book=book, kept=now, finished=True, over=True
            )
            append(db, game, Dealt(hand=hand, book=book, before=before, who=who))
            judge_game(db, game, now, since=hand if before or not last else last["id"])
            _Hand(db, hand_row(db, hand), now).answer(answer, standing, who)
            return hand

    def split(self, hand: int, event: str, who: str) -> int:
        """Make the moves from `event` on into a new hand, and return its id."""
        with self._editing(hand) as own:
            row, first = own.row, own.event(event)
            _check_over(row)
            if not is_move(first) or not any(map(is_move, own.events[: own.events.index(first)])):
                raise ArchiveError("split-where")
            dealer = first.actor if isinstance(first, Draw | Discard) else None
            alike = {key: row[key] for key in ("footage", "rule_book", "kept", "finished", "over")}
            alike["at"] = row["at"] + (first.when.t - row["start"] if row["footage"] else 0)
            game = game_row(own.db, row["game"])
            into = empty_hand(own.db, game, own.seats, first.when.t, dealer, **alike)
            own.enter(Split(hand=hand, event=event, into=into, who=who))
            return into

    def join(self, hand: int, who: str) -> int:
        """Join a hand to the one before it, and return that one's id."""
        with self._editing(hand) as own:
            if not own.row["number"]:
                raise ArchiveError("no-earlier")
            earlier = hand_row(own.db, own.log.hands[own.row["number"] - 1])
            _check_over(own.row, earlier)
            if earlier["footage"] != own.row["footage"]:
                raise ArchiveError("one-recording")
            own.enter(Joined(hand=hand, into=earlier["id"], who=who), since=earlier["id"])
            return int(earlier["id"])

    def rebook_hand(self, hand: int, rules: Rules, who: str = "") -> int:
        """Judge a hand under another rule book from now on. Staff's decisions stand."""
        with self._editing(hand) as own:
            book = save_rules(own.db, rules)
            return own.enter(Rebooked(hand=hand, book=book, name=rules.name, who=who))

    def rebook_game(self, game: int, rules: Rules, who: str = "") -> int:
        with writing_game(self._database, game) as db:
            game_row(db, game)
            entry = append(db, game, Rebooked(book=save_rules(db, rules), name=rules.name, who=who))
            judge_game(db, game, self._clock.now())
            return entry

    def undo(self, game: int, entry: int, who: str) -> None:
        """Undo any entry by staff, even an undo. Undoing the same entry twice changes nothing."""
        with writing_game(self._database, game) as db:
            undo(db, game, entry, who, self._clock.now())

    def listed(self, game: int) -> list[dict[str, Any]]:
        """The game's entries, oldest first, with `undone`, `lapsed` and `undoable`. Not masked."""
        with self._database.reading() as db:
            return listed_entries(db, game)


def _check_over(*hands: Row) -> None:
    if not all(hand["over"] and hand["finished"] for hand in hands):
        raise Conflict("cut-when-over")


class _Hand:
    """A hand that is being changed, within a transaction."""

    def __init__(self, db: Connection, row: Row, now: float) -> None:
        self.db, self.row, self._now = db, row, now
        self.log = read_log(db, row["game"])
        self.events: Sequence[Event] = edited_hands(db, self.log).with_struck(row["id"])
        self.seats = tuple(json.loads(row["summary"])["seats"])

    def event(self, name: str) -> Event:
        if found := next((event for event in self.events if event.id == name), None):
            return found
        raise Conflict("moved-on")

    def enter(self, entry: Entry, since: int | None = None) -> int:
        entered = append(self.db, self.row["game"], entry)
        judge_game(self.db, self.row["game"], self._now, since or self.row["id"])
        return entered

    def answer(self, answer: Answer | None, standing: Standing | None, who: str) -> int:
        hand, stored, said = self.row["id"], None, None
        if answer:
            book = stored_book(self.db, self.row["rule_book"]).for_players(len(self.seats))
            dealer = json.loads(self.row["summary"])["standing"]["dealer"]
            dealer = dealer if standing is None or standing.dealer is None else standing.dealer
            check_answer(answer, self.seats, dealer, book)
            stored = store_events([answer])[0]
        if standing and (given := standing.model_dump(exclude_none=True, exclude={"scores"})):
            check_standing(standing, list(self.seats))
            said, began = Restatement(**given), self.log.began
            first = (said.wind, said.kyoku, said.honba, said.pot or 0) == (0, 1, 0, 0)
            if first and not self.row["number"] and not began.opened:
                # The first hand is East 1, so the game was seen from its start and its scores are
                # known.
                start = Began(
                    start=FIRST_HAND, opened=True, winds=began.winds, seats=self.seats, who=who
                )
                append(self.db, self.row["game"], start)
        if not (stored or said):
            raise ArchiveError("no-answer")
        entry = self.enter(Answered(hand=hand, answer=stored, said=said, who=who))
        question = json.loads(hand_row(self.db, hand)["summary"])["result"]["question"]
        needs = (question or {}).get("needs", ())
        if answer and any(win.tiles for win in answer.wins or ()) and "hand" in needs:
            raise ArchiveError("no-win")
        if answer and answer.red_fives and "red-fives" in needs:
            raise ArchiveError("too-many-reds")
        return entry
