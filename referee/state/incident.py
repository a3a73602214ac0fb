"""What the referee finds, and what it reports."""

from dataclasses import dataclass
from typing import Any, Literal

from referee.events import Event, StaffEntry
from referee.rules.catalogue import Penalty

SURE = 0.9  # The least confidence in an observation that may accuse anyone.
DOUBTFUL = 0.8  # Enough to be worth a look, and no more.
# These are states, which every later move would show again.
_ONCE_A_HAND = (
    "tile-count",
    "riichi-hand-change",
    "last-tile-kan",
    "furiten-riichi",
    "noten-riichi",
)


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that happened, before the rule book or staff have had their say."""

    rule: str
    cause: str
    seat: int | None  # None: the camera could not tell who.
    event: Event  # The foul itself.
    confidence: float  # Of the weakest sighting under it.
    evidence: tuple[Event, ...] = ()  # In time order; the event alone if empty.
    tile: str | None = None
    mended_at: float | None = None

    def key(self, hand: Event) -> str:
        """Its name each time that the hand is told. `hand` is the hand's start."""
        if self.rule in _ONCE_A_HAND and not isinstance(self.event, StaffEntry):
            return f"{self.rule} {event_name(hand)} seat {self.seat}"
        # The discard that a draw came before is seen far better than the draw.
        event = self.evidence[-1] if self.cause == "early-draw" and self.evidence else self.event
        return f"{self.rule} {event_name(event)}"


def event_name(event: Event) -> str:
    return event.id or f"{event.type}{getattr(event, 'actor', '')}@{event.when.t:.3f}"


@dataclass(frozen=True, slots=True)
class Incident:
    finding: Finding
    hand: int
    penalty: Penalty
    key: str  # What a ruling names it by.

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
