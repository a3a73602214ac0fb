"""A winning hand's yaku, han and fu.

The `mahjong` library finds the yaku and fu that depend on the sets. The yaku of circumstance, the
dora and the house rules are worked out here.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from mahjong.hand_calculating.divider import HandDivider
from mahjong.hand_calculating.hand import HandCalculator
from mahjong.hand_calculating.hand_config import HandConfig, OptionalRules
from mahjong.hand_calculating.yaku_config import YakuConfig
from mahjong.meld import Meld as LibraryMeld

from referee.rules.rulebook import RuleBook
from referee.scoring.shapes import Meld, counts_of, is_pairs, waits
from referee.scoring.yaku_names import FROM_LIBRARY, JAPANESE
from referee.tiles import INDEX, RED_FIVES, WILDCARD, dora_after, kind_of

YAKUMAN = 13
Fault = Literal["incomplete", "no-yaku"]
_Yaku = list[tuple[str, int]]
_PAIRS_YAKU = (
    "chiitoitsu",
    "tanyao",
    "chinitsu",
    "honitsu",
    "honroto",
    "tsuisou",
    "ryuisou",
    "chinroto",
)


@dataclass(frozen=True, kw_only=True)
class WinningHand:
    concealed: tuple[str, ...]  # Without the winning tile.
    tile: str
    melds: tuple[Meld, ...] = ()
    self_draw: bool = False
    seat_wind: str = "S"
    round_wind: str = "E"
    players: int = 4
    riichi: bool = False
    double_riichi: bool = False
    open_riichi: bool = False
    ippatsu: bool = False
    first_draw_in_riichi: bool = False
    rinshan: bool = False
    chankan: bool = False
    last_tile: bool = False
    first_turn: bool = False  # Before the winner's first discard, with no call made.
    dora: tuple[str, ...] = ()  # Indicators.
    ura: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()

    @property
    def tiles(self) -> list[str]:
        return [*self.concealed, self.tile, *(tile for meld in self.melds for tile in meld.tiles)]


@dataclass(frozen=True)
class Value:
    yaku: tuple[tuple[str, int], ...]  # Names with their han, dora included.
    fu: int = 0
    yakuman: int = 0  # How many yakuman it has. Thirteen han from ordinary yaku counts as none.
    at_least_mangan: bool = False
    wildcard_as: str | None = None
    is_open: bool = False

    @property
    def han(self) -> int:
        return sum(han for _, han in self.yaku)

    def to_json(self) -> dict[str, Any]:
        yaku = [{"name": name, "japanese": JAPANESE[name], "han": han} for name, han in self.yaku]
        return {"han": self.han, "fu": self.fu, "yaku": yaku}


def yakuman(*names: str) -> Value:
    return Value(tuple((name, YAKUMAN) for name in names), yakuman=len(names))


def value_of(hand: WinningHand, rules: RuleBook) -> Value | Fault:
    if (
        hand.tile == WILDCARD
        and rules.tiles.wildcard
        and hand.self_draw
        and hand.first_draw_in_riichi
    ):
        values = [
            replace(value, wildcard_as=kind)
            for kind in sorted(waits(hand.concealed, rules))
            if isinstance(value := value_of(replace(hand, tile=kind), rules), Value)
        ]
        return max(values, key=_rank) if values else "incomplete"
    if len(hand.concealed) + 3 * len(hand.melds) != 13 or max(counts_of(hand.tiles)) > 4:
        return "incomplete"
    circumstances, dora = list(_circumstances(hand, rules)), list(_dora(hand))
    readings = list(_readings(hand, rules, sum(han for _, han in circumstances + dora)))
    if not readings:
        return "incomplete"
    values = []
    for yaku, fu in readings:
        yaku = circumstances + yaku
        if limits := [name for name, han in yaku if han >= YAKUMAN]:
            values.append(replace(yakuman(*limits), fu=rules.scoring.fixed_fu or fu))
        elif yaku:
            renhou = any(name == "renhou" for name, _ in yaku)
            values.append(Value(tuple(yaku + dora), rules.scoring.fixed_fu or fu, 0, renhou))
    if not values:
        return "no-yaku"
    return replace(max(values, key=_rank), is_open=any(meld.is_open for meld in hand.melds))


def _rank(value: Value) -> tuple[int, int, int]:
    return value.yakuman, value.han, value.fu


def divisions(concealed: list[str], melds: tuple[Meld, ...] = ()) -> list[list[list[int]]]:
    """Each way to divide a complete hand into sets and a pair, with tiles as indexes into KINDS."""
    tiles = [*concealed, *(tile for meld in melds for tile in meld.tiles)]
    return HandDivider.divide_hand(counts_of(tiles), _library_melds(melds))


def _circumstances(hand: WinningHand, rules: RuleBook) -> Iterator[tuple[str, int]]:
    """The yaku that do not depend on how the tiles are divided."""
    scoring, counts = rules.scoring, counts_of(hand.tiles)
    if hand.riichi:
        yield ("double-riichi", 2) if hand.double_riichi else ("riichi", 1)
    simple = {
        "open-riichi": hand.riichi and hand.open_riichi and rules.play.open_riichi,
        "ippatsu": hand.riichi and hand.ippatsu,
        "rinshan": hand.rinshan,
        "chankan": hand.chankan,
        "haitei" if hand.self_draw else "houtei": hand.last_tile and not hand.rinshan,
        "yaku-tile": any(tile in rules.tiles.yaku_tiles for tile in hand.tiles),
    }
    yield from ((name, 1) for name, met in simple.items() if met)
    if hand.first_turn and hand.self_draw:
        yield "tenhou" if hand.seat_wind == "E" else "chiihou", YAKUMAN
    elif hand.first_turn and scoring.renhou != "none":
        yield "renhou", YAKUMAN if scoring.renhou == "yakuman" else 4
    lows = [suit + low for suit in (0, 9, 18) for low in range(3)]
    if scoring.daisharin and not hand.melds and any(counts[i : i + 7] == [2] * 7 for i in lows):
        yield "daisharin", YAKUMAN
    if scoring.suurenkou and any(
        are_consecutive([group[0] for group in groups if len(group) > 2 and group[0] == group[1]])
        for groups in divisions([*hand.concealed, hand.tile], hand.melds)
    ):
        yield "suurenkou", YAKUMAN


def are_consecutive(kinds: list[int]) -> bool:
    """Whether these are four kind numbers in a row, in one suit."""
    low = min(kinds, default=27)
    return low < 27 and low % 9 <= 5 and sorted(kinds) == list(range(low, low + 4))


def _dora(hand: WinningHand) -> Iterator[tuple[str, int]]:
    held = Counter(kind_of(tile) for tile in (*hand.tiles, *hand.set_aside))

    def count(indicators: tuple[str, ...]) -> int:
        return sum(held[dora_after(indicator, hand.players) or ""] for indicator in indicators)

    found = {
        "dora": count(hand.dora),
        "red-five": sum(tile in RED_FIVES for tile in hand.tiles),
        "set-aside": len(hand.set_aside),
        "ura-dora": count(hand.ura) if hand.riichi else 0,
    }
    return ((name, han) for name, han in found.items() if han)


def _readings(hand: WinningHand, rules: RuleBook, other_han: int) -> Iterator[tuple[_Yaku, int]]:
    """The yaku and fu of the best ordinary reading, and of seven pairs with four of a kind."""
    scoring, counts = rules.scoring, counts_of(hand.tiles)
    seat_wind, round_wind = INDEX[hand.seat_wind], INDEX[hand.round_wind]
    norths = counts[INDEX["N"]] if scoring.north_is_yakuhai else 0
    # The library has no setting for a north pair or a 2-fu double-wind pair. So it is given
    # whichever round wind makes it count the pair's fu as our rule book does.
    told_wind: int | None = round_wind
    if norths == 2 and counts[round_wind] < 3:
        told_wind = INDEX["N"]
    elif seat_wind == round_wind and counts[seat_wind] == 2 and scoring.double_wind_pair_fu == 2:
        told_wind = None
    config = HandConfig(
        is_tsumo=hand.self_draw,
        # The library refuses a hand with no yaku, and ours may come from circumstances. So it is
        # given a last-tile yaku, which is dropped from its result below.
        is_haitei=hand.self_draw,
        is_houtei=not hand.self_draw,
        player_wind=seat_wind,
        round_wind=told_wind,
        # The library picks the division that pays most, which depends on the total han, so our
        # other han are passed as dora. With fixed fu, enough are passed that it picks by han alone.
        num_nuki_dora=YAKUMAN if scoring.fixed_fu else max(other_han - 1, 0),
        options=OptionalRules(has_open_tanyao=scoring.open_tanyao, has_double_yakuman=False),
    )
    ids = [4 * INDEX[kind_of(tile)] for tile in hand.tiles]
    result = HandCalculator.estimate_hand_value(
        ids, 4 * INDEX[kind_of(hand.tile)], _library_melds(hand.melds), config=config
    )
    if result.yaku and result.fu is not None:
        yaku = [
            (FROM_LIBRARY[each.name], each.han_open if result.is_open_hand else each.han_closed)
            for each in result.yaku
            if each.name in FROM_LIBRARY
        ]
        yield yaku + [("north", 1)] * (norths >= 3), result.fu
    if scoring.four_of_a_kind_pairs and not hand.melds and 4 in counts and is_pairs(counts):
        pairs = [[kind, kind] for kind, count in enumerate(counts) for _ in range(count // 2)]
        known = YakuConfig()
        met = [
            each for name in _PAIRS_YAKU if (each := getattr(known, name)).is_condition_met(pairs)
        ]
        yaku = [(FROM_LIBRARY[each.name], each.han_closed) for each in met]
        yield [("menzen-tsumo", 1)] * hand.self_draw + yaku, 25


def _library_melds(melds: tuple[Meld, ...]) -> list[LibraryMeld]:
    return [
        LibraryMeld(
            LibraryMeld.KAN if meld.is_kan else meld.kind,
            sorted(4 * INDEX[kind_of(tile)] for tile in meld.tiles),
            opened=meld.is_open,
        )
        for meld in melds
    ]
