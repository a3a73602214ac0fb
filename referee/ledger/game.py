"""A game's ledger: rows of points and chips, and where the game stands for its next hand."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from referee.events import Discard, HandStart, Ruling
from referee.ledger.ending import LastHand, by_score, ends_after, is_last_hand, results_of
from referee.ledger.result import Need, Question, Result, pay, summed
from referee.ledger.rows import NOTHING, Counted, Four, Row, rows_of
from referee.rules.rulebook import RuleBook
from referee.state.hand import Hand, referee_hand
from referee.state.position import Position
from referee.tiles import WINDS

FIRST_HAND = Position(wind=0, kyoku=1, honba=0, pot=0)
_STANDING: tuple[Need, ...] = ("dealer", "round", "counters")


@dataclass(frozen=True)
class Restatement:
    """Staff's correction of where a game stands. A field that is None is left unchanged."""

    wind: int | None = None
    kyoku: int | None = None
    dealer: int | None = None
    honba: int | None = None
    pot: int | None = None
    # These are differences and not totals, so that a later decision on an earlier hand still
    # changes the score.
    points: Four = NOTHING
    pot_change: int = 0
    chips: Four = NOTHING
    opens: bool = False  # True if the scores were unknown, and `points` supplies them.
    scores: Four | None = None  # New totals, given in place of the differences in `points`.


