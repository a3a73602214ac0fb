"""A judged hand cut down to what record formats can hold, with a note of each thing left out."""

from dataclasses import dataclass, replace
from itertools import pairwise

from referee.events import (
    AddedKan,
    Call,
    ClosedKan,
    Discard,
    Draw,
    Event,
    HandShown,
    Indicator,
    Riichi,
    SetAside,
)
from referee.ledger.result import Result
from referee.rules.rulebook import RuleBook
from referee.state.hand import Hand
from referee.tiles import FLOWER, UNREAD, WILDCARD

Move = Draw | Discard | Call | ClosedKan | AddedKan | SetAside | Riichi | Indicator


@dataclass
class Outline:
    """Seats are the record's: 0 deals first. `order` gives the table's seat for each."""

    order: list[int]
    wind: int
    dealer: int
    honba: int
    sticks: int
    scores: list[int]
    indicator: str
    tehais: list[list[str]]
    moves: list[Move]
    shown: dict[int, tuple[str, ...]]
    result: Result

    def reseated(self, values: list[int] | tuple[int, ...]) -> list[int]:
        return [*(values[seat] for seat in self.order), 0][:4]


def outline_hands(hands: list[Hand], rules: RuleBook, notes: dict[str, None]) -> list[Outline]:
    """`notes` is an ordered set, and is added to."""
    outlines = []
    first = None
    for hand in hands:
        seats, dealer, position = hand.start.seats, hand.start.oya, hand.position
        if dealer is None or dealer not in seats:
            notes[f"hand {hand.number} is left out, as its start was not seen"] = None
            continue
        if first is None:
            first = seats[(seats.index(dealer) + 1 - (position.kyoku or 1)) % len(seats)]
        order = sorted(seats, key=lambda seat: (seat - (first or 0)) % 4)
        if hand.incidents:
            notes["fouls and penalties are not held, and a viewer may stop at an illegal move"] = (
                None
            )
        if position.scores is None or position.wind is None:
            notes[
                "the round and scores were not known, and are given as at the start of a game"
            ] = None
        start_points = rules.for_players(len(seats)).game.start_points
        dealt = dict(zip(seats, map(list, hand.start.tehais or ()), strict=False))
        events = _without_flowers(hand.events, dealt, notes)
        outline = Outline(
            order=order,
            wind=position.wind or 0,
            dealer=order.index(dealer),
            honba=position.honba or 0,
            sticks=(position.pot or 0) // 1000,
            scores=[],
            indicator=hand.start.dora_marker or UNREAD,
            tehais=[list(dealt.get(seat, [UNREAD] * 13)) for seat in order],
            moves=_in_turn(events, order, dealer, notes),
            shown={
                order.index(e.actor): e.tiles
                for e in hand.events
                if isinstance(e, HandShown) and e.actor in order
            },
            result=hand.result,
        )
        outline.scores = outline.reseated(position.scores or [start_points] * 4)
        _drop_marks(outline, notes)
        outlines.append(outline)
    return outlines


def _in_turn(
    events: list[Event], order: list[int], dealer: int, notes: dict[str, None]
) -> list[Move]:
    """Formats have strict turns: a draw waits for the discard before it, and a call cancels it."""
    moves: list[Move] = []
    holder: int | None = order.index(dealer)
    early: Draw | None = None
    for event in events:
        if not isinstance(event, Move) or not event.seats_named <= set(order):
            continue
        move = (
            event
            if isinstance(event, Indicator)
            else replace(event, actor=order.index(event.actor))
        )
        if not moves and not (isinstance(move, Draw) and move.actor == holder):
            moves.append(Draw(when=move.when, actor=order.index(dealer)))
        if isinstance(move, Draw) and holder not in (None, move.actor):
            early = move
            continue
        if isinstance(move, Call):
            move = replace(move, target=order.index(move.target))
            if isinstance(moves[-1], Draw):
                moves.pop()
                notes["a tile that was drawn and put back is left out"] = None
        moves.append(move)
        if isinstance(move, Discard):
            holder = early.actor if early else None
            moves += [early] if early else []
            early = None
        elif isinstance(move, Draw | Call):
            holder = move.actor
    return moves


def _without_flowers(
    events: list[Event], dealt: dict[int, list[str]], notes: dict[str, None]
) -> list[Event]:
    """Each flower, in `dealt` too, becomes the tile that replaced it."""
    events = list(events)
    while flower := next((e for e in events if isinstance(e, SetAside) and e.pai == FLOWER), None):
        notes["flowers are not held: each is shown as the tile that replaced it"] = None
        at, seat = events.index(flower), flower.actor
        own = [e for e in events if isinstance(e, Draw | Discard) and e.actor == seat]
        later = [e for e in own if e in events[at:]]
        # One that was forgotten is taken later, and shows as two draws with no discard between.
        spare = [a for a, b in pairwise(later) if isinstance(a, Draw) and isinstance(b, Draw)]
        replacement = later[0] if later and isinstance(later[0], Draw) else next(iter(spare), None)
        tile = replacement.pai if replacement else UNREAD
        if FLOWER in dealt.get(seat, []):
            dealt[seat][dealt[seat].index(FLOWER)] = tile
        elif came := [e for e in own if isinstance(e, Draw) and e.pai == FLOWER and e not in later]:
            events[events.index(came[0])] = replace(came[0], pai=tile)
        events = [event for event in events if event is not flower and event is not replacement]
    return events


def _drop_marks(outline: Outline, notes: dict[str, None]) -> None:
    def plain(tile: str) -> str:
        if tile in (WILDCARD, FLOWER):
            notes["the marked white tile is shown as a plain one, and a kept flower as unknown"] = (
                None
            )
        return {WILDCARD: "P", FLOWER: UNREAD}.get(tile, tile)

    values = [win.value for win in outline.result.wins if win.value and win.value.wildcard_as]
    if values and isinstance(draw := outline.moves[-1], Draw):
        notes["the marked white tile that won is shown as the tile it stood for"] = None
        outline.moves[-1] = replace(draw, pai=values[0].wildcard_as or draw.pai)
    outline.tehais = [[plain(tile) for tile in tiles] for tiles in outline.tehais]
    for index, move in enumerate(outline.moves):
        if isinstance(move, Riichi) and move.open:
            notes["an open riichi is shown as an ordinary one"] = None
        if isinstance(move, Draw | Discard | Call | AddedKan | SetAside):
            move = replace(move, pai=plain(move.pai))
        if isinstance(move, Call | AddedKan | ClosedKan):
            move = replace(move, consumed=tuple(map(plain, move.consumed)))
        outline.moves[index] = move
