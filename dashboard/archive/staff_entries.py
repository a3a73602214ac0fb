"""The fouls and bookmarks that staff enter at a table, and what a foul would cost each seat."""

import json
import math
import time
from dataclasses import dataclass
from sqlite3 import Connection, Row
from typing import Any, Literal, TypeAlias

from dashboard.archive.case import insert_incident
from dashboard.archive.decisions import record_decision
from dashboard.archive.game_log import append, last_hand, latest_game, read_log
from dashboard.archive.hand_rows import empty_hand, hand_row
from dashboard.archive.judging import judge_game, judge_hand
from dashboard.archive.repeats import times_before
from dashboard.archive.score_sheet import score_sheet
from dashboard.archive.table_games import is_open, likely_seats, open_game
from dashboard.archive.tellings import save_rules, stored_book
from dashboard.archive.types import BOOKMARK, Decision, Rules
from dashboard.errors import ArchiveError, Conflict
from referee import CAUSES, parse_rule_book
from referee.ledger.entries import Dealt
from referee.rules.rulebook import Foul

WhichHand: TypeAlias = Literal["last", "next"] | None

_BOOKMARK_CLIP_S, _FOUL_CLIP_S = 60.0, 30.0
_STILL_LAST_HAND_S = 60.0  # For this long after a hand is swept, an entry still belongs to it.
_ENTERED_TWICE_S = 30  # Two staff who enter the same foul this close together saw one event.


@dataclass(frozen=True)
class Charge:
    penalty: str
    nth: int  # 2 for the player's second time. Counted only where repeats raise the penalty.


@dataclass(frozen=True)
class Offer:
    """The choices on the foul sheet. Fouls that the rule book allows are left out."""

    seats: list[int]
    players: list[str]
    tiles: list[str]  # The names of those in the shop's set.
    usual: dict[tuple[str, str], str]  # The first-time penalty, by rule and cause.
    repeats: dict[tuple[str, str, int], Charge]  # By rule, cause and seat, where it differs.


