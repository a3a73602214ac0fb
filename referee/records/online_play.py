"""Reduces a hand to what can happen online: strict turns, and no flowers or marked white tile."""

from dataclasses import dataclass, replace
from itertools import pairwise

from referee.events import (
    AddedKan,
    Answer,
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
from referee.records.outline import Move, Notes, Outline, in_turn
from referee.tiles import FLOWER, UNREAD, WILDCARD


@dataclass
class Play:
    indicator: str
    tehais: list[list[str]]  # For each player.
    moves: list[Move]
    shown: dict[int, tuple[str, ...]]  # By seat, the concealed tiles at the end.


def as_played_online(hand: Outline, notes: Notes) -> Play:
    tehais = [list(tiles) for tiles in hand.tehais or [[UNREAD] * 13] * hand.players]
    events = in_turn(_without_flowers(hand.events, tehais, notes), hand.dealer)
    play = Play(
        hand.indicator,
        tehais,
        [event for event in events if isinstance(event, Move)],
        {event.actor: event.tiles for event in events if isinstance(event, HandShown)},
    )
    for answer in events:
        if isinstance(answer, Answer) and answer.dora_markers:
            play.indicator, *later = answer.dora_markers
            play.moves = [move for move in play.moves if not isinstance(move, Indicator)]
            play.moves += [Indicator(when=answer.when, dora_marker=tile) for tile in later]
    for win in hand.result.wins:
        if win.stated and win.stated.tiles:
            play.shown[win.event.actor] = win.stated.tiles
        if win.event.actor == win.event.target:
            _name_winning_draw(play, (win.value and win.value.wildcard_as) or win.event.pai)
    _drop_marks(play, hand, notes)
    return play


def _name_winning_draw(play: Play, tile: str) -> None:
    """Fill in the tile of the last draw, which a camera sees only when the hand is laid open."""
    for index, move in reversed(list(enumerate(play.moves))):
        if isinstance(move, Draw) and tile != UNREAD:
            play.moves[index] = replace(move, pai=tile)
        if not isinstance(move, Indicator):
            return


def _without_flowers(events: list[Event], dealt: list[list[str]], notes: Notes) -> list[Event]:
    """Remove the flowers: each one, drawn or in `dealt`, becomes the tile that replaced it."""
    events = list(events)
    while flower := next((e for e in events if isinstance(e, SetAside) and e.pai == FLOWER), None):
        notes.add("flowers are not held: each is shown as the tile that replaced it")
        at, seat = events.index(flower), flower.actor
        own = [e for e in events if isinstance(e, Draw | Discard) and e.actor == seat]
        later = [e for e in own if e in events[at:]]
        # A forgotten replacement is drawn later, and shows as two draws with no discard between.
        spare = [a for a, b in pairwise(later) if isinstance(a, Draw) and isinstance(b, Draw)]
        replacement = later[0] if later and isinstance(later[0], Draw) else next(iter(spare), None)
        tile = replacement.pai if replacement else UNREAD
        if FLOWER in dealt[seat]:
            dealt[seat][dealt[seat].index(FLOWER)] = tile
        elif came := [e for e in own if isinstance(e, Draw) and e.pai == FLOWER and e not in later]:
            events[events.index(came[0])] = replace(came[0], pai=tile)
        events = [event for event in events if event is not flower and event is not replacement]
    return events


def _drop_marks(play: Play, hand: Outline, notes: Notes) -> None:
    def plain(tile: str) -> str:
        if tile in (WILDCARD, FLOWER):
            notes.add("the marked white tile is shown as a plain one, and a kept flower as unknown")
        return {WILDCARD: "P", FLOWER: UNREAD}.get(tile, tile)

    if any(win.value and win.value.wildcard_as for win in hand.result.wins):
        notes.add("the marked white tile that won is shown as the tile it stood for")
    play.tehais = [[plain(tile) for tile in tiles] for tiles in play.tehais]
    play.shown = {seat: tuple(map(plain, tiles)) for seat, tiles in play.shown.items()}
    for index, move in enumerate(play.moves):
        if isinstance(move, Riichi) and move.open:
            notes.add("an open riichi is shown as an ordinary one")
        if isinstance(move, Draw | Discard | Call | AddedKan | SetAside):
            move = replace(move, pai=plain(move.pai))
        if isinstance(move, Call | AddedKan | ClosedKan):
            move = replace(move, consumed=tuple(map(plain, move.consumed)))
        play.moves[index] = move
