"""Writes judged hands as MJAI and as tenhou.net/6 JSON."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from referee.events import AddedKan, Call, ClosedKan, Discard, Draw, Indicator, Riichi, SetAside
from referee.judge import Judgement
from referee.ledger.result import PaidWin
from referee.records.filler_tiles import invent_unseen
from referee.records.outline import Outline, outline_hands
from referee.records.record import RecordError
from referee.records.tenhou6 import DRAWN_TILE, TILE_OF
from referee.rules.rulebook import RuleBook
from referee.scoring.payments import base_points, price_of
from referee.scoring.yaku_names import JAPANESE
from referee.tiles import UNREAD, WINDS, kind_of

_CODE_OF = {tile: code for code, tile in TILE_OF.items()}
_LIMIT_NAMES = {2000: "満貫", 3000: "跳満", 4000: "倍満", 6000: "三倍満"}
_ABORT_NAMES = {
    "nine-terminals": "九種九牌",
    "four-winds": "四風連打",
    "four-riichi": "四家立直",
    "four-kans": "四槓散了",
    "triple-ron": "三家和了",
}
_MJAI_KEYS = ("type", "actor", "target", "pai", "consumed", "tsumogiri", "dora_marker")


def _outlines(judgement: Judgement, rules: RuleBook, notes: dict[str, None]) -> list[Outline]:
    if not (outlines := outline_hands(judgement.hands, rules, notes)):
        raise RecordError("there is no hand that was seen from its start")
    if any(outline.result.deltas is None for outline in outlines):
        notes["some hands have no score, as their end or their tiles were not seen"] = None
    return outlines


def _names(outline: Outline) -> list[str]:
    return [*(f"Seat {seat}" for seat in outline.order), ""][:4]


def _east_only(judgement: Judgement, rules: RuleBook) -> bool:
    return (judgement.games[0].winds if judgement.games else rules.game.winds) == 1


def to_mjai(judgement: Judgement, rules: RuleBook) -> tuple[str, list[str]]:
    """The text, and what it could not hold. Three players are in the `nukidora` dialect."""
    notes: dict[str, None] = {}
    outlines = _outlines(judgement, rules, notes)
    if any(UNREAD in tiles for outline in outlines for tiles in outline.tehais):
        notes['concealed tiles were not seen and are "?"; an AI reviewer needs its player\'s'] = (
            None
        )
    first = 4 * _east_only(judgement, rules)
    lines = [
        {"type": "start_game", "names": _names(outlines[0]), "kyoku_first": first, "aka_flag": True}
    ]
    lines += [line for outline in outlines for line in _mjai_hand(outline)]
    lines.append({"type": "end_game"})
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines), list(notes)


def _mjai_hand(outline: Outline) -> Iterator[dict[str, Any]]:
    result = outline.result
    yield {
        "type": "start_kyoku",
        "bakaze": WINDS[outline.wind],
        "dora_marker": outline.indicator,
        "kyoku": outline.dealer + 1,
        "honba": outline.honba,
        "kyotaku": outline.sticks,
        "oya": outline.dealer,
        "scores": outline.scores,
        "tehais": [*outline.tehais, [UNREAD] * 13][:4],
    }
    declaring = None
    ronned = result.kind == "win" or result.reason == "triple-ron"
    for move, following in pairwise([*outline.moves, None]):
        assert move is not None
        told = move.to_json(timed=False)
        line = {key: told[key] for key in _MJAI_KEYS if key in told}
        yield {**line, "tsumogiri": bool(move.tsumogiri)} if isinstance(move, Discard) else line
        if isinstance(move, Riichi):
            declaring = move.actor
        elif isinstance(move, Discard) and declaring == move.actor:
            declaring = None
            if following or not ronned:
                yield {"type": "reach_accepted", "actor": move.actor}
    for win in result.wins:
        actor, target = outline.order.index(win.event.actor), outline.order.index(win.event.target)
        line = {
            "type": "hora",
            "actor": actor,
            "target": target,
            "ura_markers": list(win.event.ura_markers or ()),
        }
        yield line | ({"deltas": outline.reseated(win.deltas)} if win.deltas else {})
    if result.kind in ("exhaustive", "abort"):
        line = {"type": "ryukyoku"} | (
            {"reason": "sanchaho"} if result.reason == "triple-ron" else {}
        )
        yield line | ({"deltas": outline.reseated(result.deltas)} if result.deltas else {})
    yield {"type": "end_kyoku"}


def to_tenhou6(judgement: Judgement, rules: RuleBook) -> tuple[str, list[str]]:
    """The text, and what it could not hold."""
    notes: dict[str, None] = {}
    outlines = _outlines(judgement, rules, notes)
    for outline in outlines:
        if invent_unseen(outline):
            notes["this format has no unknown tile, so tiles that were not seen are MADE UP"] = None
    three = len(outlines[0].order) == 3
    label = "三" * three + ("東" if _east_only(judgement, rules) else "南") + "喰赤"
    document = {
        "title": ["Tenkame", ""],
        "name": _names(outlines[0]),
        "rule": {"disp": label, "aka": 1},
        "log": [
            _tenhou6_hand(outline, rules.for_players(len(outline.order))) for outline in outlines
        ],
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")) + "\n", list(notes)


def _codes(tiles: list[str] | tuple[str, ...]) -> list[int]:
    return [_CODE_OF.get(tile) or _CODE_OF.get(kind_of(tile), _CODE_OF["P"]) for tile in tiles]


def _meld_text(letter: str, tile: str, others: tuple[str, ...], place: int) -> str:
    parts = [str(code) for code in _codes(others)]
    parts.insert(place, f"{letter}{_codes([tile])[0]}")
    return "".join(parts)


def _tenhou6_hand(outline: Outline, rules: RuleBook) -> list[Any]:
    took: list[list[int | str]] = [[], [], [], []]
    gave: list[list[int | str]] = [[], [], [], []]
    indicators = [outline.indicator]
    pon_places: dict[tuple[int, str], int] = {}
    declaring = False
    for move in outline.moves:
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
    dealt = [*map(_codes, outline.tehais), []]
    return [
        [4 * outline.wind + outline.dealer, outline.honba, outline.sticks],
        outline.scores,
        _codes(indicators),
        _codes(ura),
        *(part for seat in range(4) for part in (dealt[seat], took[seat], gave[seat])),
        _tenhou6_result(outline, rules),
    ]


def _tenhou6_result(outline: Outline, rules: RuleBook) -> list[Any]:
    result = outline.result
    if result.wins:
        return [
            "和了",
            *(part for win in result.wins for part in _tenhou6_win(outline, win, rules)),
        ]
    if result.reason in _ABORT_NAMES:
        return [_ABORT_NAMES[result.reason]]
    if result.kind in (None, "chombo"):
        return ["不明"]
    if result.tenpai is not None and not any(result.deltas or ()):
        return ["全員聴牌" if result.tenpai else "全員不聴"]
    return [
        "流し満貫" if result.reason == "nagashi" else "流局",
        outline.reseated(result.deltas or [0] * 4),
    ]


def _tenhou6_win(outline: Outline, win: PaidWin, rules: RuleBook) -> list[Any]:
    seats = (
        win.event.actor,
        win.event.target,
        win.event.actor if win.liable is None else win.liable,
    )
    winner, discarder, liable = map(outline.order.index, seats)
    words = [""]
    if value := win.value:
        price, base = price_of(value, winner == outline.dealer, rules), base_points(value, rules)
        size = "役満" if base >= 8000 else _LIMIT_NAMES.get(base, f"{value.fu}符{value.han}飜")
        points = f"{price.ron}点"
        if winner == discarder:
            points = (
                f"{price.from_other}-{price.from_dealer}点"
                if price.from_dealer
                else f"{price.from_other}点∀"
            )
        words = [size + points]
        words += [
            f"{JAPANESE[name]}({'役満' if value.yakuman else f'{han}飜'})"
            for name, han in value.yaku
        ]
    return [outline.reseated(win.deltas or [0] * 4), [winner, discarder, liable, *words]]
