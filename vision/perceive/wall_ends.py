"""Watches the ends of the walls for a change after an arm has covered them.

Taking the top tile of a stack only moves a few edges by a few millimetres, which the small
picture cannot see. So each end is compared, before and after, at full detail.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from models import Array, Image
from vision.observations import WallVisit, between, moment
from vision.perceive.background import Background
from vision.perceive.touches import Touches
from vision.perceive.tracks import Track, spot
from vision.table.cells import cells_around
from vision.table.mat_colour import compare
from vision.table.plan import TILE_WIDTH, WALL_REACH, Frame, Mat

_STACK_RADIUS_MM = 22
_PAD_MM = 8
_SHADOW_MM = 38
_DISC = (
    np.hypot(*np.ogrid[-_STACK_RADIUS_MM:_STACK_RADIUS_MM, -_STACK_RADIUS_MM:_STACK_RADIUS_MM])
    < _STACK_RADIUS_MM
)
_EDGE_CONTRAST = 0.13  # In log brightness.
_NO_DIFFERENCE = np.zeros(3)
_DEFOCUS_MM, _FAINT_MM2 = (0.7, 1.2, 1.8), 10
_FINGERS_AT_WALL_MM = 75  # From the fingertips to a tile that they could be holding.
_RESTED_MM = 45
_FINGER_CELLS = 8
_GIVE_UP_S = 15.0
_HOVERING_S = 4.0
RETREAT_S = 0.2  # The time from a tile leaving the wall until its place shows.


@dataclass
class _Watch:
    place: Array
    colour: Image
    edges: Image
    bare: int  # Cells of mat around it.
    clear_at: float  # When it was last known to look like `edges`.
    resting: int  # Cells of it that a resting hand lay on at first.
    covered: bool = False
    shown_at: float | None = None  # When the cover ended.

    def __post_init__(self) -> None:
        self.itself = cells_around(self.place, _STACK_RADIUS_MM)
        self.surroundings = cells_around(self.place, _SHADOW_MM)


class Walls:
    def __init__(self, touches: Touches, ids: Iterator[int]) -> None:
        self.visits: list[WallVisit] = []
        self._touches, self._ids = touches, ids
        self._watches: dict[Track, _Watch] = {}

    def lose_sight(self) -> None:
        self._watches = {}

    def watch_ends(
        self, lying: list[Track], frame: Frame, mat: Mat, background: Background, scale: float
    ) -> None:
        """Watch the last two stacks of every wall: the second is the end once the first goes."""
        backs = [k for k in lying if k.is_back and k.reach < WALL_REACH]
        places = np.array([track.place for track in backs]).reshape(-1, 2)
        apart = np.linalg.norm(places[:, None] - places, axis=2)
        company = (apart < 2.5 * TILE_WIDTH * scale).sum(axis=1) - 1
        ends = [track for track, count in zip(backs, company, strict=True) if count < 4]
        self._watches = {
            track: watch
            for track, watch in self._watches.items()
            if track in ends
            or (watch.covered and frame.t < watch.clear_at + _GIVE_UP_S)
            or background.cover[watch.surroundings].any()
        }
        for track in (track for track in ends if track not in self._watches):
            if not background.cover[cells_around(track.place, _STACK_RADIUS_MM + _PAD_MM)].any():
                edges = _edges(track.place, frame, mat)
                bare = int(background.bare[cells_around(track.place, _SHADOW_MM)].sum())
                colour = background.colour_at(track.place)
                resting = int(background.resting[cells_around(track.place, _STACK_RADIUS_MM)].sum())
                self._watches[track] = _Watch(track.place, colour, edges, bare, frame.t, resting)

    def update(self, frame: Frame, mat: Mat, background: Background) -> None:
        for track, watch in list(self._watches.items()):
            if np.count_nonzero(background.cover[watch.itself]) or _under_a_hand(watch, background):
                watch.covered, watch.shown_at = True, None
            elif not watch.covered:
                watch.clear_at = frame.t
            else:
                watch.shown_at = watch.shown_at or frame.t
                # A hand that hovers beside the wall changes its look by shadow alone.
                if background.cover[watch.surroundings].any():
                    continue
                # A hand that rests there becomes background, so also check that the colour is still
                # a tile's.
                same = compare(background.colour_at(watch.place), watch.colour)[1].all()
                same |= background.bare[cells_around(watch.place, 4)].any()
                # A draw never leaves less of the mat showing.
                bare = int(background.bare[watch.surroundings].sum())
                if same and (bare > 0.8 * watch.bare or frame.t > watch.clear_at + _HOVERING_S):
                    watch.bare = bare
                    self._record(watch, _edges(watch.place, frame, mat), watch.shown_at, frame.t)
                elif not same and watch.resting and not background.resting[watch.itself].any():
                    del self._watches[track]  # It was first seen under a hand, so look afresh.
                else:
                    watch.shown_at = None

    def _record(self, watch: _Watch, edges: Image, shown_at: float, now: float) -> None:
        change = changed_area(watch.edges, edges)
        seats = self._touches.seats_near(watch.place, _FINGERS_AT_WALL_MM, watch.clear_at)
        rested = {x.seat for x in self._touches.near(watch.place, _RESTED_MM, watch.clear_at)}
        when = between(shown_at - RETREAT_S, watch.clear_at, shown_at)
        if change or rested:
            self.visits.append(
                WallVisit(
                    next(self._ids),
                    spot(watch.place),
                    when,
                    change,
                    tuple(sorted(seats)),
                    tuple(sorted(rested)),
                    moment(now),
                )
            )
        watch.edges, watch.covered, watch.shown_at, watch.clear_at = edges, False, None, shown_at


def _under_a_hand(watch: _Watch, background: Background) -> bool:
    return bool(np.count_nonzero(background.resting[watch.itself]) > watch.resting + _FINGER_CELLS)


def changed_area(before: Image, after: Image) -> int:
    """The area whose edges differ by more than a change of focus explains."""

    def differing(a: Image, b: Image) -> int:
        alike = cv2.inRange(cv2.absdiff(a, b), _NO_DIFFERENCE, _NO_DIFFERENCE + _EDGE_CONTRAST)
        return int(np.count_nonzero(_DISC & (alike == 0)))

    least = differing(before, after)
    if least <= _FAINT_MM2:
        return least
    sharp, soft = sorted((before, after), key=cv2.norm, reverse=True)
    for blur in _DEFOCUS_MM:
        least = min(least, differing(cv2.GaussianBlur(sharp, (0, 0), blur), soft))
    return least


def _edges(place: Array, frame: Frame, mat: Mat) -> Image:
    """Fine detail in log brightness, which soft shadows and exposure leave alone."""
    reach = _STACK_RADIUS_MM + _PAD_MM
    # In colour, since a back can be just as bright as the mat.
    light = np.log(mat.plan(frame, place - reach, (2 * reach,) * 2).astype(np.float32) + 35)
    edges = cv2.GaussianBlur(light, (0, 0), 0.8) - cv2.GaussianBlur(light, (0, 0), 3)
    return edges[_PAD_MM:-_PAD_MM, _PAD_MM:-_PAD_MM]
