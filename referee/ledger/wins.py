"""What a win is worth in points and chips, or what must be asked before that is known."""

from collections import Counter
from dataclasses import replace

from referee.events import Answer, StatedWin, Win
from referee.fouls.claims import appraise_by_round, had_safe_tile, is_free_deal_in, winning_tile
from referee.fouls.riichi import riichi_waits
from referee.ledger.result import Need, PaidWin, pay, summed
from referee.scoring.payments import Price, chips_for, price_of
from referee.scoring.shapes import waits
from referee.scoring.value import YAKUMAN, Value, yakuman
from referee.state.table import Table
from referee.tiles import RED_FIVES, UNREAD, WILDCARD, all_known, kind_of

_ENTERED = "entered"  # In place of the yaku, where staff typed the han.


def price_wins(
    table: Table, wins: list[Win], answer: Answer | None, chips: list[int]
) -> list[PaidWin]:
    """Price each win. One count of red fives cannot serve two winners, so those are typed in."""
    if sum(any(_fives_in_doubt(table, win)) for win in wins) < 2:
        return [_price_win(table, win, answer, chips) for win in wins]
    answer = answer and replace(answer, red_fives=None)
    priced = [_price_win(table, win, answer, chips) for win in wins]
    for paid in priced:
        paid.needs = ["hand" if need == "red-fives" else need for need in paid.needs]
    return priced


def _price_win(table: Table, win: Win, answer: Answer | None, chips: list[int]) -> PaidWin:
    """Work out what a win pays before counters and sticks, and add its chips to `chips`."""
    stated = next((w for w in (answer and answer.wins) or () if w.actor == win.actor), None)
    held = [kind_of(tile) for tile in _held(table, win)]
    paid = PaidWin(win, stated=stated, fives=sum(kind[0] == "5" or kind == UNREAD for kind in held))
    if answer and (answer.red_fives or 0) > paid.fives:
        answer = replace(answer, red_fives=None)  # That cannot be, so the question stays.
    if stated and (stated.points or stated.han):
        _price_as_typed(table, paid, stated, chips)
    elif table.dealer is None:
        paid.needs = ["dealer", *_needs_whoever_deals(table, win, answer)]
    elif tiles := _possible_winning_tiles(table, win):
        paid = _price_on_any_of(table, paid, tiles, answer, chips)
    else:
        _price_by_tiles(table, paid, answer, chips)
    return paid


