"""Reads tenhou.net/6 JSON. It lists each seat's moves apart, so the order of play is rebuilt."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from referee.events import (
    AddedKan,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Event,
    Indicator,
    Riichi,
    SetAside,
    Win,
)
from referee.records.json_items import Item
from referee.records.record import Placeholder, Record, RecordError, Sides, first_fault, round_of
from referee.rules.rulebook_file import SHIPPED_BOOKS
from referee.tiles import KINDS, RED_FIVES, UNREAD

TILE_OF = {10 * (i // 9 + 1) + i % 9 + 1: kind for i, kind in enumerate(KINDS)}
TILE_OF |= dict(zip((51, 52, 53), RED_FIVES, strict=True))
DRAWN_TILE = 60
_MELD = re.compile(r"((?:\d\d)*)([cpmkaf])(\d\d)((?:\d\d)*)")
_CALL_LETTERS = {"c": "chi", "p": "pon", "m": "daiminkan"}
_MAX_STEPS = 20_000  # Limits the search for one hand's order of play, backtracking included.

_Codes = Annotated[list[int], Field(max_length=18)]
_Moves = Annotated[list[int | str], Field(max_length=100)]
_Hand = tuple[
    tuple[int, int, int], _Codes, _Codes, _Codes,
    _Codes, _Moves, _Moves, _Codes, _Moves, _Moves, _Codes, _Moves, _Moves, _Codes, _Moves, _Moves,
    list[str | list[int | str]],
]  # fmt: skip
_Step = tuple[type[Event], dict[str, Any]]
_UNSEEN_FIELDS: dict[type[Event], dict[str, Any]] = {
    Draw: {"pai": UNREAD},
    Discard: {"tsumogiri": None},
}
_DELTAS = TypeAdapter(list[int])


class _Doubts(BaseModel):
    """The parts of a hand that our own export made up, because the format has no "unknown"."""

    unknown: list[Placeholder] = []
    made_up: list[int] = []  # The seats whose concealed tiles were made up.


class _Ours(BaseModel):
    """What our exports add."""

    rules: str | None = None
    sides: Sides | None = None
    hands: list[_Doubts] = []


class _File(BaseModel):
    log: list[_Hand]
    name: list[str] = []
    rule: dict[str, Any] = {}
    sc: list[float] | None = None
    tenkame: _Ours = _Ours()


def read_tenhou6(items: Iterable[Item]) -> Record:
    """Read whole games, or parts of games such as the viewer's addresses hold."""
    record, last = Record(), None
    for where, value in items:
        try:
            file = _File.model_validate(value)
        except ValidationError as error:
            raise RecordError(f"{where}: {first_fault(error)}") from error
        if not (last and _goes_on(last, file)):
            record.start_game(_winds(str(file.rule.get("disp", ""))), file.name, file.tenkame.sides)
        if file.tenkame.rules in SHIPPED_BOOKS:
            record.rules = file.tenkame.rules
        for hand, doubts in zip(
            file.log, chain(file.tenkame.hands, repeat(_Doubts())), strict=False
        ):
            number = len(record.stated)
            try:
                _read_hand(record, hand, doubts)
            except (ValueError, LookupError, TypeError) as error:
                known = isinstance(error, RecordError)
                cause = str(error) if known else "a value is missing or wrong"
                raise RecordError(f"hand {number}: {cause}") from error
        if file.sc and all(abs(score) < 1e9 for score in file.sc):
            record.final_scores = [int(score) for score in file.sc[:8:2]]
        last = file
    return record


def _goes_on(last: _File, file: _File) -> bool:
    """Whether `file` continues the game in `last`: same names, later round or more counters."""
    if not (last.log and file.log and last.name == file.name):
        return False
    return last.log[-1][0][:2] < file.log[0][0][:2]


def _winds(label: str) -> int | None:
    if "東" in label or "East" in label:
        return 1
    return 2 if "南" in label or "South" in label else None


def _tile(code: int | str) -> str:
    if int(code) not in TILE_OF:
        raise RecordError(f"there is no tile {code}")
    return TILE_OF[int(code)]


def _read_hand(record: Record, hand: tuple[Any, ...], doubts: _Doubts) -> None:
    (number, honba, sticks), scores, indicators, ura = hand[:4]
    players = 4 if hand[13] else 3
    record.start_hand(
        **round_of(number),
        oya=number % 4,
        honba=honba,
        kyotaku=sticks,
        scores=scores,
        dora_marker=_tile(indicators[0]),
        tehais=[
            [UNREAD if seat in doubts.made_up else _tile(code) for code in hand[4 + 3 * seat]]
            for seat in range(players)
        ],
        unknown=doubts.unknown,
    )
    steps = _weave(hand[5 : 4 + 3 * players : 3], hand[6 : 4 + 3 * players : 3], number % 4)
    for event, details in _with_indicators(steps, [_tile(code) for code in indicators[1:]]):
        if details.get("actor") in doubts.made_up:
            details = details | _UNSEEN_FIELDS.get(event, {})
        record.add(event, **details)
    label, *rest = hand[16] or ["不明"]
    in_riichi = {details["actor"] for event, details in steps if event is Riichi}
    if label == "和了":
        for deltas, (winner, discarder, *_) in zip(rest[::2], rest[1::2], strict=True):
            if not {winner, discarder} <= set(range(players)):
                raise RecordError("the result names a seat that is not there")
            markers = tuple(map(_tile, ura)) if winner in in_riichi else ()
            record.add(Win, actor=winner, target=discarder, ura_markers=markers)
            paid = _DELTAS.validate_python(deltas)
            record.state(paid if any(paid) else None)  # Zeros stand for a payment not known.
    elif label != "不明":
        record.add(DrawnHand, triple_ron=label == "三家和了")
        record.state(_DELTAS.validate_python(rest[0]) if rest else [0] * 4)


