"""Who pays what when a hand ends, in points and in the shop's own points."""

from dataclasses import dataclass, field
from typing import Any, Literal

from referee.events import Win
from referee.fouls.claims import is_forced_deal_in
from referee.fouls.riichi import riichi_waits
from referee.rules.rulebook import RuleBook
from referee.scoring.payments import BAIMAN, MANGAN, price_of
from referee.scoring.shapes import is_tenpai
from referee.scoring.value import Value, yakuman
from referee.state.docket import Docket
from referee.state.table import Table
from referee.tiles import ORPHANS, UNREAD, kind_of

Outcome = Literal["win", "exhaustive", "abort", "chombo"]


@dataclass(frozen=True)
class Ending:
    kind: Outcome | None  # None: the hand was not seen to end.
    reason: str | None = None
    wins: list[tuple[Win, Value | None]] = field(default_factory=list)  # Nearest winner first.
    tenpai: tuple[int, ...] | None = None


@dataclass
class PaidWin:
    event: Win
    value: Value | None
    liable: int | None = None
    deltas: list[int] | None = None


@dataclass
class Result:
    kind: Outcome | None = None
    reason: str | None = None
    deltas: list[int] | None = None  # With sticks won, without sticks put down; None if unknown.
    counters_assumed: bool = False  # None were known, nor sticks left over, so none are paid.
    wins: list[PaidWin] = field(default_factory=list)
    tenpai: list[int] | None = None
    offenders: list[int] = field(default_factory=list)  # Who pays a chombo.
    bust: list[int] = field(default_factory=list)  # By a penalty.
    deposits: list[int] = field(default_factory=lambda: [0] * 4)
    shop_points: list[int] = field(default_factory=lambda: [0] * 4)

    def to_json(self) -> dict[str, Any]:
        wins = [
            {"seat": win.event.actor, "from": win.event.target, "liable": win.liable}
            | (win.value.to_json() if win.value else {})
            for win in self.wins
        ]
        return {
            "kind": self.kind,
            "reason": self.reason,
            "wins": wins,
            "counters_assumed": self.counters_assumed,
            "tenpai": self.tenpai,
            "shop_points": self.shop_points,
        }


def _pay(ledger: list[int], payer: int, payee: int, amount: int) -> None:
    ledger[payer] -= amount
    ledger[payee] += amount


def settle(table: Table, docket: Docket, ending: Ending) -> Result:
    ran_out = ending.kind == "exhaustive"
    offenders = docket.offenders("chombo", ran_out)
    wins = [(win, value) for win, value in ending.wins if win.actor not in offenders]
    if offenders and not (wins and table.rules.chombo.beaten_by_a_win):
        return _chombo(table, offenders)
    result = Result(
        ending.kind, ending.reason, deposits=[table.deposits[seat] for seat in range(4)]
    )
    if wins:
        _pay_wins(table, wins, result)
    elif ran_out:
        _pay_draw(table, ending.tenpai, result)
        result.bust = [seat for seat in docket.offenders("bust") if seat is not None]
    elif ending.kind == "abort":
        result.deltas = [0] * 4
    for seat in table.seats:
        kans = [
            m for m in table.players[seat].melds if not m.is_open and set(m.tiles[:1]) & ORPHANS
        ]
        for other in table.others(seat):
            _pay(
                result.shop_points,
                other,
                seat,
                len(kans) * table.rules.shop_points.orphan_closed_kan,
            )
    return result


def _chombo(table: Table, offenders: list[int | None]) -> Result:
    """The hand is void, so its sticks go back."""
    seats = [seat for seat in offenders if seat is not None]
    deltas = chombo_payments(seats, table.seats, table.dealer, table.rules)
    return Result(
        "chombo", deltas=deltas if len(seats) == len(offenders) else None, offenders=seats
    )


def chombo_payments(
    offenders: list[int], seats: tuple[int, ...], dealer: int | None, rules: RuleBook
) -> list[int] | None:
    """For seats 0 to 3; None where they turn on a dealer who is not known."""
    by_dealer = rules.chombo.dealer_pays_more
    if by_dealer and dealer is None:
        return None
    deltas = [0] * 4
    for seat in offenders:
        price = price_of(MANGAN, by_dealer and seat == dealer, rules)
        even_share = price.ron // (len(seats) - 1) // 100 * 100
        for other in set(seats) - {seat}:
            _pay(deltas, seat, other, price.self_draw(other == dealer) if by_dealer else even_share)
    return deltas


