"""When a tile came or went, and by whose hand.

A move is hidden by the hand that makes it, so its time is a best guess between two bounds. Early
draws are judged on the bounds, so they must hold however the tile was laid.
"""

from itertools import pairwise

import numpy as np

from models import Array
from vision.observations import Move, between
from vision.perceive.background import Background
from vision.perceive.touches import Touch, Touches
from vision.perceive.tracks import UNDER_HAND_S
from vision.table.cells import cells_around
from vision.table.plan import RIVER_REACH, span

FINGERS_MM = 65  # From the fingertips to a tile that they could be holding.
_LOWERING_S = 0.07
_HIDDEN_STOP_S = 1.3
_SLIDE_MM, _SLIDE_S = 110, 1.5  # The furthest and the longest that a discard is slid.
_LANDING_MM_PER_S = 330  # Fingertips that move faster are not setting a tile down.
_UNSEEN_SLIDE_S = 0.5  # Allowed for where the fingers were not followed.


def departure(
    place: Array, last_seen: float, now: float, background: Background, touches: Touches
) -> Move:
    """A tile leaves as the fingers last go from its place."""
    uncovered = float(background.uncovered_at[cells_around(place, 6)].max())
    # A tile is not missed for long once it has gone.
    latest = uncovered if last_seen < uncovered and now - uncovered < 1 else now
    own = _own_touches(place, last_seen, latest, touches)
    t = max([latest - UNDER_HAND_S, *(touch.end for touch in own)])
    return Move(between(t, last_seen, latest), own[0].seat if own else None)


def arrival(
    place: Array, since: float, now: float, background: Background, touches: Touches
) -> Move:
    """A tile lands as the fingers first stop. Its place was empty at `since`."""
    middle = cells_around(place, 6)
    uncovered = float(background.uncovered_at[middle].max())
    latest = uncovered if since < uncovered else now  # A tile can be overlooked for a while.
    own = _own_touches(place, since, latest, touches)
    t = latest - UNDER_HAND_S
    if own and background.bare_at[middle].max() >= since - 1:
        t = own[0].start + _LOWERING_S
    elif own:  # Fingers may have been there long before, for something else.
        t = max(t, own[0].start)
    # A late estimate would make the next draw look early, and arms that cross hide stops.
    t = min(t, max(since + 3 * _LOWERING_S, t - _HIDDEN_STOP_S))
    t, earliest = max(t, since), since
    if np.abs(place).max() < RIVER_REACH:
        if not own:
            earliest -= _UNSEEN_SLIDE_S
        elif (landed := _set_down(own[0], place, since, touches)) is not None:
            t, earliest = min(t, landed + _LOWERING_S), min(since, landed - _LOWERING_S)
    return Move(between(t, earliest, latest), own[0].seat if own else None)


def _own_touches(place: Array, since: float, latest: float, touches: Touches) -> list[Touch]:
    """The stops of the player whose fingers stopped nearest."""
    near = [touch for touch in touches.near(place, FINGERS_MM, since) if touch.start <= latest]
    seat = min(near, key=lambda touch: span(touch.place, place)).seat if near else None
    return [touch for touch in near if touch.seat == seat]


def _set_down(stop: Touch, place: Array, since: float, touches: Touches) -> float | None:
    """When the hand first slowed on its way in. A discard may be set down there and slid home."""
    path = [
        (t, tips.place)
        for t, tips in touches.trail(since - _SLIDE_S)
        if tips.arm == stop.arm and t <= stop.end
    ]
    slowed = None
    for (then, was), (now, at) in reversed(list(pairwise(path))):
        if then < stop.start and span(was, place) > _SLIDE_MM:
            break
        if span(was, at) < _LANDING_MM_PER_S * (now - then):
            slowed = then
    return slowed