def counter_payments(table: Table, paid: PaidWin, honba: int) -> list[int]:
    winner, scoring = paid.event.actor, table.rules.scoring
    payers = _payers(table, paid.event)
    if paid.liable is not None and (len(payers) > 1 or scoring.liable_pays_counters):
        payers = [paid.liable]
    deltas = [0] * 4
    for payer in payers:
        pay(deltas, payer, winner, honba * scoring.counter // len(payers))
    return deltas


def _payers(table: Table, win: Win) -> list[int]:
    return table.others(win.actor) if win.actor == win.target else [win.target]


def _price_as_typed(table: Table, paid: PaidWin, stated: StatedWin, chips: list[int]) -> None:
    if stated.points:
        price = Price(stated.points, stated.dealer_pays or stated.points, stated.points)
    else:
        han = stated.han or 0
        fu = table.rules.scoring.fixed_fu or stated.fu or 0
        paid.value = Value(((_ENTERED, han),), fu, yakuman=han // YAKUMAN)
        price = price_of(paid.value, stated.actor == table.dealer, table.rules)
    if table.dealer is None and (not stated.points or stated.actor == stated.target):
        paid.needs.append("dealer")
        return
    paid.worth = _payments(table, paid, price)
    for payer in _payers(table, paid.event):
        pay(chips, payer, stated.actor, stated.chips or 0)


def _needs_whoever_deals(table: Table, win: Win, answer: Answer | None) -> list[Need]:
    """What else must be asked about the win, with each seat tried as the dealer.

    Staff can then answer everything at once, and are not asked again after naming the dealer.
    """
    tries = []
    for dealer in table.seats:
        table.dealer = dealer
        tries.append(_price_win(table, win, answer, [0] * 4).needs)
    table.dealer = None
    tries = [needs for needs in tries if "hand" not in needs] or tries
    return list(dict.fromkeys(need for needs in tries for need in needs))


def _possible_winning_tiles(table: Table, win: Win) -> list[str]:
    """The tiles that the hand may have won on, if only the winning tile is unknown.

    That tile was hidden, or was laid open among the others. In any other case the list is empty.
    """
    player = table.players[win.actor]
    if winning_tile(table, win) != UNREAD or not all_known(player.waiting):
        return []
    if len(player.waiting) % 3 == 2:
        return sorted(set(player.waiting))
    in_set, held = table.rules.tile_set(len(table.seats)), _held(table, win)
    awaited = waits(player.waiting, table.rules)
    return [
        t for t in in_set if t != WILDCARD and kind_of(t) in awaited and held.count(t) < in_set[t]
    ]


def _price_on_any_of(
    table: Table, paid: PaidWin, tiles: list[str], answer: Answer | None, chips: list[int]
) -> PaidWin:
    """Price the win on each possible winning tile. Ask which it was only if the prices differ."""
    player, tries = table.players[paid.event.actor], []
    concealed, sorted_in = player.concealed, len(player.waiting) % 3 == 2
    for tile in tiles:
        player.concealed = list(concealed)
        if sorted_in:
            player.concealed.remove(tile)
        tries.append(
            (each := replace(paid, event=replace(paid.event, pai=tile), needs=[]), own := [0] * 4)
        )
        _price_by_tiles(table, each, answer, own)
    player.concealed = concealed
    tries = [(each, own) for each, own in tries if "hand" not in each.needs] or tries
    needs = list(dict.fromkeys(need for each, _ in tries for need in each.needs))
    first, own = min(tries, key=lambda tried: tried[0].value.han if tried[0].value else 0)
    outcomes = [each.value and _outcome(table, each, each.value) for each, _ in tries]
    if any(outcome != outcomes[0] for outcome in outcomes) or "round" in needs:
        return replace(paid, needs=["winning-tile", *needs])
    if needs:
        return replace(first, event=paid.event, needs=needs, worth=None)
    chips[:] = summed(chips, own)
    return replace(first, event=paid.event)


def _price_by_tiles(table: Table, paid: PaidWin, answer: Answer | None, chips: list[int]) -> None:
    win, player = paid.event, table.players[paid.event.actor]
    by_round = {
        wind: _as_answered(table, win, value, answer) if isinstance(value, Value) else None
        for wind, value in appraise_by_round(table, win).items()
    }
    values = [value for value in by_round.values() if value]
    if not values:
        paid.needs.append("hand")
        return
    value = min(values, key=lambda each: (each.han, each.fu))
    paid.liable = next((player.liable[y] for y, _ in value.yaku if y in player.liable), None)
    if win.actor == win.target and paid.liable is None and table.rules.scoring.daiminkan_liability:
        paid.liable = table.kan_fed_by
    paid.needs = _unknown_han(table, paid, value, answer)
    if not value.yakuman and is_free_deal_in(table, win) and _forced(table, win, answer) is None:
        paid.needs.append("forced")
    outcomes = {wind: each and _outcome(table, paid, each) for wind, each in by_round.items()}
    worth, own_chips = _outcome(table, paid, value)
    if any(outcome != (worth, own_chips) for outcome in outcomes.values()):
        if not paid.needs:
            paid.points_by_round = {w: o[0][win.actor] if o else None for w, o in outcomes.items()}
        paid.needs.append("round")
        return
    paid.value = value
    if not paid.needs:
        paid.worth = worth
        chips[:] = summed(chips, own_chips)


def _forced(table: Table, win: Win, answer: Answer | None) -> bool | None:
    if answer and answer.forced is not None:
        return answer.forced
    safe = had_safe_tile(table, win)
    return None if safe is None else not safe


def _as_answered(table: Table, win: Win, value: Value, answer: Answer | None) -> Value:
    """The hand's value, adjusted for a forced deal-in or for staff's count of the red fives."""
    if value.yakuman:
        return value
    if is_free_deal_in(table, win) and _forced(table, win, answer):
        return yakuman("forced-deal-in")
    if answer and answer.red_fives is not None and any(_fives_in_doubt(table, win)):
        return _with_han(
            value, {"red-five": answer.red_fives - dict(value.yaku).get("red-five", 0)}
        )
    return value


def _with_han(value: Value, more: dict[str, int]) -> Value:
    han = Counter(dict(value.yaku))
    han.update(more)
    return replace(value, yaku=tuple((+han).items()))


def _held(table: Table, win: Win) -> list[str]:
    player = table.players[win.actor]
    melded = [tile for meld in player.melds for tile in meld.tiles]
    return [*player.waiting, winning_tile(table, win) or UNREAD, *melded, *player.set_aside]


def _fives_in_doubt(table: Table, win: Win) -> tuple[int, int]:
    """How many fewer, and how many more, red fives the hand may hold than were read."""
    unsure, held = win.unsure_fives or 0, _held(table, win)
    in_set = table.rules.tile_set(len(table.seats))
    reds = sum(tile in RED_FIVES for tile in held)
    elsewhere = {red: max(in_set.get(red, 0) - held.count(red), 0) for red in RED_FIVES}
    plain = sum(min(held.count(kind_of(red)), count) for red, count in elsewhere.items())
    return min(unsure, reds), min(unsure + table.players[win.actor].unseen_fives, plain)


def _unknown_han(table: Table, paid: PaidWin, value: Value, answer: Answer | None) -> list[Need]:
    """The unread indicators and red fives to ask about.

    Nothing is asked if the hand pays the same with the fewest and the most han that they could add.
    """
    if value.yakuman:
        return []
    win, han = paid.event, dict(value.yaku)
    turned = len(table.indicators)
    if not table.is_record and not (answer and answer.dora_markers):
        turned = max(turned, 1 + table.kans_turned)
    unread_dora = turned - sum(tile != UNREAD for tile in table.indicators)
    unread_ura = 0
    if "riichi" in han or "double-riichi" in han:
        ura = win.ura_markers
        trusted = answer is not None and answer.ura_markers is not None
        unread_ura = (len(ura or ()) if trusted else turned) - sum(t != UNREAD for t in ura or ())
    fewer, more = (0, 0) if answer and answer.red_fives is not None else _fives_in_doubt(table, win)
    each = max(Counter(map(kind_of, _held(table, win))).values())
    most = {"dora": unread_dora * each, "ura-dora": max(unread_ura, 0) * each, "red-five": more}
    low, high = _with_han(value, {"red-five": -fewer}), _with_han(value, most)
    if _outcome(table, paid, low) == _outcome(table, paid, high):
        return []
    open_: dict[Need, int] = {"dora": unread_dora, "ura": unread_ura, "red-fives": fewer + more}
    return [need for need, count in open_.items() if count > 0]


def _outcome(table: Table, paid: PaidWin, value: Value) -> tuple[list[int], list[int]]:
    """Each seat's change in points and in chips, if the win has this value."""
    price = price_of(value, paid.event.actor == table.dealer, table.rules)
    return _payments(table, paid, price, bool(value.yakuman)), _chips(table, paid, value)


def _payments(table: Table, paid: PaidWin, price: Price, is_yakuman: bool = False) -> list[int]:
    winner, discarder, liable = paid.event.actor, paid.event.target, paid.liable
    deltas = [0] * 4
    shares = {seat: price.self_draw(seat == table.dealer) for seat in table.others(winner)}
    if winner != discarder:
        half = 0 if liable is None else price.ron // 2
        shares = {discarder: price.ron - half}
        if liable is not None:
            pay(deltas, liable, winner, half)
    elif liable is not None:
        shares = {liable: price.ron if is_yakuman else sum(shares.values())}
    for seat, share in shares.items():
        pay(deltas, seat, winner, share)
    return deltas


def _chips(table: Table, paid: PaidWin, value: Value) -> list[int]:
    winner, rates = paid.event.actor, table.rules.shop_points
    han, self_draw = dict(value.yaku), winner == paid.event.target
    chips = [0] * 4
    if "forced-deal-in" in han:
        return chips
    amount = chips_for(value, self_draw, table.rules)
    for payer in _payers(table, paid.event):
        shared = 0 if paid.liable is None else amount if self_draw else amount // 2
        pay(chips, payer, winner, amount - shared)
        pay(chips, payer if paid.liable is None else paid.liable, winner, shared)
    player = table.players[winner]
    if self_draw and (riichi := player.riichi) and rates.furiten_riichi_self_draw:
        awaited = riichi_waits(player, riichi, table.rules) or frozenset()
        if awaited & riichi.discarded and not any(
            kind_of(d.pai) in awaited for d in riichi.passed if d.actor == winner
        ):
            # The shop pays these chips, so no player loses any.
            chips[winner] += rates.furiten_riichi_self_draw
    return chips