def _pay_wins(table: Table, wins: list[tuple[Win, Value | None]], result: Result) -> None:
    position = table.position
    for index, (win, value) in enumerate(wins):
        player = table.players[win.actor]
        if value and is_forced_deal_in(table, win) and not value.yakuman:
            value = yakuman("forced-deal-in")
        paid = PaidWin(win, value)
        result.wins.append(paid)
        ura_unseen = player.riichi and win.ura_markers is None and table.players[win.actor].shown
        if value is None or (not value.yakuman and (UNREAD in table.indicators or ura_unseen)):
            continue
        paid.liable = next(
            (player.liable[name] for name, _ in value.yaku if name in player.liable), None
        )
        if (
            win.actor == win.target
            and paid.liable is None
            and table.rules.scoring.daiminkan_liability
        ):
            paid.liable = table.kan_fed_by
        _pay_shop_points(table, paid, value, result.shop_points)
        result.counters_assumed = position.honba is None or position.pot is None
        # Counters and sticks go to the nearest winner alone.
        paid.deltas = _payments(table, paid, value, 0 if index else position.honba or 0)
        paid.deltas[win.actor] += 0 if index else (position.pot or 0) + table.deposits.total()
    if all(paid.deltas for paid in result.wins):
        result.deltas = [
            sum(paid.deltas[seat] for paid in result.wins if paid.deltas) for seat in range(4)
        ]


def _payments(table: Table, paid: PaidWin, value: Value, honba: int) -> list[int]:
    winner, discarder, liable = paid.event.actor, paid.event.target, paid.liable
    scoring = table.rules.scoring
    price, counters = price_of(value, winner == table.dealer, table.rules), honba * scoring.counter
    deltas = [0] * 4
    others = table.others(winner)
    shares = {seat: price.self_draw(seat == table.dealer) for seat in others}
    if winner != discarder:
        half = 0 if liable is None else price.ron // 2
        _pay(deltas, discarder, winner, price.ron - half)
        _pay(deltas, discarder if liable is None else liable, winner, half)
        _pay(
            deltas,
            liable if liable is not None and scoring.liable_pays_counters else discarder,
            winner,
            counters,
        )
    elif liable is not None:
        _pay(
            deltas,
            liable,
            winner,
            (price.ron if value.yakuman else sum(shares.values())) + counters,
        )
    else:
        for seat, share in shares.items():
            _pay(deltas, seat, winner, share + counters // len(others))
    return deltas


def _pay_shop_points(table: Table, paid: PaidWin, value: Value, ledger: list[int]) -> None:
    winner, discarder, rates = paid.event.actor, paid.event.target, table.rules.shop_points
    han, self_draw = dict(value.yaku), winner == discarder
    if "forced-deal-in" in han:
        return
    amount = value.yakuman * (rates.yakuman_self_draw if self_draw else rates.yakuman_ron)
    amount += han.get("ippatsu", 0) * rates.ippatsu + han.get("ura-dora", 0) * rates.ura_dora
    amount += han.get("red-five", 0) * rates.red_five
    for payer in table.others(winner) if self_draw else [discarder]:
        shared = 0 if paid.liable is None else amount if self_draw else amount // 2
        _pay(ledger, payer, winner, amount - shared)
        _pay(ledger, payer if paid.liable is None else paid.liable, winner, shared)
    player = table.players[winner]
    if self_draw and (riichi := player.riichi) and rates.furiten_riichi_self_draw:
        awaited = riichi_waits(player, riichi, table.rules) or frozenset()
        if awaited & riichi.discarded and not any(
            kind_of(d.pai) in awaited for d in riichi.passed if d.actor == winner
        ):
            ledger[winner] += rates.furiten_riichi_self_draw  # The shop pays this one.


def _pay_draw(table: Table, stated: tuple[int, ...] | None, result: Result) -> None:
    rules, players = table.rules, table.players
    alive = [seat for seat in table.seats if "dead-hand" not in players[seat].bars]
    if stated is not None or all(players[seat].is_known for seat in alive):
        result.tenpai = [
            seat
            for seat in alive
            if (
                is_tenpai(players[seat].concealed, players[seat].melds, rules)
                if players[seat].is_known
                else seat in (stated or ())
            )
        ]
    nagashi = [
        seat
        for seat in alive
        if rules.scoring.nagashi != "none"
        and table.dealer is not None
        and not players[seat].was_called
        and players[seat].discards
        and all(kind_of(tile) in ORPHANS for tile in players[seat].discards)
    ]
    deltas = [0] * 4
    for seat in nagashi:
        price = price_of(
            BAIMAN if rules.scoring.nagashi == "baiman" else MANGAN, seat == table.dealer, rules
        )
        for other in table.others(seat):
            _pay(deltas, other, seat, price.self_draw(other == table.dealer))
    if nagashi:
        result.reason, result.deltas = "nagashi", deltas
    elif (tenpai := result.tenpai) is not None:
        noten = [seat for seat in table.seats if seat not in tenpai]
        for payer in noten:
            for payee in tenpai:
                _pay(deltas, payer, payee, rules.scoring.noten_pool // (len(noten) * len(tenpai)))
        result.deltas = deltas
