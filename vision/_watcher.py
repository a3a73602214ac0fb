"""Frames in, table events out."""

from dataclasses import dataclass

import numpy as np

from models import Array, TileReader
from referee import Blind, Event, When
from vision._arms import Fingertips, Touch, Touches, find_fingertips
from vision._background import DEPTH, Background, cells_around, places_of
from vision._console import Console
from vision._mat import find_mat, in_seat_order
from vision._plan import (
    LEAST_TILE_PX,
    MAT_HALF,
    RIVER_REACH,
    TILE_WIDTH,
    Frame,
    Mat,
    as_seen_by,
    too_small,
    transform,
)
from vision._story import Sightings, tell_hand
from vision._tracker import Tracker
from vision._walls import Walls
from vision._zones import sort_into_zones

_LONGEST_GAP_S = 0.7  # Between frames; a whole draw fits in more.
_SEARCH_PAUSES_S = (0.25, 8.0)
_LOST_AFTER_S = 2.0
_LEAST_BARE_SHARE = 0.35
_WALL_TOPS_AT_START = 14


@dataclass(frozen=True)
class View:
    """What the watcher believes about the latest frame, in its pixels."""

    corners: Array
    tiles: list[tuple[str, Array]]
    fingertips: dict[int, Array]


class Watcher:
    """Follows one table. Give it every frame in order, and ask for `events` at any time."""

    def __init__(self, reader: TileReader, corners: Array | None = None) -> None:
        self._given = None if corners is None else Mat(in_seat_order(corners))
        self._sight: tuple[Mat, Background] | None = None
        self._touches = Touches()
        self._tracker = Tracker(reader, self._touches)
        self._walls = Walls(self._touches)
        self._console = Console()
        self._fingertips: dict[int, Fingertips] = {}
        self._told: list[Event] = []  # Finished hands and blind spells.
        self._hand_start: float | None = None  # None between hands.
        self._seated: set[int] = set()
        self._fullest_rivers = 0
        self._t = self._seen_at = self._cleared_at = 0.0
        self._next_search, self._search_pause = 0.0, _SEARCH_PAUSES_S[0]
        self._problem = "no table found: the whole mat must be in the picture, or give its corners"
        self._saw_tiles = False

    @property
    def looks(self) -> int:
        """How many times the detector has run."""
        return self._tracker.looks

    @property
    def problem(self) -> str | None:
        """Why no frame so far has shown a table with tiles on it."""
        if self._sight is None:
            return self._problem
        return (
            None
            if self._saw_tiles
            else "no table found: there are no tiles on what looked like a mat"
        )

    @property
    def view(self) -> View | None:
        if self._sight is None or self._seen_at < self._t:
            return None
        mat = self._sight[0]
        return View(
            mat.corners,
            [
                (track.name, transform(mat.to_pixels, track.outline))
                for track in self._tracker.lying
            ],
            {seat: transform(mat.to_pixels, tips.place) for seat, tips in self._fingertips.items()},
        )

    def see(self, frame: Frame) -> None:
        previous, self._t = self._t, frame.t
        if not (self._sight and self._sight[1].update(frame)) and not self._find_table(frame):
            return
        assert self._sight is not None
        mat, background = self._sight
        if frame.t - self._seen_at > _LONGEST_GAP_S:
            self._told.append(Blind(when=When(self._seen_at, self._seen_at, frame.t)))
        if frame.t - previous > _LONGEST_GAP_S or self._seen_at < previous:
            self._tracker.ask(frame.t)
        self._seen_at = frame.t

        self._fingertips = find_fingertips(background.arms)
        for touch in self._touches.update(frame.t, self._fingertips):
            self._touched(touch)
        self._walls.update(frame, mat, background)
        self._console.update(frame, mat, background)
        if self._tracker.update(frame, mat, background):
            self._walls.watch_ends(self._tracker.lying, frame, mat, background)
            self._follow_hands(frame.t, background)

    def events(self) -> list[Event]:
        """Everything so far. Later frames can still revise the hand under way."""
        events = self._told + self._hand(swept=False)
        if self._t - self._seen_at > _LONGEST_GAP_S:
            events.append(Blind(when=When(self._seen_at, self._seen_at, self._t)))
        return events

    def _find_table(self, frame: Frame) -> bool:
        """Start afresh from this frame: at first, and after the view has been lost for a while."""
        if frame.t < max(self._next_search, self._seen_at + _LOST_AFTER_S if self._sight else 0):
            return False
        # Searching is slow, so the longer it has failed the less often it is tried.
        self._next_search = frame.t + self._search_pause
        self._search_pause = min(self._search_pause * 1.5, _SEARCH_PAUSES_S[1])
        mat = self._given or find_mat(frame.image())
        if mat is None:
            return False
        if (width := mat.px_per_mm * TILE_WIDTH) < LEAST_TILE_PX:
            self._problem = too_small(width)
            return False
        background = Background(mat, frame)
        if background.bare_share < _LEAST_BARE_SHARE or not background.update(frame):
            if self._given:
                self._problem = "no table found inside the given corners"
            return False
        if self._sight is None:
            self._hand_start, self._seated = frame.t, _seated(background)
        else:
            background.bare_at = np.maximum(background.bare_at, self._sight[1].bare_at)
        self._sight, self._search_pause = (mat, background), _SEARCH_PAUSES_S[0]
        self._tracker.ask(frame.t)
        return True

    def _touched(self, touch: Touch) -> None:
        self._console.touched(touch)
        if np.abs(touch.place).max() < RIVER_REACH:
            # Swapping or nudging a tile can be too slight a change for the small picture.
            self._tracker.ask(touch.start, cells_around(touch.place, 20))

    def _follow_hands(self, t: float, background: Background) -> None:
        """A hand is over when the rivers have been cleared, and the next begins with new walls."""
        lying = self._tracker.lying
        self._saw_tiles |= len(lying) >= 3
        zones = sort_into_zones(lying)
        self._fullest_rivers = max(self._fullest_rivers, len(zones.river))
        if self._hand_start is None:
            self._forget()
            new_walls = sum(track.first_seen > self._cleared_at for track in zones.wall)
            if new_walls >= _WALL_TOPS_AT_START and len(zones.river) <= 1:
                self._hand_start, self._fullest_rivers = self._cleared_at, 0
        elif self._rivers_cleared(len(zones.river), bool(zones.wall)):
            self._told += self._hand(swept=True)
            self._hand_start, self._cleared_at = None, t
        elif self._fullest_rivers <= 1:
            self._seated = _seated(background)

    def _rivers_cleared(self, in_sight: int, walls_stand: bool) -> bool:
        if self._fullest_rivers < 3:  # A call can empty rivers as small as these.
            return self._fullest_rivers > 0 and in_sight == 0 and not walls_stand
        if in_sight > self._fullest_rivers // 5:
            return False
        # Something put down over the rivers also takes them out of sight.
        river = sort_into_zones(self._tracker.tracks).river
        return 2 * sum(track.left_bare for track in river) >= self._fullest_rivers

    def _forget(self) -> None:
        self._tracker.tracks = self._tracker.lying
        self._walls.visits.clear()
        self._console.forget()

    def _hand(self, swept: bool) -> list[Event]:
        if self._hand_start is None:
            return []
        seen = Sightings(
            self._hand_start, self._t, self._tracker.tracks, self._walls.visits, self._seated, swept
        )
        events = tell_hand(seen)
        return events + self._console.events() if events else []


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
