"""The Record that every format's reader builds, so that a game gives the same events in each."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from referee.errors import CodedError
from referee.events import Event, GameStart, HandEnd, HandStart, Riichi, When, Win
from referee.tiles import UNREAD, WINDS, in_order

_MAX_HANDS = 500
_MAX_EVENTS_IN_A_HAND = 1000
_MAX_POINTS = 10_000_000
_MAX_COUNTERS = 999
_LONGEST_NAME = 40
# Control characters in a player's name could act as commands to a terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")

Placeholder = Literal["bakaze", "kyoku", "honba", "kyotaku", "scores"]
Sides = Annotated[tuple[Annotated[int, Field(ge=0, le=3)], ...], Field(min_length=3, max_length=4)]


class RecordError(CodedError):
    """A game record cannot be read; the message says why."""

    code = "bad-record"


def first_fault(error: ValidationError) -> str:
    """The first of a validation's errors, as "where: what", without the value itself."""
    first = error.errors(include_input=False)[0]
    where = ".".join(str(part) for part in first["loc"][:6])
    message = first["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message


@dataclass
class RecordedGame:
    winds: int | None = None  # 1 for East only; None if the file does not say.
    names: tuple[str, ...] = ("",) * 4  # For seats 0 to 3; "" where there is none.
    sides: tuple[int, ...] | None = None  # In our exports, each seat's side of the filmed table.
    first_hand: int = 0  # The number of the game's first hand in the record.


@dataclass
class Record:
    """A game record as events.

    Only Tenkame's own exports have times. In any other record, an event's time is its position in
    the file.
    """

    events: list[Event] = field(default_factory=list)
    games: list[RecordedGame] = field(default_factory=list)  # One for each GameStart.
    stated: list[list[int] | None] = field(default_factory=list)  # Each hand's recorded deltas.
    final_scores: list[int] | None = None
    rules: str = "tenhou"  # The shipped rule book that it seems to have been played under.
    rules_are_guessed: bool = False  # Nothing in the file or its format points to that book.
    _next_game: RecordedGame | None = field(default_factory=RecordedGame)
    _hand_began: int = 0
    _latest: float = -1  # The latest time so far.
    _origin: float = 0  # The time of the hand's start.
    _timed: bool = False  # This hand's events come with times.
    _in_riichi: set[int] = field(default_factory=set)

    def game_of(self, hand: int) -> RecordedGame:
        return self.games[bisect(self.games, hand, key=lambda game: game.first_hand) - 1]

    def start_game(
        self, winds: int | None, names: Sequence[str] = (), sides: tuple[int, ...] | None = None
    ) -> None:
        """Note a new game. It is added with its first hand, so a game without hands is ignored."""
        self.end_hand()
        tidy = [_CONTROLS.sub(" ", name).strip()[:_LONGEST_NAME] for name in names[:4]]
        self._next_game = RecordedGame(winds, (*tidy, "", "", "", "")[:4], sides)

    def start_hand(
        self,
        *,
        tehais: Sequence[Sequence[str]],
        unknown: Sequence[str] = (),
        filmed: bool = False,
        **details: Any,
    ) -> None:
        """Begin a hand. `tehais` has each player's dealt tiles.

        A detail that is None carries over from the previous hand. Tenkame's own exports also say
        which details are `unknown` placeholders, and whether the hand was `filmed`.
        """
        self.end_hand()
        if len(self.stated) >= _MAX_HANDS:
            raise RecordError(f"a record has at most {_MAX_HANDS} hands")
        if (
            details["oya"] not in range(len(tehais))
            or len(tehais) not in (3, 4)
            or not all(0 <= (details[key] or 0) <= _MAX_COUNTERS for key in ("honba", "kyotaku"))
        ):
            raise RecordError("a hand starts with a round, a dealer or players that cannot be")
        details |= dict.fromkeys(unknown)
        if details["scores"] is not None:
            details["scores"] = tuple(_for_four(details["scores"]))
        self.stated.append(None)
        self._hand_began, self._in_riichi, self._timed = len(self.events), set(), False
        if game := self._next_game:
            self._next_game = None
            game.first_hand = len(self.stated) - 1
            self.games.append(game)
            first = (details["bakaze"], details["kyoku"], details["honba"] or 0) == ("E", 1, 0)
            self.add(GameStart, winds=game.winds, from_start=first and not unknown)
        unseen = filmed and all(tile == UNREAD for tiles in tehais for tile in tiles)
        dealt = None if unseen else tuple(in_order(tiles) for tiles in tehais)
        self.add(HandStart, seats=tuple(range(len(tehais))), tehais=dealt, **details)
        self._origin = self._latest

    def add(
        self, event: type[Event], seconds: Sequence[float] | None = None, /, **details: Any
    ) -> None:
        """Add an event. `seconds` are its time, earliest and latest, from the hand's start."""
        if self._next_game:
            raise RecordError(f"{event.__name__.lower()} comes before the start of any hand")
        if len(self.events) - self._hand_began > _MAX_EVENTS_IN_A_HAND:
            raise RecordError(f"a hand has at most {_MAX_EVENTS_IN_A_HAND} events")
        if "consumed" in details and not seconds:  # A filmed meld stays as it was laid out.
            details["consumed"] = in_order(details["consumed"])
        if event is Riichi:
            self._in_riichi.add(details["actor"])
        elif event is Win and not details.get("ura_markers"):
            # A riichi always has ura indicators, so an empty list means that they are not given.
            details["ura_markers"] = None if details["actor"] in self._in_riichi else ()
        if seconds:
            self._timed = True
            when = When(max(seconds[0], 0) + self._origin, *(t + self._origin for t in seconds[1:]))
        # A line with no time, added by hand to a timed export, gets the previous line's time.
        else:
            when = When.at(self.events[-1].when.t if self._timed else self._latest + 1)
        self._latest = max(self._latest, when.t, when.latest)
        self.events.append(event(when=when, **details))

    def end_hand(self) -> None:
        played = self.events[self._hand_began :]
        if self._timed:
            self.events[self._hand_began :] = sorted(played, key=lambda event: event.when.t)
            self._timed = False
        if played and not any(isinstance(event, HandEnd) for event in played):
            self.add(HandEnd)

    def state(self, deltas: Sequence[int] | None) -> None:
        """Add a payment that the record states to the current hand's. A double ron has two."""
        if deltas is not None:
            pairs = zip(self.stated[-1] or [0] * 4, _for_four(deltas), strict=True)
            self.stated[-1] = [a + b for a, b in pairs]


def round_of(number: int) -> dict[str, Any]:
    """The wind and hand of Tenhou's round number, in which 0 is East 1 and 4 is South 1."""
    if not 0 <= number < 16:
        raise RecordError(f"there is no round {number}")
    return {"bakaze": WINDS[number // 4], "kyoku": number % 4 + 1}


def _for_four(points: Sequence[int]) -> list[int]:
    if any(abs(each) > _MAX_POINTS for each in points):
        raise RecordError(f"a score is at most {_MAX_POINTS:,}")
    return [*points, 0, 0, 0, 0][:4]
