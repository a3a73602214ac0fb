"""A rectangle of the table in front of a player, turned so that the player is at the bottom."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from models import Array, Image
from vision.table.cells import cells_around
from vision.table.plan import SEAT_AXES, Frame, Mat

_ROTATIONS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True)
class Strip:
    seat: int
    reach: int  # To either side of the player.
    near: tuple[int, int]  # From the middle of the mat.

    @cached_property
    def _corners(self) -> Array:
        seen = np.array([[-self.reach, self.near[0]], [self.reach, self.near[1]]])
        return np.sort(seen @ SEAT_AXES[self.seat], axis=0)

    @cached_property
    def cells(self) -> tuple[slice, slice]:
        low, high = (cells_around(corner, 0) for corner in self._corners)
        return slice(low[0].start, high[0].start), slice(low[1].start, high[1].start)

    def picture(self, frame: Frame, mat: Mat) -> Image:
        """A pixel to the millimetre."""
        low, high = self._corners
        width, height = (high - low).tolist()
        return self.turned(mat.plan(frame, low, (width, height)))

    def turned(self, plan: Image) -> Image:
        if self.seat == 0:
            return plan
        return cv2.rotate(plan.view(np.uint8), _ROTATIONS[self.seat]).view(plan.dtype)
