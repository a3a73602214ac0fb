"""The referee proper: a pure function of the log and the rule book."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from referee._button import button_press
from referee._draws import premature_draw
from referee._events import Blind, Event, HandStart
from referee._hand import Hand
from referee._incident import Incident
from referee._rows import six_per_row
from referee._rulebook import RuleBook


@dataclass(frozen=True)
class Judgement:
    hands: list[Hand]
    incidents: list[Incident]
    blind: list[tuple[float, float]]

    def to_json(self) -> dict[str, Any]:
        return {
            "hands": [
                {
                    "seats": list(hand.start.seats),
                    "dealer": hand.start.oya,
                    "events": [event.to_json() for event in hand.events],
                    "deltas": None,
                }
                for hand in self.hands
            ],
            "incidents": [incident.to_json() for incident in self.incidents],
            "blind": [[round(start, 2), round(end, 2)] for start, end in self.blind],
        }


def judge(log: Iterable[Event], rules: RuleBook) -> Judgement:
    """Events may come in any order; those of one instant keep the order they came in."""
    hands: list[Hand] = []
    blind = []
    for event in sorted(log, key=lambda event: event.when.t):
        if isinstance(event, HandStart):
            hands.append(Hand(len(hands), event))
        if isinstance(event, Blind):
            blind.append((event.when.earliest, event.when.latest))
        if hands:
            hands[-1].events.append(event)
    incidents = []
    for hand in hands:
        play = hand.play(rules)
        for foul in (six_per_row, premature_draw, button_press):
            incidents += foul(hand, play, rules)
    return Judgement(hands, sorted(incidents, key=lambda incident: incident.t), blind)
