"""The referee proper: a pure function of the log and the rule book."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from referee.events import Blind, Event, GameStart, HandStart, Ruling
from referee.ledger.game import Game
from referee.rules.rulebook import RuleBook
from referee.state.hand import Hand, referee_hand
from referee.state.incident import Incident
from referee.state.position import Position


@dataclass
class Judgement:
    hands: list[Hand] = field(default_factory=list)
    games: list[Game] = field(default_factory=list)
    blind: list[tuple[float, float]] = field(default_factory=list)
    latest: Game = field(default_factory=Game)  # As the last hand left it.

    @property
    def incidents(self) -> list[Incident]:
        return [incident for hand in self.hands for incident in hand.incidents]

    def to_json(self, timed: bool = True) -> dict[str, Any]:
        return {
            "hands": [
                {
                    "seats": list(hand.start.seats),
                    "dealer": hand.start.oya,
                    "events": [event.to_json(timed) for event in hand.events],
                    "deltas": hand.result.deltas,
                    "result": hand.result.to_json(),
                }
                for hand in self.hands
            ],
            "incidents": [incident.to_json(timed) for incident in self.incidents],
            "blind": [[round(start, 2), round(end, 2)] for start, end in self.blind],
            "games": [game.to_json() for game in self.games],
        }


def judge(log: Iterable[Event], rules: RuleBook, after: Game | None = None) -> Judgement:
    """Events may come in any order; those of one instant keep the order they came in.

    `after` is the `latest` of an earlier judgement that this log carries on from.
    """
    events = sorted(log, key=lambda event: event.when.t)
    rulings = [event for event in events if isinstance(event, Ruling)]
    judgement = Judgement()
    begins: dict[int, GameStart] = {}  # By the number of a game's first hand.
    hands = judgement.hands
    for event in events:
        if isinstance(event, HandStart):
            hands.append(Hand(len(hands), event))
        elif isinstance(event, GameStart):
            begins[len(hands)] = event
            continue
        elif isinstance(event, Blind):
            judgement.blind.append((event.when.earliest, event.when.latest))
        if hands:
            hands[-1].events.append(event)
    game = deepcopy(after) or Game()  # Of which nothing is known, until one is seen to start.
    for hand in hands:
        book = rules.for_players(len(hand.start.seats))
        if hand.number in begins:
            scores = tuple(book.game.start_points * (seat in hand.start.seats) for seat in range(4))
            game = Game(begins[hand.number].winds, Position(0, 1, None, 0, 0, scores))
            judgement.games.append(game)
        elif game.over and hand.start.scores is None:
            game = Game()
        hand.position = game.position.as_stated_by(hand.start)
        referee_hand(hand, book, rulings)
        game.advance(hand, book)
    judgement.latest = game
    return judgement
