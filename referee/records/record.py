"""What every reader builds, so that one game gives the same events in any format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from referee.events import Event, GameStart, HandEnd, HandStart, When
from referee.tiles import WINDS, in_order

_MAX_HANDS = 500
_MAX_EVENTS_IN_A_HAND = 1000


class RecordError(ValueError):
    """A game record cannot be read; the message says why."""


def first_fault(error: ValidationError) -> str:
    first = error.errors(include_input=False)[0]
    where = ".".join(str(part) for part in first["loc"][:6])
    message = first["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message


@dataclass
class Record:
    """A record has order but no clock, so each event's time is its number."""

    events: list[Event] = field(default_factory=list)
    stated: list[list[int] | None] = field(default_factory=list)  # Each hand's recorded deltas.
    final_scores: list[int] | None = None
    _hand_began: int = 0

    def add(self, event: type[Event], /, **details: Any) -> None:
        if not self.stated and event is not GameStart:
            raise RecordError(f"{event.__name__.lower()} comes before the start of any hand")
        if len(self.events) - self._hand_began > _MAX_EVENTS_IN_A_HAND:
            raise RecordError(f"a hand has at most {_MAX_EVENTS_IN_A_HAND} events")
        if "consumed" in details:
            details["consumed"] = in_order(details["consumed"])
        self.events.append(event(when=When.at(len(self.events)), **details))

    def start_hand(
        self,
        *,
        wind: int,
        kyoku: int,
        scores: Sequence[int] | None,
        tehais: Sequence[Sequence[str]],
        **details: Any,
    ) -> None:
        """`tehais` has one entry for each player."""
        self.end_hand()
        if len(self.stated) >= _MAX_HANDS:
            raise RecordError(f"a record has at most {_MAX_HANDS} hands")
        if (
            not 0 <= wind < 4
            or details["oya"] not in range(len(tehais))
            or len(tehais) not in (3, 4)
        ):
            raise RecordError("a hand starts with a round, a dealer or players that cannot be")
        self.stated.append(None)
        self._hand_began = len(self.events)
        self.add(
            HandStart,
            seats=tuple(range(len(tehais))),
            bakaze=WINDS[wind],
            kyoku=kyoku,
            scores=None if scores is None else tuple(for_four(scores)),
            tehais=tuple(in_order(tiles) for tiles in tehais),
            **details,
        )

    def end_hand(self) -> None:
        if self.stated and not isinstance(self.events[-1], HandEnd | GameStart):
            self.add(HandEnd)

    def state(self, deltas: Sequence[int] | None) -> None:
        """Note a result's own deltas; a double ron has two."""
        if deltas is not None:
            pairs = zip(self.stated[-1] or [0] * 4, for_four(deltas), strict=True)
            self.stated[-1] = [a + b for a, b in pairs]


def for_four(values: Sequence[int]) -> list[int]:
    return [*values, 0, 0, 0, 0][:4]
