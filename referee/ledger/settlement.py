"""Who pays what when a hand ends, in points and in chips."""

from referee.events import Answer, Win
from referee.ledger.nagashi import nagashi_of
from referee.ledger.result import Ending, Need, Question, Result, pay, summed
from referee.ledger.wins import counter_payments, price_wins
from referee.rules.rulebook import RuleBook
from referee.scoring.payments import BAIMAN, MANGAN, price_of
from referee.scoring.shapes import is_tenpai
from referee.state.docket import Docket
from referee.state.table import Table
from referee.tiles import ORPHANS


def settle(table: Table, docket: Docket, ending: Ending) -> Result:
    ran_out = ending.kind == "exhaustive"
    offenders = docket.offenders("chombo", ran_out)
    wins = [win for win in ending.wins if win.actor not in offenders]
    if offenders and not (wins and table.rules.chombo.beaten_by_a_win):
        return _chombo(table, offenders)
    result = Result(ending.kind, ending.reason, fines=[table.fines[seat] for seat in range(4)])
    if ending.kind == "void":
        result.deltas, result.typed = [0] * 4, True
        return result
    result.sticks = [table.sticks[seat] for seat in range(4)]
    if wins:
        _pay_wins(table, wins, ending.answer, result)
    elif ran_out:
        _pay_draw(table, ending, result)
        result.bust = [seat for seat in docket.offenders("bust") if seat is not None]
    elif ending.kind == "abort":
        result.deltas, result.typed = [0] * 4, bool(ending.answer and ending.answer.ending)
    else:
        result.question, result.won_if_passed = Question(("ending",)), ending.won_if_passed
    for seat in table.seats:
        melds = table.players[seat].melds
        kans = sum(not meld.is_open and bool(set(meld.tiles[:1]) & ORPHANS) for meld in melds)
        for other in table.others(seat):
            pay(result.shop_points, other, seat, kans * table.rules.shop_points.orphan_closed_kan)
    return result


def _chombo(table: Table, offenders: list[int | None]) -> Result:
    """The result of a chombo. The hand is void, so its riichi sticks go back to their owners."""
    seats = [seat for seat in offenders if seat is not None]
    result = Result("chombo", offenders=seats)
    if len(seats) < len(offenders):
        result.question = Question(("offender",))
    elif deltas := chombo_payments(seats, table.seats, table.dealer, table.rules):
        result.deltas = deltas
    else:
        result.question = Question(("dealer",))
    return result


def chombo_payments(
    offenders: list[int], seats: tuple[int, ...], dealer: int | None, rules: RuleBook
) -> list[int] | None:
    """The gain or loss of seats 0 to 3, or None if it depends on who deals and that is unknown."""
    by_dealer = rules.chombo.dealer_pays_more
    if by_dealer and dealer is None:
        return None
    deltas = [0] * 4
    for seat in offenders:
        price = price_of(MANGAN, by_dealer and seat == dealer, rules)
        even_share = price.ron // (len(seats) - 1) // 100 * 100
        for other in set(seats) - {seat}:
            pay(deltas, seat, other, price.self_draw(other == dealer) if by_dealer else even_share)
    return deltas


def _pay_wins(table: Table, wins: list[Win], answer: Answer | None, result: Result) -> None:
    honba, pot = table.position.honba, table.position.pot
    result.wins = price_wins(table, wins, answer, result.shop_points)
    result.typed = all(win.stated and (win.stated.han or win.stated.points) for win in result.wins)
    for paid in result.wins[1:]:
        paid.deltas = paid.worth
    nearest = result.wins[0]  # In a double ron, only this winner gets the counters and sticks.
    if nearest.worth and honba is not None and pot is not None:
        nearest.deltas = summed(nearest.worth, counter_payments(table, nearest, honba))
        nearest.deltas[nearest.event.actor] += pot + sum(result.deposits)
    needs: list[Need] = [need for paid in result.wins for need in paid.needs]
    if honba is None or pot is None:
        needs.append("counters")
    if needs:
        about = next((paid for paid in result.wins if paid.needs), nearest)
        result.question = Question(tuple(dict.fromkeys(needs)), about.event.actor)
    else:
        result.deltas = summed(*(paid.deltas for paid in result.wins if paid.deltas))


def _pay_draw(table: Table, ending: Ending, result: Result) -> None:
    rules, players = table.rules, table.players
    alive = [seat for seat in table.seats if "dead-hand" not in players[seat].bars]
    stated, answered = ending.tenpai, ending.answer.tenpai if ending.answer else None
    if answered is not None:
        result.tenpai, result.typed = [seat for seat in alive if seat in answered], True
    elif stated is not None or all(players[seat].is_known for seat in alive):
        result.tenpai = [
            seat
            for seat in alive
            if (
                is_tenpai(players[seat].concealed, players[seat].melds, rules)
                if players[seat].is_known
                else seat in (stated or ())
            )
        ]
    nagashi, in_doubt = nagashi_of(table, ending.answer, alive)
    deltas = [0] * 4
    for seat in nagashi:
        price = price_of(
            BAIMAN if rules.scoring.nagashi == "baiman" else MANGAN, seat == table.dealer, rules
        )
        for other in table.others(seat):
            pay(deltas, other, seat, price.self_draw(other == table.dealer))
    if in_doubt:
        result.question = Question(("tenpai", "nagashi"), in_doubt[0])
    elif nagashi and table.dealer is None:
        result.question = Question(("dealer",))
    elif nagashi:
        result.reason, result.deltas = "nagashi", deltas
    elif (tenpai := result.tenpai) is not None:
        noten = [seat for seat in table.seats if seat not in tenpai]
        for payer in noten:
            for payee in tenpai:
                pay(deltas, payer, payee, rules.scoring.noten_pool // (len(noten) * len(tenpai)))
        result.deltas = deltas
    else:
        result.question = Question(("tenpai",))
