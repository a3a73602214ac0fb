"""From a hand's value to points."""

from dataclasses import dataclass

from referee.rules.rulebook import RuleBook
from referee.scoring.value import YAKUMAN, Value

MANGAN = Value((("", 5),))
BAIMAN = Value((("", 8),))
# The least han of each limit hand, and its base points.
_LIMITS = ((13, 8000), (11, 6000), (8, 4000), (6, 3000), (5, 2000))


@dataclass(frozen=True)
class Price:
    """What each payer owes for a win, before counters and sticks."""

    ron: int
    from_dealer: int  # On a self-draw.
    from_other: int

    def self_draw(self, payer_deals: bool) -> int:
        return self.from_dealer if payer_deals else self.from_other


def base_points(value: Value, rules: RuleBook) -> int:
    han = max(value.han, 5 * value.at_least_mangan)
    limit = next((points for least, points in _LIMITS if han >= least), 0)
    base: int = limit or min(value.fu * 2 ** (han + 2), 2000)
    if rules.scoring.round_up_to_mangan and base == 1920:
        return 2000
    return base * max(value.yakuman, 1)


def price_of(value: Value, dealer: bool, rules: RuleBook) -> Price:
    if rules.scoring.table:
        han = min(max(value.han, 5 * value.at_least_mangan), YAKUMAN)
        row = [row for row in rules.scoring.table if row.han <= han][-1]
        amounts = (
            (row.dealer_ron, 0, row.dealer_from_each)
            if dealer
            else (row.ron, row.from_dealer, row.from_other)
        )
        return Price(*(amount * max(value.yakuman, 1) for amount in amounts))
    base = base_points(value, rules)
    return Price(*(-(-base * share // 100) * 100 for share in ((6, 0, 2) if dealer else (4, 2, 1))))


def chips_for(value: Value, self_draw: bool, rules: RuleBook) -> int:
    """The shop's chips that a win earns from the discarder, or from each player on a self-draw."""
    rates, han = rules.shop_points, dict(value.yaku)
    if "forced-deal-in" in han:
        return 0
    return (
        value.yakuman * (rates.yakuman_self_draw if self_draw else rates.yakuman_ron)
        + han.get("ippatsu", 0) * rates.ippatsu
        + han.get("ura-dora", 0) * rates.ura_dora
        + (0 if rates.closed_only and value.is_open else han.get("red-five", 0) * rates.red_five)
    )
