"""`tenkame score`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from hardware import InputError
from referee import (
    FLOWER,
    ORPHANS,
    WINDS,
    Meld,
    MeldKind,
    RuleBook,
    Value,
    WinningHand,
    in_order,
    kind_of,
    parse_tiles,
    price_of,
    value_of,
)
from referee.scoring.payments import chips_for
from referee.tiles import parse_wind
from tenkame.inputs import MOST_HONBA, AnyPath, rule_book, whole_number

_FAULTS = {"incomplete": "this is not a complete hand", "no-yaku": "this hand has no yaku"}


def score(
    hand: str,
    win: str,
    *,
    rules: AnyPath = "yonma",
    chi: Sequence[str] = (),
    pon: Sequence[str] = (),
    kan: Sequence[str] = (),
    ankan: Sequence[str] = (),
    tsumo: bool = False,
    riichi: bool = False,
    double_riichi: bool = False,
    open_riichi: bool = False,
    ippatsu: bool = False,
    rinshan: bool = False,
    chankan: bool = False,
    last_tile: bool = False,
    first_turn: bool = False,
    seat: str = "S",
    round_wind: str = "E",
    dora: Sequence[str] = (),
    ura: Sequence[str] = (),
    flowers: int | str = 0,
    norths: int | str = 0,
    honba: int | str = 0,
    players: int | str | None = None,
) -> dict[str, Any]:
    """A hand's value; the result is what `tenkame score --json` prints.

    `hand` is the concealed tiles without `win`. Raises InputError if it is not a legal win.
    """
    book = rule_book(rules)
    flowers = whole_number("flowers", flowers, 0, 8)
    norths = whole_number("norths", norths, 0, 4)
    honba = whole_number("honba", honba, 0, MOST_HONBA)
    players = whole_number("players", players or (3 if norths else max(book.game.players)), 3, 4)
    if players not in book.game.players:
        raise InputError(rules, f"this rule book is not for {players} players")
    book = book.for_players(players)
    given: dict[MeldKind, Sequence[str]] = {
        "chi": chi,
        "pon": pon,
        "daiminkan": kan,
        "ankan": ankan,
    }
    try:
        tile, *more = parse_tiles(win) or [""]
        if more or not tile:
            raise ValueError("give one winning tile")
        winning = WinningHand(
            concealed=tuple(parse_tiles(hand)),
            tile=tile,
            melds=tuple(
                _meld(kind, text) for kind, texts in given.items() for text in _several(texts)
            ),
            self_draw=tsumo,
            seat_wind=parse_wind(seat),
            round_wind=parse_wind(round_wind),
            players=players,
            riichi=riichi or double_riichi or open_riichi,
            double_riichi=double_riichi,
            open_riichi=open_riichi,
            ippatsu=ippatsu,
            first_draw_in_riichi=ippatsu,
            rinshan=rinshan,
            chankan=chankan,
            last_tile=last_tile,
            first_turn=first_turn,
            dora=tuple(parse_tiles(" ".join(_several(dora)))),
            ura=tuple(parse_tiles(" ".join(_several(ura)))),
            set_aside=(FLOWER,) * flowers + ("N",) * norths,
        )
        _check(winning, book)
    except ValueError as error:
        raise InputError(hand, str(error)) from error
    value = value_of(winning, book)
    if isinstance(value, str):
        raise InputError(hand, _FAULTS[value])
    dealer = winning.seat_wind == "E"
    price, counters = price_of(value, dealer, book), honba * book.scoring.counter
    payments = {"discarder": price.ron + counters}
    if tsumo:
        payers = [wind for wind in WINDS[:players] if wind != winning.seat_wind]
        payments = {wind: price.self_draw(wind == "E") + counters // len(payers) for wind in payers}
    chips = _chips(winning, value, book)
    return {
        **value.to_json(),
        "total": sum(payments.values()),
        "yakuman": value.yakuman,
        "payments": payments,
        "chips": sum(chips.values()),
        "chip_payments": chips,
        "notes": _tiles_beyond_the_set(winning, book),
    }


def _chips(hand: WinningHand, value: Value, book: RuleBook) -> dict[str, int]:
    """The chips that each payer owes: for the win, and for its closed kans."""
    others = [wind for wind in WINDS[: hand.players] if wind != hand.seat_wind]
    kans = sum(not meld.is_open and kind_of(meld.tiles[0]) in ORPHANS for meld in hand.melds)
    chips = Counter(dict.fromkeys(others, kans * book.shop_points.orphan_closed_kan))
    for payer in others if hand.self_draw else ["discarder"]:
        chips[payer] += chips_for(value, hand.self_draw, book)
    return dict(+chips)


def _tiles_beyond_the_set(hand: WinningHand, book: RuleBook) -> list[str]:
    """A note for each tile that is typed more often than the shop's set holds it.

    The hand is still scored as typed, because people also use this to see what a book would pay.
    """
    in_set = book.tile_set(hand.players)
    typed = Counter([*hand.tiles, *hand.set_aside, *(hand.dora or ()), *(hand.ura or ())])
    return [
        f"{typed[tile]} of {tile} typed, but this rule book's set has {in_set.get(tile) or 'none'}"
        for tile in in_order(typed)
        if typed[tile] > in_set.get(tile, 0)
    ]


def _several(given: Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _meld(kind: MeldKind, text: str) -> Meld:
    meld = Meld(kind, tuple(parse_tiles(text)))
    if not meld.is_set:
        raise ValueError(f"{text} is not a {'kan' if meld.is_kan else kind}")
    return meld


def _check(hand: WinningHand, book: RuleBook) -> None:
    wanted = 13 - 3 * len(hand.melds)
    norths = [tile for tile in hand.set_aside if tile == "N"]
    kind, most = Counter(map(kind_of, [*hand.tiles, *norths])).most_common(1)[0]
    problems = {
        f"it has {len(hand.concealed)} tiles; give {wanted}, without the winning tile or melds": (
            len(hand.concealed) != wanted
        ),
        f"there are only four of {kind}": most > 4,
        "riichi needs a closed hand": hand.riichi and any(meld.is_open for meld in hand.melds),
        "ippatsu and ura dora need riichi": (hand.ippatsu or bool(hand.ura)) and not hand.riichi,
        "this rule book has no open riichi": hand.open_riichi and not book.play.open_riichi,
        "rinshan is a self-draw after a kan": hand.rinshan
        and not (hand.self_draw and (norths or any(meld.is_kan for meld in hand.melds))),
        "the dealer's first turn is a self-draw": hand.first_turn
        and hand.seat_wind == "E"
        and not hand.self_draw,
        "chankan is a ron": hand.chankan and hand.self_draw,
        "a first-turn win has no meld or riichi": hand.first_turn
        and (bool(hand.melds) or hand.riichi),
        "three players have no chi, and no North seat": hand.players == 3
        and (hand.seat_wind == "N" or any(meld.kind == "chi" for meld in hand.melds)),
        f"this rule book has {book.tiles.flowers} flowers": hand.set_aside.count(FLOWER)
        > book.tiles.flowers,
        "norths are not set aside in this game": bool(norths)
        and (hand.players == 4 or book.scoring.north_is_yakuhai),
    }
    for problem, met in problems.items():
        if met:
            raise ValueError(problem)