@dataclass
class Game:
    """A game's ledger so far. `Game()` is one whose round and scores are unknown."""

    winds: int | None = None
    seats: tuple[int, ...] = ()  # From the first dealer on, once that is known.
    position: Position = field(default_factory=Position)  # For the next hand.
    rows: list[Row] = field(default_factory=list)
    # `points`, `pot` and `shop_points` are the running totals of the rows.
    points: list[int] = field(default_factory=lambda: [0] * 4)
    pot: int = 0
    shop_points: list[int] = field(default_factory=lambda: [0] * 4)
    opened: bool = False  # The opening scores are known, so `points` are the scores.
    played: bool = False  # A hand has been played, or staff have changed the scores.
    # How many hands since `position` have an unknown ending. The deal may have passed after each.
    unread_endings: int = 0
    won_if_passed: bool = False  # The one unknown ending passed the deal only if it was a win.
    dealer_stated: bool = False  # Staff named the dealer, which overrides what the camera sees.
    last: LastHand | None = None
    # For each seat that is out of points, the winner of the hand that put it there, if it had one.
    busted_by: dict[int, int | None] = field(default_factory=dict)
    # Seats that drop a rank, for a chombo in the game's final hand.
    demoted: list[int] = field(default_factory=list)
    over: bool = False  # `over`, `ranking` and `results` are set by `closed`.
    ranking: list[int] | None = None  # Seats, best first.
    results: list[float] | None = None  # In thousands, with uma, for seats 0 to 3.

    @classmethod
    def begin(
        cls,
        rules: RuleBook,
        seats: tuple[int, ...],
        start: Position = FIRST_HAND,
        winds: int | None = None,
    ) -> "Game":
        """A game whose scores are known: those in `start`, or else the rule book's opening ones."""
        each = rules.for_players(len(seats)).game.start_points
        scores = start.scores or tuple(each * (seat in seats) for seat in range(4))
        game = cls(winds, seats, start, opened=True, dealer_stated=start.dealer is not None)
        game._add(Row("start", points=scores, pot=start.pot or 0))
        return game

    def to_json(self) -> dict[str, Any]:
        return {
            "over": self.over,
            "scores": list(self.points) if self.opened else None,
            "pot": self.pot,
            "provisional": self.position.provisional,
            "ranking": self.ranking,
            "results": self.results,
            "shop_points": self.shop_points,
            "rows": [row.to_json() for row in self.rows],
        }

    def _add(self, row: Row) -> None:
        self.rows.append(row)
        self.points, self.pot = summed(self.points, row.points), self.pot + row.pot
        self.shop_points = summed(self.shop_points, row.chips)
        self.position = replace(self.position, scores=tuple(self.points) if self.opened else None)

    def restate(self, said: Restatement, entry: int | None = None) -> None:
        """Apply staff's correction as a new row. `entry` is its id in the game's log."""
        given = {
            key: value
            for key in ("wind", "kyoku", "dealer", "honba", "pot")
            if (value := getattr(said, key)) is not None
        }
        if said.kyoku is not None or said.dealer is not None:
            if said.dealer is None and (self.unread_endings or said.kyoku != self.position.kyoku):
                self.position = replace(self.position, dealer=None)
            elif said.kyoku is None and self.unread_endings and said.dealer in self.seats:
                self.position = self._reached_by(said.dealer) or Position()
            self.unread_endings, self.dealer_stated = 0, said.dealer is not None
        if (said.wind, said.kyoku) != (None, None):
            self.last = None  # Staff named a next round, so the last hand did not end the game.
        self.won_if_passed &= not given
        self.position = replace(self.position, **given)
        points, pot = said.points, said.pot_change
        if said.scores is not None:
            points = tuple(a - b for a, b in zip(said.scores, self.points, strict=True))
            pot = (self.position.pot or 0) - self.pot
            self.position = replace(self.position, provisional=False)
        elif said.opens and self.opened:  # The opening scores have since been given.
            points, pot = NOTHING, 0
        opens = not self.opened and (said.opens or said.scores is not None)
        self.opened |= opens
        self.played |= any(points)
        self._add(
            Row("start" if opens else "correction", None, points, pot, said.chips, None, entry)
        )

    def play(
        self,
        hand: Hand,
        rules: RuleBook,
        rulings: Iterable[Ruling] = (),
        *,
        finished: bool = True,
        counted: Counted | None = None,
    ) -> None:
        """Judge the next hand, add its rows, and move on to the following hand's position.

        `counted` is given if a later correction of the scores already includes this hand's payment.
        """
        if self.seats and hand.start.tehais is None and _is_same_players(hand, self.seats):
            hand.start = replace(hand.start, seats=tuple(sorted(self.seats)))
        seats = hand.start.seats
        rules = rules.for_players(len(seats))
        hand.position, expected = self._position_of(hand.start)
        referee_hand(hand, rules, rulings)
        result = hand.result
        begun = result.kind is not None or any(isinstance(e, Discard) for e in hand.events)
        if result.kind is None and not (finished and begun):
            result.question = None
        if not expected:
            needs = (*_STANDING, *(result.question.needs if result.question else ()))
            seat = result.question.seat if result.question else None
            result.question = Question(tuple(dict.fromkeys(needs)), seat)
        provisional = self.position.provisional or bool(result.question and not counted)
        if begun:
            self._advance(hand, rules)
        elif self.position.pot is not None:
            self.position = replace(self.position, pot=self.position.pot + sum(result.deposits))
        self.position = replace(self.position, provisional=provisional)
        for row in rows_of(result, hand.number, counted):
            self._add(row)
        self.position = replace(self.position, scores=tuple(self.points) if self.opened else None)
        winner = result.wins[0].event.actor if result.wins else None
        out = (
            seat for seat in seats if self.opened and self.points[seat] < rules.game.bust_at_zero
        )
        self.busted_by = {seat: self.busted_by.get(seat, winner) for seat in out}

    def _reached_by(self, dealer: int) -> Position | None:
        """The position at which this seat deals, or None if the deal cannot have reached it."""
        if self.position.dealer is None:
            return replace(self.position, dealer=dealer)
        seats = tuple(sorted(self.seats))
        steps = (self.position.passed(n, seats) for n in range(self.unread_endings + 1))
        reached = next((each for each in steps if each.dealer == dealer), None)
        if reached and self.won_if_passed and dealer != self.position.dealer:
            return replace(reached, honba=0, pot=0)
        return reached

    def _position_of(self, start: HandStart) -> tuple[Position, bool]:
        """Where the game stands at this hand's start, and whether its dealer is the expected one.

        An unexpected dealer means that a hand may have been missed.
        """
        known, expected = self.position, True
        if start.kyoku is not None:
            known = replace(known, dealer=start.oya)
        elif start.oya is not None and not self.dealer_stated:
            reached = self._reached_by(start.oya)
            expected = reached is not None
            known = reached or Position(None, None, start.oya, None, None, known.scores, True)
        elif self.unread_endings:
            furthest = known.passed(self.unread_endings, start.seats)
            wind = known.wind if furthest.wind == known.wind else None
            known = replace(known, wind=wind, kyoku=None, dealer=None)
        # Fouls are judged on the scores that a record states, since those are what its players saw.
        # The ledger's totals and sticks are never taken from the record, because our rule book may
        # have paid the earlier hands differently.
        stated_pot = None if start.kyotaku is None else 1000 * start.kyotaku
        return replace(
            known,
            wind=known.wind if start.bakaze is None else WINDS.index(start.bakaze),
            kyoku=known.kyoku if start.kyoku is None else start.kyoku,
            honba=known.honba if start.honba is None else start.honba,
            pot=stated_pot if known.pot is None else known.pot,
            scores=known.scores if start.scores is None else start.scores,
            provisional=known.provisional and start.scores is None,
        ), expected

    def _advance(self, hand: Hand, rules: RuleBook) -> None:
        """Pass or keep the deal, and update the counters and sticks, after a hand."""
        before, result, seats = hand.position, hand.result, hand.start.seats
        self.played, self.dealer_stated, self.last = True, False, None
        if before.dealer in seats and before.kyoku is not None:
            first = seats.index(before.dealer) - before.kyoku + 1
            self.seats = tuple(seats[(first + step) % len(seats)] for step in range(len(seats)))
        elif set(self.seats) != set(seats):
            self.seats = seats
        if before.dealer is None and self.position.dealer is not None:
            # The round is counted on from the last hand whose dealer was known.
            known = self.position
            before = replace(before, wind=known.wind, kyoku=known.kyoku, dealer=known.dealer)
        else:
            self.unread_endings = 0
        repeats = dealer_repeats(hand.position.dealer, result, rules)
        after = replace(
            before, honba=_next_honba(before, result, repeats, rules), pot=_next_pot(before, result)
        )
        self.position = after.passed(int(repeats is False), seats)
        if repeats is None and after.dealer is None:
            self.position = replace(after, wind=None, kyoku=None)
        elif repeats is None:
            self.unread_endings += 1
        elif result.kind:
            winner = result.wins[0].event.actor if result.wins else None
            self.last = LastHand(hand.position, result.kind, repeats, winner, tuple(result.bust))
        self.won_if_passed = result.won_if_passed and self.unread_endings == 1
        last_hand = is_last_hand(hand.position, len(seats), self._last_wind(rules))
        if last_hand and rules.chombo.last_hand_drops_a_rank:
            self.demoted += result.offenders

    def _last_wind(self, rules: RuleBook) -> int:
        return (self.winds or rules.game.winds) - 1

    def closed(self, rules: RuleBook, *, cut_short: bool = False) -> "Game":
        """A copy of the game, with ranks and results if it is over.

        It is over if the rule book ends it here, or if staff ended it (`cut_short`).
        """
        game, rules, last = deepcopy(self), rules.for_players(len(self.seats)), self.last
        scores, provisional = game.position.scores, game.position.provisional
        if not provisional and scores and game.position.pot not in (None, game.pot):
            game._add(Row("question", question=Question(("scores",))))
            game.position = replace(game.position, provisional=True)
        elif scores is None and game.played:
            game._add(Row("question", question=Question(("scores",))))
        penalised = last.bust if last else ()
        bust = set(penalised)
        if scores and not provisional:
            bust |= {seat for seat in game.seats if scores[seat] < rules.game.bust_at_zero}
        game.over = cut_short or bool(
            last and (bust or ends_after(last, game.seats, scores, self._last_wind(rules), rules))
        )
        if not (game.over and scores and game.played):
            return game
        chips = [0] * 4
        for seat in bust:
            if (winner := game.busted_by.get(seat, last.winner if last else None)) is not None:
                pay(chips, seat, winner, rules.shop_points.bust)
        if any(chips):
            game._add(Row("bust", chips=tuple(chips)))
        ranking = sorted(by_score(game.seats, scores), key=lambda seat: seat in penalised)
        if game.pot > 0:
            taken = tuple(game.pot * (seat == ranking[0]) for seat in range(4))
            game._add(Row("leftover", points=taken, pot=-game.pot))
            game.position = replace(game.position, pot=0)
        for seat in game.demoted:
            place = ranking.index(seat)
            ranking[place : place + 2] = ranking[place : place + 2][::-1]
        game.ranking = ranking
        results = results_of(ranking, tuple(game.points), penalised, rules)
        game.results = [
            round(result + chips * rules.shop_points.value / 1000, 3)
            for result, chips in zip(results, game.shop_points, strict=True)
        ]
        return game


