"""What the referee finds, and what it reports."""

from dataclasses import dataclass
from typing import Any, Literal

from referee.events import Event, StaffEntry
from referee.rules.catalogue import Penalty

SURE = 0.9  # An incident is marked `sure` only if all of its evidence has this confidence.
DOUBTFUL = 0.8  # Evidence from this confidence up to SURE gives an incident marked `review`.
GUESSED = 0.5  # A move no surer than this was inferred and not seen. It accuses nobody.
# Each of these is a lasting state that every later move would show again, so it is reported once
# for each player in a hand.
_ONCE_A_HAND = (
    "tile-count",
    "riichi-hand-change",
    "last-tile-kan",
    "furiten-riichi",
    "noten-riichi",
)


@dataclass(frozen=True, slots=True)
class Finding:
    """A possible foul, before the rule book and staff's rulings are applied to it."""

    rule: str
    cause: str
    seat: int | None  # None: the camera could not tell who.
    event: Event  # The foul itself.
    confidence: float  # The lowest confidence of the events that it depends on.
    evidence: tuple[Event, ...] = ()  # In time order; the event alone if empty.
    tile: str | None = None
    mended_at: float | None = None

    def key(self, hand: Event) -> str:
        """An id that stays the same when the hand is decoded again. `hand` is the hand's start."""
        if self.rule in _ONCE_A_HAND and not isinstance(self.event, StaffEntry):
            return f"{self.rule} {event_name(hand)} seat {self.seat}"
        # A premature draw is keyed by the discard that it came before. The camera sees discards far
        # more reliably than draws, so that id is the more stable one.
        event = self.evidence[-1] if self.cause == "early-draw" and self.evidence else self.event
        return f"{self.rule} {event_name(event)}"


def event_name(event: Event) -> str:
    return event.id or f"{event.type}{getattr(event, 'actor', '')}@{event.when.t:.3f}"


@dataclass(frozen=True, slots=True)
class Incident:
    finding: Finding
    hand: int
    penalty: Penalty
    key: str  # The id by which a Ruling refers to it.

    @property
    def rule(self) -> str:
        return self.finding.rule

    @property
    def seat(self) -> int | None:
        return self.finding.seat

    @property
    def t(self) -> float:
        return self.finding.event.when.t

    @property
    def certainty(self) -> Literal["sure", "review"]:
        return "sure" if self.finding.confidence >= SURE else "review"

    def to_json(self, timed: bool = True) -> dict[str, Any]:
        finding = self.finding
        return {
            "rule": self.rule,
            "seat": self.seat,
            "t": round(self.t, 2) if timed else None,
            "hand": self.hand,
            "certainty": self.certainty,
            "penalty": self.penalty,
            "cause": finding.cause,
            "mended_at": None if finding.mended_at is None else round(finding.mended_at, 2),
            "evidence": [event.to_json(timed) for event in finding.evidence or [finding.event]],
        }
