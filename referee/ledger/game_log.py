"""Replays a game's log to get its hands in order, who sat where, and staff's corrections."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from referee.ledger.entries import (
    Answered,
    Began,
    Corrected,
    Dealt,
    Ended,
    Entry,
    Joined,
    Rebooked,
    Seated,
    Split,
    Undone,
)
from referee.ledger.game import Game, Restatement
from referee.ledger.rows import Counted
from referee.rules.rulebook import RuleBook

Names = tuple[str, ...]
_NOBODY: Names = ("",) * 4


class GameLog:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self.undone: set[int] = set()
        # Newest first, since an Undone entry can itself be undone.
        for entry in reversed(self.entries):
            if isinstance(entry, Undone) and entry.id not in self.undone:
                self.undone.add(entry.entry)
        self.in_force = [entry for entry in self.entries if entry.id not in self.undone]
        self.began = [entry for entry in self.in_force if isinstance(entry, Began)][-1]
        self.ended = any(isinstance(entry, Ended) for entry in self.in_force)
        self.hands: list[int] = []
        self.books: dict[int, int] = {}  # Each hand's rule book, by the hand's id.
        # The hands whose payments a correction of the scores already includes.
        self.counted: dict[int, Counted] = {}
        # Staff's corrections, keyed by the hand that they precede. None means after the last hand.
        self._restatements: dict[int | None, list[tuple[int, Restatement]]] = defaultdict(list)
        self.seatings: list[tuple[float | None, Names]] = [(None, _NOBODY)]
        for entry in self.in_force:
            self._take(entry)

    def _take(self, entry: Entry) -> None:
        hands, restatements = self.hands, self._restatements
        match entry:
            case Dealt(hand=hand, before=int(before)) if before in self.books:
                hands.insert(hands.index(before), hand)
                self.books[hand] = entry.book
            case Dealt(hand=hand):
                hands.append(hand)
                self.books[hand] = entry.book
                restatements[hand] = restatements.pop(None, [])
            case Split(hand=hand) if hand in self.books:
                hands.insert(hands.index(hand) + 1, entry.into)
                self.books[entry.into] = self.books[hand]
            case Joined(hand=hand) if hand in self.books and entry.into in self.books:
                hands.remove(hand)
                del self.books[hand]
                moved = restatements.pop(hand, [])
                restatements[entry.into] += [(id_, _points_only(said)) for id_, said in moved]
            case Rebooked():
                self.books |= {each: entry.book for each in hands if entry.hand in (None, each)}
            case Corrected(hand=hand) if hand is None or hand in self.books:
                restatements[hand].append((entry.id, entry.said))
                self.counted = entry.covers | self.counted
            case Corrected():  # The hand that it preceded has been removed.
                restatements[None].append((entry.id, _points_only(entry.said)))
            case Answered(hand=hand, said=Restatement() as said) if hand in self.books:
                restatements[hand].append((entry.id, said))
            case Seated():
                self._seat(entry)

    def _seat(self, entry: Seated) -> None:
        if not entry.rename:
            self.seatings.append((entry.t, entry.players))
            return
        for seat, (old, new) in enumerate(zip(self.players, entry.players, strict=True)):
            for index in reversed(range(len(self.seatings))):
                t, names = self.seatings[index]
                if names[seat] != old:
                    break
                self.seatings[index] = t, (*names[:seat], new, *names[seat + 1 :])

    @property
    def players(self) -> Names:
        return self.seatings[-1][1]

    def players_at(self, t: float) -> Names:
        return next(names for since, names in reversed(self.seatings) if since is None or since < t)

    def opening(self, rules: RuleBook, seats: tuple[int, ...] | None) -> Game:
        """The game before its first hand, which has these `seats`."""
        began = self.began
        if began.opened:
            return Game.begin(rules, seats or began.seats, began.start, began.winds)
        return Game(began.winds, seats or began.seats, began.start)

    def restate(self, game: Game, before: int | None) -> None:
        """Apply the corrections that precede the hand `before`, or if None those after the last."""
        for entry, said in self._restatements.get(before, ()):
            game.restate(said, entry)


def _points_only(said: Restatement) -> Restatement:
    return replace(said, wind=None, kyoku=None, dealer=None, honba=None, pot=None)
