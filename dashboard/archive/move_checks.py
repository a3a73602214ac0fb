"""Checks the moves and results that staff enter, before anything is stored."""

from dataclasses import fields
from typing import Any

from dashboard.errors import ArchiveError
from referee import (
    NAMES,
    AddedKan,
    Answer,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Event,
    HandEnd,
    HandShown,
    HandStart,
    Indicator,
    Riichi,
    RiichiWithdrawn,
    RuleBook,
    SetAside,
    StatedWin,
    Win,
    changed,
    restore_events,
)

_Move = (
    Draw | Discard | Riichi | RiichiWithdrawn | Call | ClosedKan | AddedKan | SetAside | Indicator
    | HandShown | Win | DrawnHand
)  # fmt: skip
TILE_FIELDS = ("pai", "consumed", "tiles", "dora_marker", "ura_markers", "dora_markers")
_OTHER_FIELDS = ("actor", "target", "kind", "open", "tsumogiri", "seats", "oya")
_TILES_FROM_HAND = {"chi": 2, "pon": 2, "daiminkan": 3, "kakan": 3, "ankan": 4}
_MOST_TILES = 14
_MANGAN_HAN = 5  # From here on, fu makes no difference.


def is_move(event: Event) -> bool:
    return isinstance(event, _Move)


def new_move(told: dict[str, Any], seats: tuple[int, ...]) -> Event:
    """Make a move from MJAI's terms, such as {"type": "dahai", "actor": 0, "pai": "5m"}."""
    _check_fields(set(told) - {"type"}, (*TILE_FIELDS, *_OTHER_FIELDS))
    when = {"t": 0, "earliest": 0, "latest": 0}
    try:
        move = restore_events([told | {"when": when, "kind": told.get("type")}])[0]
    except (ValueError, TypeError) as error:
        raise ArchiveError("half-move") from error
    if not is_move(move):
        raise ArchiveError("half-move")
    _check(move, seats)
    return move


def check_change(event: Event, changes: dict[str, Any] | None, seats: tuple[int, ...]) -> None:
    if changes is None:
        if isinstance(event, HandStart | HandEnd | Answer):
            raise ArchiveError("no-strike")
        return
    own = {field.name for field in fields(event) if not isinstance(event, Answer)}
    _check_fields(set(changes), tuple(own & {*TILE_FIELDS, *_OTHER_FIELDS}))
    try:
        result = changed(event, changes)
    except ValueError as error:
        raise ArchiveError("tile-or-list") from error
    if isinstance(result, HandStart):
        seats = result.seats
        if (
            list(seats) != sorted(set(seats) & {0, 1, 2, 3})
            or len(seats) < 3
            or result.oya not in (None, *seats)
        ):
            raise ArchiveError("seats")
    _check(result, seats, sizes=bool(changes.keys() & {"consumed", "kind"}))


def _check_fields(given: set[str], allowed: tuple[str, ...]) -> None:
    for key in sorted(given - set(allowed)):
        raise ArchiveError("no-field", key)


def _check(event: Event, seats: tuple[int, ...], sizes: bool = True) -> None:
    _check_tiles(event)
    if not event.seats_named <= set(seats):
        raise ArchiveError("empty-seat")
    if isinstance(event, Call) and event.actor == event.target:
        raise ArchiveError("own-discard")
    size = _TILES_FROM_HAND.get(event.type)
    if sizes and size and len(getattr(event, "consumed", ())) != size:
        raise ArchiveError("meld-size", size, field="consumed")


def _check_tiles(holder: Event | StatedWin) -> None:
    for key in TILE_FIELDS:
        value = getattr(holder, key, None) or ()
        tiles = [value] if isinstance(value, str) else value
        if len(tiles) > _MOST_TILES or not set(tiles) <= NAMES:
            raise ArchiveError("no-tile")


def check_answer(
    answer: Answer, seats: tuple[int, ...], dealer: int | None, book: RuleBook
) -> None:
    wins = answer.wins or ()
    named = {*(answer.tenpai or ()), *(answer.riichi or ()), *(answer.nagashi or ())}
    if not named | {seat for win in wins for seat in (win.actor, win.target)} <= set(seats):
        raise ArchiveError("empty-seat")
    if (answer.ending == "win") != bool(wins):
        raise ArchiveError("no-winner")
    winners, payers = {win.actor for win in wins}, {win.target for win in wins}
    if len(wins) > 1 and (len(winners) < len(wins) or len(payers) > 1 or payers & winners):
        raise ArchiveError("winners")
    _check_tiles(answer)
    for win in wins:
        _check_tiles(win)
        if sum(bool(given) for given in (win.tiles, win.han, win.points)) > 1:
            raise ArchiveError("one-price")
        if win.han and win.han < _MANGAN_HAN and not (win.fu or book.scoring.fixed_fu):
            raise ArchiveError("no-fu")
        if (
            win.points
            and win.actor == win.target
            and dealer not in (None, win.actor)
            and not win.dealer_pays
        ):
            raise ArchiveError("no-dealer-share")
