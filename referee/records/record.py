"""What every reader builds, so that one game gives the same events in any format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field, ValidationError

from referee.events import Event, GameStart, HandEnd, HandStart, Riichi, When, Win
from referee.tiles import WINDS, in_order

_MAX_HANDS = 500
_MAX_EVENTS_IN_A_HAND = 1000
_MAX_POINTS = 10_000_000
_MAX_COUNTERS = 999
_LONGEST_NAME = 40

Sides = Annotated[tuple[Annotated[int, Field(ge=0, le=3)], ...], Field(min_length=3, max_length=4)]


class RecordError(ValueError):
    """A game record cannot be read; the message says why."""


def first_fault(error: ValidationError) -> str:
    first = error.errors(include_input=False)[0]
    where = ".".join(str(part) for part in first["loc"][:6])
    message = first["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message


@dataclass
class RecordedGame:
    winds: int | None = None  # 1 for East only; None if the file does not say.
    names: tuple[str, ...] = ("",) * 4  # For seats 0 to 3; "" where there is none.
    sides: tuple[int, ...] | None = None  # In our exports, each seat's side of the filmed table.


@dataclass
class Record:
    """A record has order but no clock, so each event's time is its number."""

    events: list[Event] = field(default_factory=list)
    games: list[RecordedGame] = field(default_factory=list)  # One for each GameStart.
    stated: list[list[int] | None] = field(default_factory=list)  # Each hand's recorded deltas.
    final_scores: list[int] | None = None
    rules: str = "tenhou"  # The shipped rule book that it seems to have been played under.
    _next_game: RecordedGame | None = field(default_factory=RecordedGame)
    _hand_began: int = 0
    _in_riichi: set[int] = field(default_factory=set)

    def start_game(
        self, winds: int | None, names: Sequence[str] = (), sides: tuple[int, ...] | None = None
    ) -> None:
        """It begins with its first hand, so a game without hands leaves no trace."""
        self.end_hand()
        tidy = [" ".join(name.split())[:_LONGEST_NAME] for name in names[:4]]
        self._next_game = RecordedGame(winds, (*tidy, "", "", "", "")[:4], sides)

    def start_hand(
        self,
        *,
        wind: int | None,
        kyoku: int | None,
        scores: Sequence[int] | None,
        tehais: Sequence[Sequence[str]],
        **details: Any,
    ) -> None:
        """`tehais` has one entry for each player. What is None follows from the hand before."""
        self.end_hand()
        if len(self.stated) >= _MAX_HANDS:
            raise RecordError(f"a record has at most {_MAX_HANDS} hands")
        if (
            wind not in (None, 0, 1, 2, 3)
            or details["oya"] not in range(len(tehais))
            or len(tehais) not in (3, 4)
            or not all(0 <= (details[key] or 0) <= _MAX_COUNTERS for key in ("honba", "kyotaku"))
        ):
            raise RecordError("a hand starts with a round, a dealer or players that cannot be")
        self.stated.append(None)
        self._hand_began, self._in_riichi = len(self.events), set()
        if game := self._next_game:
            self._next_game = None
            self.games.append(game)
            self.add(GameStart, winds=game.winds)
        self.add(
            HandStart,
            seats=tuple(range(len(tehais))),
            bakaze=None if wind is None else WINDS[wind],
            kyoku=kyoku,
            scores=None if scores is None else tuple(_for_four(scores)),
            tehais=tuple(in_order(tiles) for tiles in tehais),
            **details,
        )

    def add(self, event: type[Event], /, **details: Any) -> None:
        if self._next_game:
            raise RecordError(f"{event.__name__.lower()} comes before the start of any hand")
        if len(self.events) - self._hand_began > _MAX_EVENTS_IN_A_HAND:
            raise RecordError(f"a hand has at most {_MAX_EVENTS_IN_A_HAND} events")
        if "consumed" in details:
            details["consumed"] = in_order(details["consumed"])
        if event is Riichi:
            self._in_riichi.add(details["actor"])
        elif event is Win and not details.get("ura_markers"):
            # A riichi always has ura indicators, so an empty list means that they are not given.
            details["ura_markers"] = None if details["actor"] in self._in_riichi else ()
        self.events.append(event(when=When.at(len(self.events)), **details))

    def end_hand(self) -> None:
        if self.events and not isinstance(self.events[-1], HandEnd):
            self.add(HandEnd)

    def state(self, deltas: Sequence[int] | None) -> None:
        """Note a result's own deltas; a double ron has two."""
        if deltas is not None:
            pairs = zip(self.stated[-1] or [0] * 4, _for_four(deltas), strict=True)
            self.stated[-1] = [a + b for a, b in pairs]


def _for_four(points: Sequence[int]) -> list[int]:
    if any(abs(each) > _MAX_POINTS for each in points):
        raise RecordError(f"a score is at most {_MAX_POINTS:,}")
    return [*points, 0, 0, 0, 0][:4]