class StaffEntries:
    """For one transaction. `t` is now on the table's clock, and `now` on the archive's."""

    def __init__(self, db: Connection, table: str, t: float, now: float) -> None:
        self._db, self._table, self._t, self._now = db, table, t, now
        self._game = latest_game(db, table)
        self._last = last_hand(db, self._game["id"]) if self._game else None

    def offer(self, rules: Rules, which: WhichHand) -> Offer:
        db, hand, game = self._db, self._stored_hand(which), self._game
        if hand:
            book, seats = stored_book(db, hand["rule_book"]), json.loads(hand["summary"])["seats"]
        elif game and is_open(db, game):
            book, seats = parse_rule_book(rules.text), score_sheet(db, game).seats
        else:  # The foul would begin a new game, in which nobody has a name yet.
            book, game = parse_rule_book(rules.text), None
            seats = list(likely_seats(book, self._last))
        book = book.for_players(len(seats))
        players = list(read_log(db, game["id"]).players) if game else [""] * 4
        offer = Offer(seats, players, list(book.tile_set(len(seats))), {}, {})
        for rule, causes in CAUSES.items():
            foul = book.foul(rule)
            counts = {s: self._times_before(foul, rule, s, game["id"]) for s in seats if game}
            for cause in causes:
                if (usual := foul.penalty_for(cause)) != "allowed":
                    offer.usual[rule, cause] = usual
                for seat, earlier in counts.items():
                    if (penalty := foul.penalty_for(cause, earlier)) != usual:
                        offer.repeats[rule, cause, seat] = Charge(penalty, earlier + 1)
        return offer

    def add_foul(
        self,
        rules: Rules,
        which: WhichHand,
        rule: str,
        cause: str,
        seat: int,
        tile: str | None,
        who: str,
    ) -> int:
        db, hand = self._db, self._stored_hand(which) or self._new_hand(rules)
        seats = json.loads(hand["summary"])["seats"]
        foul = stored_book(db, hand["rule_book"]).for_players(len(seats)).foul(rule)
        if foul.penalty_for(cause) == "allowed":
            raise ArchiveError("allowed")
        if seat not in seats:
            raise ArchiveError("empty-seat")
        self._refuse_if_just_entered(rule, seat, who)
        penalty = foul.penalty_for(cause, self._times_before(foul, rule, seat, hand["game"]))
        columns = {"rule": rule, "cause": cause, "seat": seat, "penalty": penalty}
        incident = self._add(hand, _FOUL_CLIP_S, tile, origin="staff", certainty="sure", **columns)
        record_decision(db, incident, Decision(action="confirm"), who)
        judge_hand(db, hand["id"], self._now)
        return incident

    def add_bookmark(self, who: str) -> int:
        columns = {"origin": BOOKMARK, "rule": BOOKMARK, "certainty": "review"}
        incident = self._add(self._recent_hand(), _BOOKMARK_CLIP_S, None, **columns)
        record_decision(self._db, incident, Decision(action="note"), who)
        return incident

    def _times_before(self, foul: Foul, rule: str, seat: int, game: int) -> int:
        return times_before(self._db, foul, rule, seat, game, math.inf, time.time())

    def _refuse_if_just_entered(self, rule: str, seat: int, who: str) -> None:
        """Refuse a foul that a colleague has just entered, or the player would pay twice."""
        query = """SELECT who FROM incidents INDEXED BY incidents_by_date
                   JOIN decisions ON incident = incidents.id
                   WHERE incidents.at BETWEEN ? AND ? AND table_id = ? AND rule = ?
                   AND incidents.seat = ? AND status = 'confirmed' AND action = 'confirm'
                   AND who != ?"""
        now = time.time()
        values = [now - _ENTERED_TWICE_S, now, self._table, rule, seat, who]
        if colleague := self._db.execute(query, values).fetchone():
            raise Conflict("just-entered", colleague["who"], _ENTERED_TWICE_S)

    def _recent_hand(self) -> Row | None:
        """The hand that is being played, or was a moment ago."""
        last = self._last
        if last and last["finished"] and self._t >= last["end"] + _STILL_LAST_HAND_S:
            return None
        return last

    def _stored_hand(self, which: WhichHand) -> Row | None:
        """The stored hand that a foul belongs to, or None if that hand has not begun."""
        if self._last and (which == "last" or not self._last["finished"]):
            return self._last
        if self._game and which is None and is_open(self._db, self._game):
            return self._recent_hand()
        return None

    def _new_hand(self, rules: Rules) -> Row:
        """The camera reports a hand only from its first discard, so its row is made here."""
        db, now = self._db, self._now
        game, book = open_game(db, self._table, rules, now), save_rules(db, rules)
        columns = {"footage": self._table, "rule_book": book, "kept": now}
        seats = tuple(score_sheet(db, game).seats)
        hand = empty_hand(db, game, seats, self._t, None, **columns, finished=False, over=False)
        append(db, game["id"], Dealt(hand=hand, book=book))
        judge_game(db, game["id"], now, since=hand)
        return hand_row(db, hand)

    def _add(self, hand: Row | None, clip_s: float, tile: str | None, **columns: Any) -> int:
        t, log = self._t, read_log(self._db, hand["game"]) if hand else None
        # The foul concerns whoever sits there now, even if they have only just sat down.
        raised_t = math.nextafter(max(t, (log and log.seatings[-1][0]) or 0), math.inf)
        return insert_incident(
            self._db,
            **columns,
            hand=hand["id"] if hand else None,
            table_id=self._table,
            t=t,
            raised_t=raised_t,
            players=json.dumps(log.players if log else [""] * 4),
            at=time.time(),
            kept=self._now,
            detail=json.dumps({"mended_at": None, "evidence": [], "tile": tile}),
            footage=self._table,
            clip="wanted",
            clip_start=max(t - clip_s, 0),
            clip_end=t,
            key_frames=json.dumps([max(t - 1, 0)]),
        )
