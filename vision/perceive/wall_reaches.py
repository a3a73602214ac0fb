"""Fingers that stopped where a wall may be, and whether anything came there again.

This needs no sight of the wall, whose backs may be the colour of the mat.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from models import Array
from vision.observations import Reach, between, moment
from vision.perceive.background import Background
from vision.perceive.touches import Touch
from vision.perceive.tracks import spot
from vision.perceive.wall_ends import RETREAT_S
from vision.table.cells import cells_around
from vision.table.plan import SEAT_AXES

_WALLS_MM = (160, 268)  # From the middle. Further out, fingers are at a player's own tiles.
_OVERREACH_MM = 12  # Fingertips go past the tile that they grasp.
_RADIUS_MM = 10
_FOLLOW_S = 15.0
_RESTING_S = 3.0  # A hand that stays this long and comes to rest there drew nothing.


_Cells = tuple[slice, slice]


class Reaches:
    def __init__(self, ids: Iterator[int]) -> None:
        self.made: list[Reach] = []
        self._ids = ids
        self._held: list[tuple[Touch, Array, _Cells]] = []
        # For indices into `made`, the cells at that place and whether they are covered.
        self._followed: dict[int, tuple[_Cells, bool]] = {}

    def touched(self, touch: Touch) -> None:
        place = touch.place + _OVERREACH_MM * SEAT_AXES[touch.seat][1]
        if _WALLS_MM[0] < np.abs(place).max() < _WALLS_MM[1]:
            self._held.append((touch, place, cells_around(place, _RADIUS_MM)))

    def update(self, t: float, background: Background) -> None:
        for index, (cells, was_covered) in list(self._followed.items()):
            reach, covered = self.made[index], bool(background.cover[cells].any())
            self._followed[index] = cells, covered
            if t > reach.when.t + _FOLLOW_S:
                del self._followed[index]
            elif covered and not was_covered:
                self.made[index] = replace(reach, again=(*reach.again, moment(t)))
        held, self._held = self._held, []
        for touch, place, cells in held:
            if background.cover[cells].any():
                self._held.append((touch, place, cells))
            elif background.resting[cells].mean() < 0.5 or t < touch.start + _RESTING_S:
                when = between(max(t - RETREAT_S, touch.end), touch.start, max(t, touch.end))
                self._followed[len(self.made)] = cells, False
                self.made.append(Reach(next(self._ids), touch.seat, spot(place), when))

    def forget(self, before: float) -> None:
        dropped = sum(reach.when.latest <= before for reach in self.made)
        self.made = self.made[dropped:]
        self._followed = {i - dropped: x for i, x in self._followed.items() if i >= dropped}

    def lose_sight(self) -> None:
        self._held, self._followed = [], {}
