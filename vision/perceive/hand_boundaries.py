"""Decides where one hand's reports end and the next hand's begin.

Starting a hand too early does no harm, since the decoder finds no hand where nothing was played.
Ending one as swept unmasks its footage, so that needs both a cleared table and a second sign: the
walls going, the console rising, or many discards having gone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from vision.observations import ConsoleRise, Track
from vision.table.plan import THREE_ROWS_REACH, WALL_REACH

_RIVER_MM = THREE_ROWS_REACH + 8  # Further out, a face may be an indicator on a pushed wall.
_NEW_WALL_TOPS = 14
_ENOUGH_WALL_TOPS = 8  # With fewer, their disappearance is no sign.
_LAIN_S, _APART_S = 1.5, 0.5  # A discard stays, and does not come with the one before it.
_LAIN_TOGETHER_S = 5.0
_FEW_DISCARDS = 3  # A call can empty rivers that hold fewer.
_MANY_DISCARDS = 12  # No sleeve the colour of the mat lies over this many.
_LAID_OPEN = 9  # This many faces by the edges are a hand that was laid open.
_ROSE_BEFORE_S = 15.0  # The console opens this long, at most, before the rivers go.
_SECOND_SIGN_S = 6.0  # How long to wait for a second sign once the rivers are empty.
_DRAW_S = 10.0  # From the first draw to the first discard, at most.


@dataclass(frozen=True)
class Ending:
    t: float  # When the rivers were first seen empty.
    swept: bool  # False: they are empty, but nothing else shows that the hand is over.


def in_rivers(tracks: Sequence[Track]) -> list[Track]:
    """The faces that now lie around the console."""
    return [k for k in tracks if not (k.departure or k.is_back) and _reach(k) < _RIVER_MM]


def _in_walls(tracks: Sequence[Track]) -> list[Track]:
    return [k for k in tracks if k.is_back and not k.departure and _reach(k) < WALL_REACH]


def _reach(track: Track) -> float:
    return max(map(abs, track.looks[-1].place))


def hand_begins(tracks: Sequence[Track], cleared_at: float, now: float) -> float | None:
    """When a new hand began, once new walls or discards show that one has. Until then, None."""
    river = [track for track in in_rivers(tracks) if track.first_seen > cleared_at]
    new_walls = sum(track.first_seen > cleared_at for track in _in_walls(tracks))
    lain = [k.first_seen for k in river if len(k.looks) > 1 and k.first_seen < now - _LAIN_S]
    singly = len(lain) > 1 and max(lain) > min(lain) + _APART_S
    together = len(lain) > 1 and max(lain) < now - _LAIN_TOGETHER_S  # As after a blind spell.
    if not (singly or together or (new_walls >= _NEW_WALL_TOPS and len(river) <= 1)):
        return None
    came = [track.arrival.when.t if track.arrival else track.first_seen for track in river]
    return max(cleared_at, min(came) - _DRAW_S) if came else now


class HandEnding:
    """Watches one hand for its rivers to be cleared."""

    def __init__(self) -> None:
        self._rivers: set[int] = set()  # The ids of the tracks there when they were fullest.
        self._full_at = 0.0  # When they last were.
        self._most_walls = self._fewest_walls = 0  # Wall tops; the fewest are since then.
        self._most_faces = 0
        self._empty_since: float | None = None

    @property
    def most_discards(self) -> int:
        return len(self._rivers)

    def update(
        self, now: float, tracks: Sequence[Track], rises: Sequence[ConsoleRise]
    ) -> Ending | None:
        river, walls = in_rivers(tracks), _in_walls(tracks)
        if len(river) >= len(self._rivers):
            self._rivers, self._full_at = {track.id for track in river}, now
            self._fewest_walls = len(walls)
        self._most_walls = max(self._most_walls, len(walls))
        self._fewest_walls = min(self._fewest_walls, len(walls))
        if not self._rivers:
            return self._without_a_discard(now, tracks, len(walls))
        if len(river) > len(self._rivers) // 5:
            self._empty_since = None
            return None
        # Something put down over the rivers also takes them out of sight, but leaves no bare mat.
        bare = 2 * sum(k.left_bare for k in tracks if k.id in self._rivers) >= len(self._rivers)
        walls_seen = self._most_walls >= _ENOUGH_WALL_TOPS
        walls_went = walls_seen and self._fewest_walls <= self._most_walls // 5
        walls_came = sum(track.first_seen > self._full_at for track in walls) >= _NEW_WALL_TOPS
        if not (bare or (walls_went and walls_came)):
            return None
        if self._empty_since is None:
            self._empty_since = now
        if walls_went or any(rise.when.t > self._full_at - _ROSE_BEFORE_S for rise in rises):
            return Ending(self._empty_since, swept=True)
        if len(self._rivers) >= _FEW_DISCARDS and now > self._empty_since + _SECOND_SIGN_S:
            return Ending(self._empty_since, swept=len(self._rivers) >= _MANY_DISCARDS)
        return None

    def _without_a_discard(self, now: float, tracks: Sequence[Track], walls: int) -> Ending | None:
        """A dealer may win or abort on their first tile. That hand then goes, with the walls."""
        faces = sum(not (track.departure or track.is_back) for track in tracks)
        self._most_faces = max(self._most_faces, faces)
        was_shown = self._most_faces >= _LAID_OPEN and self._most_walls >= _ENOUGH_WALL_TOPS
        is_clear = faces <= self._most_faces // 5 and walls <= self._most_walls // 5
        return Ending(now, swept=True) if was_shown and is_clear else None
