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
from vision.table.cells import cells_around
from vision.table.plan import RIVER_REACH, span

FINGERS_MM = 65  # From the fingertips to a tile that they could be holding.
_UNDER_HAND_S = 0.7  # How long the hand that lays a tile usually hides it.
_STOP_TO_LANDING_S = 0.07
_HIDDEN_STOP_S = 1.3
_LONG_COVER_S = 3.0
_LONGEST_SLIDE_MM, _LONGEST_SLIDE_S = (
    110,
    1.5,
)  # The furthest and the longest that a discard is slid.
_LANDING_MM_PER_S = 330  # Fingertips that move faster are not setting a tile down.
_JUMP_MM_PER_S = 1500  # A faster jump is a tracking error: another hand's fingertips.
_AT_IT_MM = 35
_UNSEEN_SLIDE_S = 0.7  # The time allowed for a slide when the fingers were not tracked.


def departure(
    place: Array, last_seen: float, now: float, background: Background, touches: Touches
) -> Move:
    """When a tile left, which is when fingers last went from its place."""
    uncovered = float(background.uncovered_at[cells_around(place, 6)].max())
    # We notice a missing tile quickly, so use the uncovering only if it was recent.
    latest = uncovered if last_seen < uncovered and now - uncovered < 1 else now
    own = _own_touches(place, last_seen, latest, touches)
    t = max([latest - _UNDER_HAND_S, *(touch.end for touch in own)])
    return Move(between(t, last_seen, latest), own[0].seat if own else None)


def arrival(
    place: Array, since: float, now: float, background: Background, touches: Touches
) -> Move:
    """When a tile landed, which is when fingers first stopped. Its place was empty at `since`."""
    middle = cells_around(place, 6)
    uncovered = float(background.uncovered_at[middle].max())
    latest = uncovered if since < uncovered else now  # A tile can be overlooked for a while.
    own = _own_touches(place, since, latest, touches)
    t = latest - _UNDER_HAND_S
    if own and background.bare_at[middle].max() >= since - 1:
        t = own[0].start + _STOP_TO_LANDING_S
    elif own:  # Fingers may have been there long before, for something else.
        t = max(t, own[0].start)
    # Err on the early side. Crossing arms can hide a stop, and a late estimate would make the next
    # player's draw look premature.
    t = min(t, max(since + 3 * _STOP_TO_LANDING_S, t - _HIDDEN_STOP_S))
    t, earliest = max(t, since), since
    if np.abs(place).max() < RIVER_REACH:
        landed, followed = _set_down(own[0], place, since, touches) if own else (None, False)
        if landed is not None:
            t, earliest = (
                min(t, landed + _STOP_TO_LANDING_S),
                min(since, landed - _STOP_TO_LANDING_S),
            )
        if not followed:
            t, earliest = min(t, since), min(earliest, since - _UNSEEN_SLIDE_S)
    return Move(between(t, earliest, latest), own[0].seat if own else None)


def last_bare(t: float, place: Array, background: Background, grasped: bool) -> float:
    """When a tile that is first seen at `t` was last known not to be there."""
    middle = cells_around(place, 6)
    since = float(background.bare_at[middle].max())
    if since >= background.uncovered_at[middle].min() > t - 1.5:
        # A pale tile can be mistaken for a pale mat, so date it from when the hand covered its
        # place.
        since = float(background.covered_at[middle].min())
    elif -np.inf < since < background.covered_at[middle].min() - _LONG_COVER_S and (
        grasped
        or np.median(background.differed_at[middle]) >= background.uncovered_at[middle].max()
    ):
        # A neighbour's shadow may have hidden the mat here for long. Fingers at the place, or a
        # change there, show that the tile came with the last cover.
        since = float(background.covered_at[middle].min())
    return since


def _own_touches(place: Array, since: float, latest: float, touches: Touches) -> list[Touch]:
    """The stops of the player whose fingers were first at the place, or else stopped nearest."""
    near = [touch for touch in touches.near(place, FINGERS_MM, since) if touch.start <= latest]
    if not near:
        return []
    at_it = [
        x for x in near if span(x.place, place) < _AT_IT_MM and x.start > since - _LONGEST_SLIDE_S
    ]
    seat = (at_it[0] if at_it else min(near, key=lambda touch: span(touch.place, place))).seat
    return [touch for touch in near if touch.seat == seat]


def _set_down(
    stop: Touch, place: Array, since: float, touches: Touches
) -> tuple[float | None, bool]:
    """When the hand first slowed on its way in, and whether it was followed all the way.

    A discard may be set down there and slid home.
    """
    path = [
        (t, tips.place)
        for t, tips in touches.trail(since - _LONGEST_SLIDE_S)
        if tips.arm == stop.arm and t <= stop.end
    ]
    slowed = None
    for (then, was), (now, at) in reversed(list(pairwise(path))):
        speed = span(was, at) / (now - then)
        if then < stop.start and span(was, place) > _LONGEST_SLIDE_MM:
            return slowed, speed < _JUMP_MM_PER_S
        if speed < _LANDING_MM_PER_S:
            slowed = then
    return slowed, False
