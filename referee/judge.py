"""Judges a log of events. The result depends only on the log and the rule book."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from referee.events import Blind, Event, GameStart, HandStart, Ruling, StaffEntry, When
from referee.ledger.game import FIRST_HAND, Game
from referee.rules.rulebook import RuleBook
from referee.state.hand import Hand
from referee.state.incident import Incident
from referee.state.position import Position
from referee.tiles import WINDS


@dataclass
class Judgement:
    hands: list[Hand] = field(default_factory=list)
    games: list[Game] = field(default_factory=list)  # Only games whose start was seen or given.
    blind: list[tuple[float, float]] = field(default_factory=list)
    first_hands: list[int] = field(default_factory=list)  # The number of each game's first hand.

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


def judge(log: Iterable[Event], rules: RuleBook, start: Position | None = None) -> Judgement:
    """Split a log into hands and games, find the fouls, and keep the score.

    Events may come in any order; those with equal times keep their order. `start` is where the game
    stands at the first hand, for a log that does not say.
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
    game, games = Game(), []
    for hand in hands:
        first, begun = hand.start, None
        if start and hand.number == 0:
            begun = Game.begin(rules, first.seats, start, begins[0].winds if 0 in begins else None)
        elif hand.number in begins:
            begun = opening(first, begins[hand.number], rules)
        elif first.tehais is None and game.closed(rules).over:
            # A video has no GameStart, so a hand filmed after a game's end begins the next game.
            begun = Game.begin(rules, first.seats)
        if begun:
            games.append(game := begun)
            judgement.first_hands.append(hand.number)
        game.play(hand, rules, rulings)
    judgement.games = [each.closed(rules) for each in games]
    return judgement


def opening(first: HandStart, begins: GameStart, rules: RuleBook) -> Game:
    """The game as it stood before its first hand, from what a record states about that hand."""
    base = FIRST_HAND if begins.from_start else Position()
    start = Position(
        wind=base.wind if first.bakaze is None else WINDS.index(first.bakaze),
        kyoku=base.kyoku if first.kyoku is None else first.kyoku,
        honba=base.honba if first.honba is None else first.honba,
        pot=base.pot if first.kyotaku is None else 1000 * first.kyotaku,
        scores=first.scores,
    )
    if first.scores is None and not begins.from_start:
        return Game(begins.winds, first.seats, start)
    return Game.begin(rules, first.seats, start, begins.winds)


def play_hand(
    game: Game,
    number: int,
    events: list[Event],
    words: list[Event],
    rules: RuleBook,
    **options: Any,
) -> Hand:
    """Judge one hand and add it to `game`. `words` are the fouls and rulings that staff entered."""
    start, *rest = events
    assert isinstance(start, HandStart)
    entered = [word for word in words if isinstance(word, StaffEntry)]
    hand = Hand(number, start, [start, *sorted([*rest, *entered], key=lambda event: event.when.t)])
    game.play(
        hand, rules, [word for word in (*rest, *words) if isinstance(word, Ruling)], **options
    )
    return hand


def judge_alone(
    events: list[Event], words: list[Event], rules: RuleBook, start: Position
) -> Judgement:
    """Judge one hand without the rest of its game, which stood at `start` before it."""
    game = Game(position=start, dealer_stated=start.dealer is not None)
    blind = [(e.when.earliest, e.when.latest) for e in events if isinstance(e, Blind)]
    return Judgement([play_hand(game, 0, events, words, rules)], blind=blind)


def dismissals(incidents: list[Incident], words: list[Event]) -> list[Event]:
    """Rulings that dismiss each incident which staff have not decided.

    Judging again with these gives the score sheet, in which only confirmed fouls move points.
    """
    ruled = {word.on for word in words if isinstance(word, Ruling)}
    undecided = (incident.key for incident in incidents if incident.key not in ruled)
    return [Ruling(when=When.at(0), on=key, verdict="dismiss") for key in undecided]
