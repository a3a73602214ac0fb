"""Runs every kind of looking on each frame, and gathers their reports hand by hand."""

from collections import deque
from itertools import count

import numpy as np

from models import TileReader
from vision.decode.zones import sort_into_zones
from vision.observations import MAX_REPORTS, MAX_TRACKS, HandLog, moment
from vision.perceive.arm_mask import Arm
from vision.perceive.background import Background
from vision.perceive.console import Console
from vision.perceive.fingertips import Fingertips, Touch, Touches, find_fingertips
from vision.perceive.standing_tiles import Standing
from vision.perceive.sticks import Sticks
from vision.perceive.tracker import Tracker
from vision.perceive.wall_ends import Walls
from vision.perceive.wall_reaches import Reaches
from vision.table.cells import DEPTH, cells_around, places_of
from vision.table.plan import MAT_HALF, RIVER_REACH, Frame, Mat, as_seen_by

_WALL_TOPS_AT_START = 14
_MOST_SIGHTINGS = 3000  # Many times what the longest hand gives.


class Observer:
    """Begins with whatever lies on the table, as a hand that may be under way."""

    def __init__(self, reader: TileReader, start: float, background: Background) -> None:
        self._ids = count(1)
        self._touches = Touches(self._ids)
        self._touched_at: deque[Touch] = deque(maxlen=MAX_REPORTS)
        self.tracker = Tracker(reader, self._touches, self._ids)
        self._walls = Walls(self._touches, self._ids)
        self._reaches = Reaches(self._ids)
        self._console = Console(self._ids)
        self._standing, self._sticks = Standing(self._ids), Sticks(self._touches, self._ids)
        self._arms: list[Arm] = []
        self.fingertips: dict[int, Fingertips] = {}
        self.saw_tiles = False
        self._hand_start: float | None = start  # None between hands.
        self._seated = _seated(background)
        self._fullest_rivers = self._fullest_walls = 0
        self._t = self._cleared_at = start

    @property
    def since(self) -> float:
        """No hand still to be told began before this."""
        return self._cleared_at if self._hand_start is None else self._hand_start

    @property
    def overgrown(self) -> bool:
        """Tiles have come and gone for far longer than a hand, as when they are cleaned."""
        at_walls = len(self._walls.visits) + len(self._reaches.made)
        return len(self.tracker.tracks) + at_walls > _MOST_SIGHTINGS

    def see(self, frame: Frame, mat: Mat, background: Background) -> HandLog | None:
        """Return the hand that this frame shows to be over, if any."""
        self._t = frame.t
        if background.arms is not self._arms:
            self._arms, self.fingertips = background.arms, find_fingertips(background.arms)
        for touch in self._touches.update(frame.t, self.fingertips):
            self._touched(touch)
        self._walls.update(frame, mat, background)
        self._reaches.update(frame.t, background)
        self._console.update(frame, mat, background)
        if self._hand_start is not None:
            self._standing.update(frame, mat, background, self.tracker.tracks)
            self._sticks.update(frame, mat, background, self.tracker.tracks)
        changes = self.tracker.changes
        if not self.tracker.update(frame, mat, background):
            return None
        if self._hand_start is None:
            self.tracker.forget_swept(background)
        self._walls.watch_ends(self.tracker.lying, frame, mat, background)
        if self._hand_start is not None and self._fullest_rivers <= 1:
            self._seated = _seated(background)
        return None if self.tracker.changes == changes else self._follow_hands(frame.t)

    def lose_sight_of_walls(self) -> None:
        """After a knock or a blind spell, that a wall's end looks different proves no draw."""
        self._walls.lose_sight()
        self._reaches.lose_sight(self._t)
        self._sticks.lose_sight()

    def same_rivers(self, frame: Frame, mat: Mat, background: Background) -> bool | None:
        """Whether the discards still lie as they did; None if there are none to go by."""
        river = sort_into_zones(self.tracker.lying).river
        clear = [k for k in river if not background.cover[cells_around(k.place, 10)].any()]
        if self._hand_start is None or not river:
            return None
        return 2 * len(self.tracker.still_there(frame, mat, clear or river)) >= len(clear or river)

    def log(self, swept: bool = False) -> HandLog | None:
        """All that has been seen of the hand under way; None between hands."""
        if self._hand_start is None:
            return None
        return HandLog(
            start=moment(self._hand_start),
            now=moment(self._t),
            swept=swept,
            seated=tuple(sorted(self._seated)),
            tracks=tuple(track.report for track in self.tracker.tracks[:MAX_TRACKS]),
            touches=tuple(touch.report for touch in self._touched_at),
            visits=tuple(self._walls.visits),
            reaches=tuple(self._reaches.made),
            counts=tuple(self._standing.counts),
            sticks=tuple(self._sticks.laid),
            rises=tuple(self._console.rises),
        )

    def _touched(self, touch: Touch) -> None:
        self._touched_at.append(touch)
        self._console.touched(touch)
        self._reaches.touched(touch)
        if np.abs(touch.place).max() < RIVER_REACH:
            # Swapping or nudging a tile can be too slight a change for the small picture.
            self.tracker.ask(touch.start, cells_around(touch.place, 20))

    def _follow_hands(self, t: float) -> HandLog | None:
        """A hand is over when the rivers have been cleared, and the next begins with new walls."""
        lying = self.tracker.lying
        self.saw_tiles |= len(lying) >= 3
        zones = sort_into_zones(lying)
        self._fullest_rivers = max(self._fullest_rivers, len(zones.river))
        self._fullest_walls = max(self._fullest_walls, len(zones.wall))
        if self._hand_start is None:
            self._forget()
            new_walls = sum(track.first_seen > self._cleared_at for track in zones.wall)
            if new_walls >= _WALL_TOPS_AT_START and len(zones.river) <= 1:
                self._hand_start = self._cleared_at
                self._fullest_rivers = self._fullest_walls = 0
        elif self._rivers_cleared(len(zones.river), len(zones.wall) > self._fullest_walls // 5):
            hand = self.log(swept=True)
            self._hand_start, self._cleared_at = None, t
            return hand
        return None

    def _rivers_cleared(self, in_sight: int, walls_stand: bool) -> bool:
        if self._fullest_rivers < 3:  # A call can empty rivers as small as these.
            return self._fullest_rivers > 0 and in_sight == 0 and not walls_stand
        if in_sight > self._fullest_rivers // 5:
            return False
        # Something put down over the rivers also takes them out of sight.
        river = sort_into_zones(self.tracker.tracks).river
        return 2 * sum(track.left_bare for track in river) >= self._fullest_rivers

    def _forget(self) -> None:
        self.tracker.tracks = self.tracker.lying
        self._walls.visits.clear()
        self._reaches = Reaches(self._ids)
        self._console.rises.clear()
        self._touched_at.clear()
        self._standing, self._sticks = Standing(self._ids), Sticks(self._touches, self._ids)


def _seated(background: Background) -> set[int]:
    """The sides with a hand's worth of something along their edge."""
    places = places_of(~background.bare & (DEPTH > 4))
    seated = set()
    for seat in range(4):
        right, near = as_seen_by(seat, places).T
        along_edge = (np.abs(right) < 150) & (near > MAT_HALF - 75)
        if len(np.unique(right[along_edge])) > 40 and along_edge.sum() > 150:
            seated.add(seat)
    return seated
