"""Which discards declared riichi, from sideways tiles and sticks, and whether any was withdrawn."""

import math
from collections.abc import Iterator
from itertools import takewhile

from referee import DOUBTFUL, Call, Discard, Event, Riichi, RiichiWithdrawn, When
from vision.decode import costs
from vision.decode.rivers import Laid
from vision.decode.scene import Scene
from vision.decode.shown import Opening
from vision.decode.tiles import STRAIGHT, Tile, seen_by
from vision.observations import HandLog
from vision.table.plan import side_of

OPEN_RIICHI_S = 6.0  # An open riichi's hand is laid open within this long of its discard.
_STICK_WITHIN_S = (-3.0, 8.0)  # A riichi stick comes this soon before or after its discard.
_FINGERS_ON_MM = 30
_POSSIBLE = 2.0  # A sideways tile may be a riichi if that costs less than this.


def riichi_events(
    scene: Scene, seat: int, river: list[Laid], moves: list[Event], rows: list[Opening]
) -> Iterator[Riichi | RiichiWithdrawn]:
    """One seat's riichi events, with those that are only possible at a confidence under a half.

    `moves` are all players', and `rows` all that were laid open.
    """
    hand = scene.hand
    calls = [move.when.t for move in moves if isinstance(move, Call) and move.actor == seat]
    landed = [move.when.t for move in moves if isinstance(move, Discard)]
    opened = [row.when.t for row in rows if row.with_riichi and row.seat == seat]
    last_discard = max(landed, default=-math.inf)
    staked = set()
    # After the last discard, a stick may be a payment.
    for stick in (x for x in hand.sticks if x.seat == seat and x.t < last_discard + 2):
        near = [x for x in river if _STICK_WITHIN_S[0] < stick.t - x.t < _STICK_WITHIN_S[1]]
        if near:
            staked.add(max(near, key=lambda x: (_turned(seat, x), -abs(x.t - stick.t))))
    in_riichi_until = -math.inf
    for laid in river:
        if laid.t < in_riichi_until:
            continue
        turned, straightened = _turned(seat, laid), _straightened(seat, laid)
        if laid.tile and straightened < last_discard and not _held(hand, laid.tile, straightened):
            # The tile changed direction though no fingers touched it. One of the two readings is
            # wrong, so let the stick decide.
            turned, straightened = 0.5, math.inf
        if laid.tile and straightened < laid.tile.settled:
            turned = 0.5  # It was put straight at once, and may only have slipped.
        if laid.tile and not turned and laid.tile.is_sideways(seat, last_discard + 2):
            turned = 0.5  # It was turned afterwards, and before the tiles were pushed about.
        # A neighbour's discard at the corner of two rivers also lies sideways to this one.
        if laid.tile and _is_neighbours(seat, laid.tile):
            turned = min(turned, 0.5)
        # No fingers are seen in a blind spell, so there their absence says nothing.
        if laid.tile and not scene.was_blind(laid.tile.earliest, laid.tile.first_seen):
            turned = min(turned, 0.5 if laid.may_be_stray(river) else 1)
        cost = costs.RIICHI + costs.RIICHI_STICK * (laid in staked)
        cost += costs.RIICHI_WITH_OPEN_HAND * any(t < straightened for t in calls)
        # The stick is due once the next player has discarded. With no stick by then, the tile was
        # only lying crooked.
        owed = any(laid.t < t < straightened - 1 for t in landed) and straightened < last_discard
        cost += costs.RIICHI_NEVER_STAKED * (owed and laid not in staked)
        if laid.tile:
            cost += costs.RIICHI_SIDEWAYS * turned + costs.RIICHI_UPRIGHT * (1 - turned)
        if cost >= _POSSIBLE * bool(turned):
            continue
        in_riichi_until = straightened if cost < 0 else in_riichi_until
        if (discard := laid.event) is None:
            continue
        name = f"riichi:{discard.id}"
        yield Riichi(
            when=discard.when,
            actor=seat,
            # Riichi is declared by word, which no camera sees, so it is never sure.
            confidence=min(costs.confidence(-cost), costs.REVIEW),
            place=discard.place,
            open=any(abs(t - laid.t) < OPEN_RIICHI_S for t in opened) or None,
            id=name,
        )
        # A tile that is turned after the hand's last discard may be only disturbed.
        if cost < 0 and straightened < last_discard:
            yield RiichiWithdrawn(
                when=When(straightened - 0.5, straightened - 1, straightened),
                actor=seat,
                confidence=DOUBTFUL,
                place=discard.place,
                id=f"un{name}",
            )


def _turned(seat: int, laid: Laid) -> float:
    """From 0 to 1, how clearly it was laid sideways. A faint face counts less."""
    tile = laid.tile
    if tile is None or not any(tile.is_sideways(seat, t) for t in (0, tile.settled)):
        return 0.0
    first = tile.tracks[0]
    return min(first.is_tile * first.names[first.name] / 0.75, 1) ** 2


def _is_neighbours(seat: int, tile: Tile) -> bool:
    return tile.laid_by == side_of(tile.place) != seat


def _held(hand: HandLog, tile: Tile, t: float) -> bool:
    """Whether fingers stopped on it before `t`, after laying it. True if none are ever seen."""
    return not hand.touches or any(
        tile.first_seen < touch.end
        and touch.start < t
        and abs(complex(*touch.place) / hand.scale - tile.at(t)) < _FINGERS_ON_MM
        for touch in hand.touches
    )


def _straightened(seat: int, laid: Laid) -> float:
    """When a sideways tile was turned upright for good."""
    if (tile := laid.tile) is None or not _turned(seat, laid):
        return math.inf
    upright = takewhile(
        lambda t: abs(seen_by(seat, tile.axis_at(t)).imag) > STRAIGHT, reversed(tile.moves)
    )
    return min(upright, default=math.inf)
