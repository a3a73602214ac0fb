"""When a tile came or went, and by whose hand.

A move is hidden by the hand that makes it, so its time is a best guess between two bounds. Early
draws are judged on the bounds, so they must hold however the tile was laid.
"""

import numpy as np

from models import Array
from vision.observations import Move, between
from vision.perceive.background import Background, Cover
from vision.perceive.touches import Touch, Touches
from vision.table.cells import PLACES, cells_around
from vision.table.plan import RIVER_REACH, SEAT_AXES, side_of, span

FINGERS_MM = 65  # From the fingertips to a tile that they could be holding.
_UNDER_HAND_S = 0.7  # How long the hand that lays a tile usually hides it.
_STOP_TO_LANDING_S = 0.07
_HIDDEN_STOP_S = 1.3
_LONG_COVER_S = 3.0
_LONGEST_SLIDE_S = 1.5
_AT_IT_MM = 35
_UNSEEN_SLIDE_S = 0.7  # The time allowed for a slide when no arm was seen to come.
# A discard is slid home from no further than this, so a hand that is nearer may have laid it.
_WITHIN_REACH_MM, _ARC_MM = 80, 8
_LAST_STRETCH_S = 0.14  # The least that a hand takes from there until its tile is down.
_LEAST_ARC_CELLS = 6
_GLIMPSE_S = 1.0  # A place that is uncovered for less may not have been looked at.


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
    """When a tile landed. Its place was empty at `since`."""
    middle = cells_around(place, 6)
    uncovered = float(background.uncovered_at[middle].max())
    latest = uncovered if since < uncovered else now  # A tile can be overlooked for a while.
    own = _own_touches(place, since, latest, touches)
    seat = own[0].seat if own else None
    if np.abs(place).max() < RIVER_REACH:
        return Move(between(*_discarded(place, since, background), latest), seat)
    t = latest - _UNDER_HAND_S
    if own and background.bare_at[middle].max() >= since - 1:
        t = own[0].start + _STOP_TO_LANDING_S
    elif own:  # Fingers may have been there long before, for something else.
        t = max(t, own[0].start)
    # Err on the early side, since crossing arms can hide a stop.
    t = min(t, max(since + 3 * _STOP_TO_LANDING_S, t - _HIDDEN_STOP_S))
    return Move(between(t, since, latest), seat)


def _discarded(place: Array, since: float, background: Background) -> tuple[float, float]:
    """The likely and the earliest time at which a discard touched the mat, before any slide."""
    covers, unseen = list(background.covers), since - _UNSEEN_SLIDE_S
    index = _last_hidden(cells_around(place, 6), since, covers)
    if index is None or (came := _hand_came(place, covers[: index + 1])) is None:
        return since, unseen
    # A hand must still slow down once it is seen within reach, so its tile is down no sooner.
    # If the mat had not shown there until this hand came, the tile may be an older one.
    was_bare = covers[index][0] < since + _GLIMPSE_S
    return sum(came) / 2 + _LAST_STRETCH_S, came[1] if was_bare else unseen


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


def _last_hidden(cells: tuple[slice, slice], since: float, covers: list[Cover]) -> int | None:
    """The index of the cover that last hid a place. One that lifted only for a moment went on."""
    first, hidden_at = None, np.inf
    for index in reversed(range(len(covers))):
        _, t, cover = covers[index]
        if t <= since or t < hidden_at - _GLIMPSE_S < np.inf:
            return first
        if cover[cells].any():
            first, hidden_at = index, t
    return first or None  # A cover that is older than any kept has no known start.


def _hand_came(place: Array, covers: list[Cover]) -> tuple[float, float] | None:
    """The frames between which the last cover's arm came within sliding distance of a discard.

    It goes by what was covered and not by fingertips, which are lost when arms touch. A hand that
    hovered, or another that lay there, makes the time too early, which accuses nobody.
    """
    offsets = PLACES - complex(*place)
    outwards = complex(*SEAT_AXES[side_of(place)][1])
    arc = (np.abs(np.abs(offsets) - _WITHIN_REACH_MM) < _ARC_MM) & ((offsets / outwards).real > 0)
    cells = np.flatnonzero(arc & covers[-1][2])
    if len(cells) < _LEAST_ARC_CELLS:
        return None
    least, came = len(cells) / 3, covers[-1]
    for earlier in reversed(covers[:-1]):
        cells = cells[earlier[2].take(cells)]
        if len(cells) < least:
            break
        came = earlier
    return came[:2]