def _meld(text: str) -> tuple[str, str, list[str], int]:
    """Split a meld such as "15p1515".

    Returns its letter, the tile after the letter, the other tiles, and how many of those come
    before the letter.
    """
    if not (match := _MELD.fullmatch(text)):
        raise RecordError(f"{text[:20]!r} is not a call")
    others = match[1] + match[4]
    return (
        match[2],
        _tile(match[3]),
        [_tile(code) for code in re.findall("..", others)],
        len(match[1]) // 2,
    )


def _call(seat: int, text: str) -> dict[str, Any]:
    letter, tile, consumed, place = _meld(text)
    if letter not in _CALL_LETTERS:
        raise RecordError(f"{text!r} is not among what a player takes")
    target = (seat + 3 - min(place, 2)) % 4
    return {
        "kind": _CALL_LETTERS[letter],
        "actor": seat,
        "target": target,
        "pai": tile,
        "consumed": consumed,
    }


@dataclass
class _State:
    seat: int  # The seat that draws or calls next.
    by_call: bool
    took: list[int]  # How far each seat's lists have been used.
    gave: list[int]
    steps: list[_Step]


def _weave(
    took: Sequence[list[int | str]], gave: Sequence[list[int | str]], dealer: int
) -> list[_Step]:
    """Merge what each seat took and gave into one order of play.

    A call does not say which discard it took, and a player may discard the same tile twice. So each
    possibility is tried, with backtracking.
    """
    players = len(took)
    pending = [_State(dealer, False, [0] * players, [0] * players, [])]
    for _ in range(_MAX_STEPS):
        if not pending:
            break
        state = pending.pop()
        discard = _turn(state, took[state.seat], gave[state.seat])
        if discard is None:
            if state.took == list(map(len, took)) and state.gave == list(map(len, gave)):
                return state.steps
            continue
        callers = []
        for seat in range(players):
            entry = took[seat][state.took[seat]] if state.took[seat] < len(took[seat]) else 0
            if isinstance(entry, str):
                call = _call(seat, entry)
                if (call["target"], call["pai"]) == (state.seat, discard):
                    callers.append((call["kind"] != "chi", seat))
        state.seat, state.by_call = (state.seat + 1) % players, False
        pending.append(state)
        for _, seat in sorted(callers):  # The last is tried first: pon and kan before chi.
            pending.append(_State(seat, True, state.took[:], state.gave[:], state.steps[:]))
    raise RecordError("its draws, calls and discards fit no order of play")


def _turn(state: _State, took: list[int | str], gave: list[int | str]) -> str | None:
    """Play one seat's turn, and return its discard; None if its lists end first."""
    seat, steps = state.seat, state.steps
    while state.took[seat] < len(took):
        entry, drawn = took[state.took[seat]], None
        if isinstance(entry, str) != state.by_call:
            return None
        state.took[seat] += 1
        state.by_call = False
        if isinstance(entry, str):
            steps.append((Call, _call(seat, entry)))
        else:
            drawn = _tile(entry)
            steps.append((Draw, {"actor": seat, "pai": drawn}))
        given = gave[state.gave[seat]] if state.gave[seat] < len(gave) else None
        state.gave[seat] += given is not None
        if steps[-1][1].get("kind") == "daiminkan":
            # After an open kan, the list of discards holds a placeholder. That is missing if the
            # replacement tile wins.
            continue
        if given is None:
            return None
        if isinstance(given, str) and given.startswith("r"):
            steps.append((Riichi, {"actor": seat}))
            given = int(given[1:])
        if isinstance(given, int):
            tile = drawn if given == DRAWN_TILE and drawn else _tile(given)
            steps.append((Discard, {"actor": seat, "pai": tile, "tsumogiri": given == DRAWN_TILE}))
            return tile
        steps.append(_own_move(seat, given))
    return None


def _own_move(seat: int, text: str) -> _Step:
    letter, tile, others, _ = _meld(text)
    match letter:
        case "a":
            return ClosedKan, {"actor": seat, "consumed": [tile, *others]}
        case "k":
            return AddedKan, {"actor": seat, "pai": tile, "consumed": others}
        case "f":
            return SetAside, {"actor": seat, "pai": tile}
    raise RecordError(f"{text!r} is not among what a player gives")


def _with_indicators(steps: list[_Step], indicators: list[str]) -> list[_Step]:
    """Insert the kans' dora indicators at the points where Tenhou turns them.

    A closed kan's indicator is turned at once, and an open kan's with the player's next move.
    """
    unturned = iter(indicators)

    def turned(count: int) -> list[_Step]:
        return [(Indicator, {"dora_marker": tile}) for tile in islice(unturned, count)]

    woven: list[_Step] = []
    owed = 0
    for step in steps:
        event, details = step
        if event in (Discard, ClosedKan):
            woven += turned(owed)
            owed = 0
        woven.append(step)
        if event in (ClosedKan, AddedKan, SetAside):
            woven += turned(owed + (event is ClosedKan))
            owed = 0
        owed += event is AddedKan or details.get("kind") == "daiminkan"
    return woven + turned(len(indicators))
