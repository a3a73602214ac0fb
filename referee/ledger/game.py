"""From hand to hand: who deals next, when the game ends, and how it is settled."""

from dataclasses import dataclass, field, replace
from typing import Any

from referee.ledger.settlement import Result
from referee.rules.rulebook import RuleBook
from referee.state.hand import Hand
from referee.state.position import Position


@dataclass
class Game:
    winds: int | None = None
    position: Position = field(default_factory=Position)  # For the next hand.
    seats: tuple[int, ...] = ()  # From the first dealer on.
    over: bool = False
    shop_points: list[int] = field(default_factory=lambda: [0] * 4)
    ranking: list[int] | None = None  # Seats, best first, once it is over.
    results: list[float] | None = None  # In thousands, with uma, for seats 0 to 3.
    demoted: list[int] = field(default_factory=list)  # For a chombo in the last hand.

    def to_json(self) -> dict[str, Any]:
        scores = self.position.scores
        return {
            "over": self.over,
            "scores": None if scores is None else list(scores),
            "ranking": self.ranking,
            "results": self.results,
            "shop_points": self.shop_points,
        }

    def advance(self, hand: Hand, rules: RuleBook) -> None:
        before, result, seats = hand.position, hand.result, hand.start.seats
        self.over, self.ranking, self.results = False, None, None
        self.shop_points = [
            a + b for a, b in zip(self.shop_points, result.shop_points, strict=True)
        ]
        repeats = _dealer_repeats(before, result, rules)
        if repeats is None or before.dealer not in seats:
            self.position = Position()
            return
        first = seats.index(before.dealer) - (before.kyoku or 1) + 1
        self.seats = tuple(seats[(first + step) % len(seats)] for step in range(len(seats)))
        self.position = after = _next_position(before, result, repeats, seats, rules)
        if after.scores is None or before.wind is None or before.kyoku is None:
            return
        last_wind = (self.winds or rules.game.winds) - 1
        is_last = before.wind > last_wind or (before.wind, before.kyoku) == (last_wind, len(seats))
        if is_last and rules.chombo.last_hand_drops_a_rank:
            self.demoted += result.offenders
        bust = [s for s in seats if after.scores[s] < rules.game.bust_at_zero or s in result.bust]
        self.over = bool(bust) or (
            is_last and self._ends_here(before, result, repeats, after.scores, last_wind, rules)
        )
        if bust and result.wins:
            for seat in bust:
                self.shop_points[seat] -= rules.shop_points.bust
                self.shop_points[result.wins[0].event.actor] += rules.shop_points.bust
        if self.over:
            self._settle(list(after.scores), result.bust, rules)

    def cut_short(self, rules: RuleBook) -> None:
        """Staff have ended it, so it is settled on the scores as they stand, if those are known."""
        if not self.over and self.position.scores is not None and self.seats:
            self._settle(list(self.position.scores), [], rules.for_players(len(self.seats)))
        self.over = True

    def _by_score(self, scores: tuple[int, ...] | list[int]) -> list[int]:
        return sorted(self.seats, key=lambda seat: -scores[seat])

    def _ends_here(
        self,
        before: Position,
        result: Result,
        repeats: bool,
        scores: tuple[int, ...],
        last_wind: int,
        rules: RuleBook,
    ) -> bool:
        game = rules.game
        top = self._by_score(scores)[0]
        reached = scores[top] >= game.return_points
        tied = len({scores[seat] for seat in self.seats}) == 1
        extra = before.wind != last_wind
        if game.extra_round == "while-all-tied" and (tied or extra):
            return not tied
        if repeats:
            stops = game.dealer_stop == "when-top" or (
                game.dealer_stop == "when-top-with-return" and reached
            )
            return stops and top == before.dealer and result.kind in ("win", "exhaustive")
        final = extra and before.kyoku == len(self.seats)
        return game.extra_round != "until-return" or reached or final

    def _settle(self, scores: list[int], bust: list[int], rules: RuleBook) -> None:
        game = rules.game
        ranking = sorted(self._by_score(scores), key=lambda seat: seat in bust)
        scores[ranking[0]] += self.position.pot or 0
        self.position = replace(self.position, scores=tuple(scores), pot=0)
        for seat in self.demoted:
            place = ranking.index(seat)
            ranking[place : place + 2] = ranking[place : place + 2][::-1]
        uma = dict(zip(ranking[1:], map(float, game.uma), strict=False))
        if game.second_escapes_uma and scores[ranking[1]] > game.return_points:
            uma[ranking[1]] = 0
        tied = (
            [seat for seat in uma if scores[seat] == scores[ranking[-1]]]
            if game.lower_ties_split
            else []
        )
        uma |= dict.fromkeys(tied, sum(uma[seat] for seat in tied) / max(len(tied), 1))
        results = [0.0] * 4
        for seat in ranking[1:]:
            counted = min(scores[seat], 0) if seat in bust else scores[seat]
            counted = counted if game.settle_below_zero else max(counted, 0)
            results[seat] = (counted - game.return_points + uma.get(seat, 0)) / 1000
        results[ranking[0]] = round(-sum(results), 3)  # The top takes what the others lose.
        self.ranking, self.results = ranking, results


def _dealer_repeats(before: Position, result: Result, rules: RuleBook) -> bool | None:
    when = rules.game.dealer_repeats
    match result.kind:
        case "chombo":
            return True
        case "abort":
            return "abort" in when
        case "win":
            wins = result.wins[: 1 if rules.game.double_ron_deal == "nearer" else None]
            return "win" in when and any(win.event.actor == before.dealer for win in wins)
        case "exhaustive" if "tenpai" in when:
            return None if result.tenpai is None else before.dealer in result.tenpai
    return None if result.kind is None else False


def _next_position(
    before: Position, result: Result, repeats: bool, seats: tuple[int, ...], rules: RuleBook
) -> Position:
    scores = None
    if before.scores is not None and result.deltas is not None:
        scores = tuple(
            a + b - c for a, b, c in zip(before.scores, result.deltas, result.deposits, strict=True)
        )
    won = result.kind == "win"
    more = result.kind != "chombo" or rules.chombo.adds_counter
    after = replace(
        before,
        scores=scores,
        honba=0 if won and not repeats else None if before.honba is None else before.honba + more,
        pot=0 if won else None if before.pot is None else before.pot + sum(result.deposits),
    )
    if repeats or before.dealer is None:
        return after
    after = replace(after, dealer=seats[(seats.index(before.dealer) + 1) % len(seats)])
    if before.wind is None or before.kyoku is None:
        return after
    wind, kyoku = divmod(before.wind * len(seats) + before.kyoku, len(seats))
    return replace(after, wind=wind % 4, kyoku=kyoku + 1)
