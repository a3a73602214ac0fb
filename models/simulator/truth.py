"""A film's ground truth: its events, fouls and signals."""

from dataclasses import dataclass, field
from typing import Any

from referee import Signal, SignalKind, When


@dataclass
class Truth:
    events: list[dict[str, Any]] = field(default_factory=list)
    incidents: list[dict[str, Any]] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    # For each hand, when its walls rose and when the table was cleared.
    hands: list[tuple[float, float]] = field(default_factory=list)

    def event(self, t: float, kind: str, actor: int, **details: object) -> None:
        self.events.append({"t": round(t, 2), "type": kind, "actor": actor, **details})

    def incident(self, t: float, rule: str, seat: int) -> None:
        self.incidents.append({"rule": rule, "seat": seat, "t": round(t, 2)})

    def signal(self, t: float, kind: SignalKind) -> None:
        self.signals.append(Signal(when=When.at(round(t, 2)), kind=kind))
