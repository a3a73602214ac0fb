"""tenhou.net/6 has no unknown tile, so what a camera never saw has to be made up."""

from collections import Counter
from dataclasses import replace

from referee.events import AddedKan, Call, ClosedKan, Discard, Draw, Indicator, Riichi, SetAside
from referee.records.online_play import Play
from referee.records.outline import Move
from referee.tiles import KINDS, UNREAD, in_order, kind_of


def invent_unseen(play: Play) -> list[int]:
    """Replace every unknown tile in `play` with one that makes the play possible.

    A discard is treated as the tile just drawn, and a meld's tiles as part of the starting hand.
    Returns the seats whose concealed tiles were made up. If a face-up tile was made up, that is
    every seat.
    """
    spare = _spare_tiles(play)
    made_up: set[int] = set()

    def named(tile: str, like: str | None = None, whose: int | None = None) -> str:
        if tile == UNREAD and like is None:
            made_up.update(range(len(play.tehais)) if whose is None else [whose])
        return tile if tile != UNREAD else like or (spare.pop() if spare else "P")

    # A slot is a one-item list, so that a tile can be named long after it was taken.
    dealt = [[[tile] for tile in tiles] for tiles in play.tehais]
    held = [list(slots) for slots in dealt]
    drawn: dict[int, list[str]] = {}
    moves = play.moves

    def give(seat: int, tile: str, newest_first: bool) -> list[str] | None:
        slots = held[seat][::-1] if newest_first else held[seat]
        slot = next((s for s in slots if s[0] == tile), None) or next(
            (s for s in slots if s[0] == UNREAD), None
        )
        if slot:
            slot[0] = named(slot[0], tile)
            held[seat] = [other for other in held[seat] if other is not slot]
        return slot

    for index, move in enumerate(moves):
        if isinstance(move, Draw):
            drawn[index] = [move.pai]
            held[move.actor].append(drawn[index])
        elif isinstance(move, Discard | SetAside | AddedKan):
            move = replace(move, pai=named(move.pai))
            slot = give(move.actor, move.pai, newest_first=True)
            if isinstance(move, Discard) and move.tsumogiri is None:
                last = next(
                    (
                        i
                        for i in range(index - 1, -1, -1)
                        if not isinstance(moves[i], Riichi | Indicator)
                    ),
                    0,
                )
                move = replace(move, tsumogiri=slot is not None and drawn.get(last) is slot)
        elif isinstance(move, Call | ClosedKan):
            if isinstance(move, Call):
                discards = [m.pai for m in moves[:index] if isinstance(m, Discard)]
                move = replace(move, pai=named(move.pai, discards[-1] if discards else None))
            move = replace(
                move,
                consumed=tuple(
                    named(t, like) for t, like in zip(move.consumed, _set_mates(move), strict=False)
                ),
            )
            for tile in move.consumed:
                give(move.actor, tile, newest_first=isinstance(move, ClosedKan))
        elif isinstance(move, Indicator):
            move = replace(move, dora_marker=named(move.dora_marker))
        moves[index] = move
    for seat, slots in enumerate(held):
        shown = list((Counter(play.shown.get(seat, ())) - Counter(s[0] for s in slots)).elements())
        for slot in slots:
            slot[0] = named(slot[0], shown.pop() if shown and slot[0] == UNREAD else None, seat)
    for index, slot in drawn.items():
        moves[index] = Draw(when=moves[index].when, actor=_actor(moves[index]), pai=slot[0])
    play.tehais = [list(in_order(slot[0] for slot in slots)) for slots in dealt]
    play.indicator = named(play.indicator)
    return sorted(made_up)


def _actor(move: Move) -> int:
    assert not isinstance(move, Indicator)
    return move.actor


def _set_mates(move: Call | ClosedKan) -> list[str]:
    """Tiles that would complete this meld, to stand in for any that were not read."""
    kind = kind_of(
        move.pai if isinstance(move, Call) else min(move.consumed, key=lambda t: t == UNREAD)
    )
    if move.type == "chi" and kind[0].isdigit():
        step = 1 if kind[0] < "8" else -1
        return [f"{int(kind[0]) + step * n}{kind[1]}" for n in (1, 2)] + [kind] * 2
    return [kind if kind != UNREAD else "P"] * 4


def _spare_tiles(play: Play) -> list[str]:
    """The tiles of the set that were never seen, mixed in a fixed order."""
    seen = [play.indicator, *(tile for tiles in play.shown.values() for tile in tiles)]
    for move in play.moves:
        if isinstance(move, Discard | SetAside | AddedKan):
            seen.append(move.pai)
        elif isinstance(move, Call | ClosedKan):
            seen += move.consumed
    kinds = [k for k in KINDS if len(play.tehais) == 4 or k[1:] != "m" or k[0] in "19"]
    counts = Counter(map(kind_of, seen))
    return [
        kind
        for copy in range(3, -1, -1)
        for kind in kinds[::2] + kinds[1::2]
        if counts[kind] <= copy
    ][::-1]
