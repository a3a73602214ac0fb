"""Writes tenhou.net/6 JSON, for viewers. It holds far less than MJAI, and the notes say what."""

from typing import Any

from referee.events import AddedKan, Call, ClosedKan, Discard, Draw, Indicator, Riichi, SetAside
from referee.ledger.result import PaidWin
from referee.records.filler_tiles import invent_unseen
from referee.records.online_play import Play, as_played_online
from referee.records.outline import GameOutline, Notes, Outline
from referee.records.tenhou6_reader import DRAWN_TILE, TILE_OF
from referee.rules.rulebook import RuleBook
from referee.scoring.payments import base_points, price_of
from referee.scoring.yaku_names import JAPANESE
from referee.tiles import UNREAD, kind_of

_CODE_OF = {tile: code for code, tile in TILE_OF.items()}
_LIMIT_NAMES = {2000: "満貫", 3000: "跳満", 4000: "倍満", 6000: "三倍満"}
_ABORT_NAMES = {
    "nine-terminals": "九種九牌",
    "four-winds": "四風連打",
    "four-riichi": "四家立直",
    "four-kans": "四槓散了",
    "triple-ron": "三家和了",
}


def tenhou6_document(game: GameOutline, notes: Notes) -> dict[str, Any]:
    log, doubts = [], []
    for outline in game.hands:
        play = as_played_online(outline, notes)
        if made_up := invent_unseen(play):
            notes.add("this format has no unknown tile, so tiles that were not seen are MADE UP")
        if outline.has_fouls:
            notes.add("fouls are not held, and a viewer may stop at an illegal move")
        if any(win.worth and not win.deltas for win in outline.result.wins):
            notes.add("where counters and sticks are not known, a win is paid without them")
        log.append(_hand(outline, play, game.rules))
        doubts.append({"unknown": outline.unknown, "made_up": made_up})
    ours: dict[str, Any] = {"sides": game.sides, "rules": game.book_name}
    if any(any(each.values()) for each in doubts):
        ours["hands"] = doubts
    has_reds = game.rules.tiles.red_fives != {}
    label = [
        "三" if len(game.sides) == 3 else "",
        "東" if game.east_only else "南",
        "喰" if game.rules.scoring.open_tanyao else "",
        "赤" if has_reds else "",
    ]
    return {
        "title": ["Tenkame", ""],
        "name": game.names,
        "rule": {"disp": "".join(label), "aka": int(has_reds)},
        "log": log,
        "tenkame": ours,
    }


def _codes(tiles: list[str] | tuple[str, ...]) -> list[int]:
    return [_CODE_OF.get(tile) or _CODE_OF.get(kind_of(tile), _CODE_OF["P"]) for tile in tiles]


def _meld_text(letter: str, tile: str, others: tuple[str, ...], place: int) -> str:
    parts = [str(code) for code in _codes(others)]
    parts.insert(place, f"{letter}{_codes([tile])[0]}")
    return "".join(parts)


def _hand(outline: Outline, play: Play, rules: RuleBook) -> list[Any]:
    took: list[list[int | str]] = [[], [], [], []]
    gave: list[list[int | str]] = [[], [], [], []]
    indicators = [play.indicator]
    pon_places: dict[tuple[int, str], int] = {}
    declaring = False
    for move in play.moves:
        match move:
            case Draw():
                took[move.actor] += _codes([move.pai])
            case Riichi():
                declaring = True
            case Discard():
                code = DRAWN_TILE if move.tsumogiri else _codes([move.pai])[0]
                gave[move.actor].append(f"r{code}" if declaring else code)
                declaring = False
            case Call():
                place = {3: 0, 2: 1}.get((move.target - move.actor) % 4, len(move.consumed))
                letter = {"chi": "c", "pon": "p", "daiminkan": "m"}[move.kind]
                took[move.actor].append(_meld_text(letter, move.pai, move.consumed, place))
                gave[move.actor] += [0] * (move.kind == "daiminkan")
                pon_places[move.actor, kind_of(move.pai)] = place
            case AddedKan():
                place = pon_places.get((move.actor, kind_of(move.pai)), 0)
                gave[move.actor].append(_meld_text("k", move.pai, move.consumed, place))
            case ClosedKan():
                gave[move.actor].append(_meld_text("a", move.consumed[-1], move.consumed[:-1], 3))
            case SetAside():
                gave[move.actor].append(_meld_text("f", move.pai, (), 0))
            case Indicator():
                indicators.append(move.dora_marker)
    ura = max((win.event.ura_markers or () for win in outline.result.wins), key=len, default=())
    dealt = [*map(_codes, play.tehais), []]
    return [
        [4 * outline.wind + outline.dealer, outline.honba, outline.sticks],
        outline.scores,
        _codes(indicators),
        _codes([tile for tile in ura if tile != UNREAD]),
        *(part for seat in range(4) for part in (dealt[seat], took[seat], gave[seat])),
        _result(outline, rules),
    ]


def _result(outline: Outline, rules: RuleBook) -> list[Any]:
    result = outline.result
    if result.wins:
        return ["和了", *(part for win in result.wins for part in _win(outline, win, rules))]
    if result.reason in _ABORT_NAMES:
        return [_ABORT_NAMES[result.reason]]
    if result.kind != "exhaustive" or result.deltas is None:
        return ["不明", result.deltas] if any(result.deltas or ()) else ["不明"]
    if result.tenpai is not None and not any(result.deltas):
        return ["全員聴牌" if result.tenpai else "全員不聴"]
    return ["流し満貫" if result.reason == "nagashi" else "流局", result.deltas]


def _win(outline: Outline, win: PaidWin, rules: RuleBook) -> list[Any]:
    """The payments and their details. A win whose worth is not known has zeros, and no words."""
    winner, discarder = win.event.actor, win.event.target
    seats = [winner, discarder, winner if win.liable is None else win.liable]
    if not win.worth:
        return [[0] * 4, [*seats, ""]]
    deltas = win.deltas or list(win.worth)
    if not win.deltas:
        deltas[winner] += sum(outline.result.deposits)
    if not (value := win.value):
        return [deltas, [*seats, f"{win.worth[winner]}点"]]
    price, base = price_of(value, winner == outline.dealer, rules), base_points(value, rules)
    size = "役満" if base >= 8000 else _LIMIT_NAMES.get(base, f"{value.fu}符{value.han}飜")
    if winner != discarder:
        points = f"{price.ron}点"
    elif price.from_dealer:
        points = f"{price.from_other}-{price.from_dealer}点"
    else:
        points = f"{price.from_other}点∀"
    yaku = [f"{JAPANESE[y]}({'役満' if value.yakuman else f'{han}飜'})" for y, han in value.yaku]
    return [deltas, [*seats, size + points, *yaku]]
