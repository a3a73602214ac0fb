"""Fouls that are not moves, such as a collapsed wall, found among the unexplained observations."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from referee import (
    DOUBTFUL,
    FLOWER,
    Call,
    ClosedKan,
    Collapse,
    Discard,
    Draw,
    Event,
    HandCounted,
    TileExposed,
    WallUnpushed,
    When,
    kind_of,
)
from vision.decode.scene import Scene
from vision.decode.tiles import STRAIGHT, Tile, reach_of, seen_by, spot
from vision.observations import Count
from vision.table.plan import MAT_HALF, THREE_ROWS_REACH, side_of

_FEWEST_FALLEN = 4
_FALLING_S, _FALLING_MM = 2.0, 230
_LEFT_LYING_S = 3.0
_PLAYED_WITHIN_S = 8.0
_DISCARDS_BEFORE_PUSHING = 8
_PUSHED_MM, _WALL_STILL_MM = 12, 5


class _Wall(NamedTuple):
    seen: float
    then: float  # How far from the middle it was when first seen.
    now: float


def find_heaps(scene: Scene, played: set[Tile]) -> list[list[Tile]]:
    """Groups of faces that appeared together and lie at all angles, as fallen tiles do."""
    left = sorted((k for k in scene.faces if k not in played), key=lambda tile: tile.first_seen)
    heaps = []
    for first in list(left):
        if first not in left or first.reach < THREE_ROWS_REACH or reach_of(first.axis) > STRAIGHT:
            continue
        heap = [
            tile
            for tile in left
            if abs(tile.first_seen - first.first_seen) < _FALLING_S
            and abs(tile.place - first.place) < _FALLING_MM
            and tile.arrival
        ]
        # This is 1 if all are parallel or square to each other.
        order = abs(sum(cmath.exp(4j * cmath.phase(tile.axis)) for tile in heap))
        if len(heap) >= _FEWEST_FALLEN and order < 0.8 * len(heap):
            heaps.append(heap)
            left = [tile for tile in left if tile not in heap]
    return heaps


def collapse(scene: Scene, heaps: list[list[Tile]], ended: float) -> Iterator[Collapse]:
    """A collapse, if one heap was left lying during play.

    Several heaps are hands being thrown in.
    """
    for heap in heaps[:1]:
        t = heap[0].first_seen
        middle = sum(tile.place for tile in heap) / len(heap)
        alone = all(
            other[0].first_seen > t + _LEFT_LYING_S or side_of(other[0].place) == side_of(middle)
            for other in heaps[1:]
        )
        stayed = sum(tile.went > t + _LEFT_LYING_S for tile in heap) >= 3
        stayed &= scene.has_passed(t + _LEFT_LYING_S)
        if alone and stayed and t < min(ended, scene.cleared - _LEFT_LYING_S):
            yield Collapse(
                when=heap[0].turned_up,
                place=spot(middle, scene.hand.scale),
                actor=side_of(middle),  # Fingertips are lost among the tiles.
                confidence=DOUBTFUL,
                id=f"collapse:{min(tile.id for tile in heap)}",
            )


def exposures(scene: Scene, seat: int, played: set[Tile], moves: list[Event]) -> Iterator[Event]:
    """Faces that lay a while where the hand stands, and went back into it as play went on."""
    times = [move.when.t for move in moves if isinstance(move, Discard)]
    own = [move for move in moves if getattr(move, "actor", None) == seat]
    told: set[str] = set()
    for tile in scene.aside[seat]:
        if tile in played or tile in scene.crowded or scene.in_corner(seat, tile):
            continue
        # Fingers and the tops of standing tiles are misread as white dragons.
        read = tile.kind not in (FLOWER, "P", *told) and tile.clarity > 0.9
        in_play = times[0] < tile.first_seen < tile.went < times[-1]
        on_its_way = any(
            kind_of(move.pai) == tile.kind
            if isinstance(move, Discard)
            else not isinstance(move, Draw)
            for move in own
            if tile.first_seen - 2 < move.when.t < tile.went + _PLAYED_WITHIN_S
        )
        if read and in_play and tile.reach > scene.edge - 90 and not on_its_way:
            told.add(tile.kind)
            yield TileExposed(
                when=tile.turned_up,
                place=tile.spot(),
                actor=seat,
                pai=tile.name,
                confidence=DOUBTFUL,
                id=f"exposed:{tile.id}",
            )


def miscount(counts: Sequence[Count], seat: int, moves: list[Event]) -> Iterator[HandCounted]:
    """Report a wrong number of tiles in a standing hand.

    The hand must first be counted right between turns, then show the same error in two turns in a
    row, and never be counted right again.
    """
    discards = [move for move in moves if isinstance(move, Discard)]
    own = [move for move in moves if getattr(move, "actor", None) == seat]
    melds = [move.when.t for move in own if isinstance(move, Call | ClosedKan)]
    draws = [move.when.t for move in own if isinstance(move, Draw)]
    turns = [index for index, discard in enumerate(discards) if discard.actor == seat]
    rests = []  # The counts from each of the seat's discards until its next turn.
    for index, following in pairwise([*turns, len(discards)]):
        since = discards[index].when.t
        drew = min((t for t in draws if t > since), default=math.inf)
        until = min(discards[following - 1].when.t, drew - 0.5)
        during = [count for count in counts if count.seat == seat and since < count.t < until]
        surplus = {c.tiles - 13 + 3 * sum(t < c.t for t in melds): c for c in during}
        if surplus:
            rests.append((since, surplus))
    # An error of three means that we missed a meld. A hidden tile shows again sooner or later, so
    # only a final run of wrong counts matters.
    wrong = list(takewhile(lambda rest: all(n % 3 for n in rest[1]), reversed(rests)))[::-1]
    before = [surplus.keys() for _, surplus in rests[: len(rests) - len(wrong)]]
    for (since, surplus), (_, following_surplus) in pairwise(wrong):
        if alike := surplus.keys() & following_surplus.keys() & {-1, 1}:
            # If the same wrong count came and went before, the counting is at fault, and not the
            # player.
            if any(0 in each for each in before) and surplus.keys() not in before:
                count = surplus[max(alike)]
                yield HandCounted(
                    when=When(since + 0.01, since, count.t),
                    place=spot(seen_by(-seat, (MAT_HALF - 35) * 1j), 1),
                    actor=seat,
                    size=count.tiles,
                    confidence=DOUBTFUL,
                    id=f"count:{count.id}",
                )
            return


def unpushed_walls(scene: Scene, seats: Sequence[int], times: list[float]) -> Iterator[Event]:
    """Report a wall that stayed put while at least two others were pushed forward.

    The comparison is needed because some tables raise the walls within reach, where nobody pushes.
    """
    if len(times) < _DISCARDS_BEFORE_PUSHING:
        return
    t = times[_DISCARDS_BEFORE_PUSHING - 1]
    walls = {seat: moved for seat in seats if (moved := _then_and_now(seat, scene.walls, t))}
    for seat, wall in walls.items():
        # A wall that was first seen late was hidden by its pusher's hands, so assume that it rose
        # as far out as this one.
        pushed = [
            other.now
            for other in walls.values()
            if (wall if other.seen > wall.seen + 1 else other).then - other.now > _PUSHED_MM
        ]
        still = abs(wall.then - wall.now) < _WALL_STILL_MM
        if (
            still
            and len(pushed) >= max(2, len(walls) - 1)
            and wall.now > min(pushed) + _WALL_STILL_MM
        ):
            yield WallUnpushed(
                when=When.at(t + 0.01),
                place=spot(seen_by(-seat, wall.now * 1j), scene.hand.scale),
                actor=seat,
                confidence=DOUBTFUL,
                id=f"unpushed:{seat}",
            )


def _then_and_now(seat: int, walls: list[Tile], t: float) -> _Wall | None:
    stacks = [tile for tile in walls if tile.first_seen < t and side_of(tile.place) == seat]
    rose = min((tile.first_seen for tile in stacks), default=t)
    first = [seen_by(seat, tile.place) for tile in stacks if tile.first_seen < rose + 1.5]
    last = [seen_by(seat, tile.at(t)) for tile in stacks if tile.went > t]
    # Walls lie aslant, so only the stretch that is left is compared.
    first = [place for place in first if any(abs((place - other).real) < 25 for other in last)]
    if min(len(first), len(last)) < 5:
        return None
    return _Wall(rose, median(x.imag for x in first), median(x.imag for x in last))
