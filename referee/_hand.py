"""One hand's part of the log, and when play in it began and ended."""

from dataclasses import dataclass, field

from referee._events import (
    AddedKan,
    Blind,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Event,
    HandEnd,
    HandStart,
    Riichi,
    SetAside,
    Signal,
    Win,
)
from referee._rulebook import RuleBook


@dataclass
class Hand:
    number: int
    start: HandStart
    events: list[Event] = field(default_factory=list)  # In time order, from `start` on.

    def seat_after(self, seat: int) -> int:
        return min(self.start.seats, key=lambda other: (other - seat - 1) % 4, default=seat)

    def blind_between(self, start: float, end: float) -> bool:
        return any(
            isinstance(event, Blind) and event.when.earliest < end and start < event.when.latest
            for event in self.events
        )

    def play(self, rules: RuleBook) -> list[Event]:
        """The events up to and including the one that ended the hand."""
        progress = _Progress(self.start, rules)
        for index, event in enumerate(self.events):
            if progress.ends_with(event):
                return self.events[: index + 1]
        return self.events


class _Progress:
    """Counts what can end a hand with nothing laid open."""

    def __init__(self, start: HandStart, rules: RuleBook) -> None:
        self._players, self._aborts = len(start.seats), rules.game.abortive_draws
        self._draws_left = rules.draws_in_a_hand(self._players)
        self._untouched = start.oya is not None
        self._first_go_round: list[str] | None = None if start.oya is None else []
        self._in_riichi: set[int] = set()
        self._kans: list[int] = []

    def ends_with(self, event: Event) -> bool:
        if self._untouched and isinstance(event, Draw | Discard | SetAside | ClosedKan):
            # Where the dealer's fourteenth tile is dealt with the rest, it is never seen drawn.
            self._draws_left -= not isinstance(event, Draw)
            self._untouched = False
        match event:
            case Win() | DrawnHand() | HandEnd():
                return True
            case Signal(kind="centre-open"):
                return not self._untouched
            case Draw():
                self._draws_left -= 1
            case Riichi():
                self._in_riichi.add(event.actor)
            case Call(kind="chi" | "pon"):
                self._first_go_round = None
            case Call() | ClosedKan() | AddedKan():
                self._first_go_round = None
                self._kans.append(event.actor)
            case Discard():
                if self._first_go_round is not None:
                    self._first_go_round.append(event.pai)
                return self._draws_left == 0 or self._aborted()
        return False

    def _aborted(self) -> bool:
        met = {
            "four-winds": self._players == 4
            and self._first_go_round in [[wind] * 4 for wind in "ESWN"],
            "four-riichi": len(self._in_riichi) == 4,
            "four-kans": len(self._kans) == 4 and len(set(self._kans)) > 1,
        }
        return any(met[abort] for abort in self._aborts)