def _is_same_players(hand: Hand, seats: tuple[int, ...]) -> bool:
    """Whether a filmed hand is of the game's players, whoever the camera took to be seated.

    One who has not moved yet may not have been seen. Before a go-round, nor may an empty side.
    """
    if set(hand.start.seats) < set(seats):
        return True
    movers = {seat for event in hand.events for seat in event.seats_named}
    is_short = sum(isinstance(event, Discard) for event in hand.events) < len(seats)
    return is_short and movers <= set(seats) and hand.start.oya in (*seats, None)


def dealer_repeats(dealer: int | None, result: Result, rules: RuleBook) -> bool | None:
    """Whether the dealer keeps the deal after this result, or None if that is unknown."""
    when = rules.game.dealer_repeats
    match result.kind:
        case None:
            return None
        case "chombo" | "void":
            return True
        case "abort":
            return "abort" in when
        case "win" if "win" in when:
            wins = result.wins[: 1 if rules.game.double_ron_deal == "nearer" else None]
            return None if dealer is None else any(win.event.actor == dealer for win in wins)
        case "exhaustive" if "tenpai" in when:
            return None if result.tenpai is None or dealer is None else dealer in result.tenpai
    return False


def _next_honba(
    before: Position, result: Result, repeats: bool | None, rules: RuleBook
) -> int | None:
    if result.kind == "win" and not repeats:
        return None if repeats is None else 0
    if result.kind is None or before.honba is None:
        return None
    adds = result.kind != "void" and (result.kind != "chombo" or rules.chombo.adds_counter)
    return before.honba + adds


def _next_pot(before: Position, result: Result) -> int | None:
    if result.kind == "win":
        return 0
    pot = None if before.pot is None else before.pot + sum(result.deposits)
    # If the ending is unknown, a win may have taken the sticks, so their number is unknown too.
    return None if result.kind is None and pot else pot
