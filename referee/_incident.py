"""What the referee reports."""

from dataclasses import dataclass
from typing import Any, Literal

from referee._events import Event
from referee._rulebook import Penalty, Rule

Certainty = Literal["sure", "review"]
Cause = Literal["seventh-tile", "short-row", "early-draw", "centre-opened", "pressed-only"]

SURE = 0.9  # The least confidence in an observation that may accuse anyone.


def certainty_of(*confidences: float) -> Certainty:
    """A verdict is only as good as its weakest sighting."""
    return "sure" if min(confidences) >= SURE else "review"


@dataclass(frozen=True, slots=True, kw_only=True)
class Incident:
    rule: Rule
    cause: Cause
    seat: int | None  # None: the camera could not tell who.
    t: float
    hand: int
    certainty: Certainty
    penalty: Penalty
    evidence: tuple[Event, ...]
    mended_at: float | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "seat": self.seat,
            "t": round(self.t, 2),
            "hand": self.hand,
            "certainty": self.certainty,
            "penalty": self.penalty,
            "cause": self.cause,
            "mended_at": None if self.mended_at is None else round(self.mended_at, 2),
            "evidence": [event.to_json() for event in self.evidence],
        }
