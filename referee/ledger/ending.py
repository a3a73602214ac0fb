"""When a game ends, and its ranks and results."""

from dataclasses import dataclass

from referee.ledger.result import Outcome
from referee.ledger.rows import Four
from referee.rules.rulebook import RuleBook
from referee.state.position import Position


@dataclass(frozen=True)
class LastHand:
    """The facts about the latest hand that decide whether the game is over."""

    position: Position
    kind: Outcome
    repeats: bool  # The dealer keeps the deal.
    winner: int | None
    bust: tuple[int, ...]  # The seats that a penalty made bust.


def by_score(seats: tuple[int, ...], scores: Four) -> list[int]:
    """The seats, highest score first. Ties keep the order of `seats`: first dealer first."""
    return sorted(seats, key=lambda seat: -scores[seat])


def is_last_hand(position: Position, players: int, last_wind: int) -> bool:
    if position.wind is None or position.kyoku is None:
        return False
    return position.wind > last_wind or (position.wind, position.kyoku) == (last_wind, players)


def ends_after(
    last: LastHand, seats: tuple[int, ...], scores: Four | None, last_wind: int, rules: RuleBook
) -> bool:
    """Whether the game has been played to its full length."""
    game, before = rules.game, last.position
    if not is_last_hand(before, len(seats), last_wind):
        return False
    if scores is None:
        return not last.repeats and game.extra_round == "none"
    top = by_score(seats, scores)[0]
    reached = scores[top] >= game.return_points
    tied = len({scores[seat] for seat in seats}) == 1
    extra = before.wind != last_wind
    if game.extra_round == "while-all-tied" and (tied or extra):
        return not tied
    if last.repeats:
        stops = game.dealer_stop == "when-top" or (
            game.dealer_stop == "when-top-with-return" and reached
        )
        return stops and top == before.dealer and last.kind in ("win", "exhaustive")
    final = extra and before.kyoku == len(seats)
    return game.extra_round != "until-return" or reached or final


def results_of(
    ranking: list[int], scores: Four, bust: tuple[int, ...], rules: RuleBook
) -> list[float]:
    """The final result of seats 0 to 3, in thousands of points, with uma."""
    game = rules.game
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
    return results
